// Package html writes a run as one page that needs no other file and no network.
//
// The summary, the causes and the bisects are plain HTML, and can be read with scripts turned off. The page's script
// draws the grid, and a cell's or a probe's details with its log, from data in the page. It builds text nodes only, and
// the page's content security policy allows no other script.
//
// A page of 2,000 cells stays under maxPage. It is first written without logs, at the highest level of detail that
// fits in maxWithoutLogs. The logs then get what is left.
package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// In bytes.
const (
	maxPage        = 4_800_000
	maxWithoutLogs = 3_000_000
)

var (
	//go:embed page.css
	style string
	//go:embed *.html script/*.js
	sources embed.FS

	script = joinScripts()
	page   = template.Must(template.New("page.html").Funcs(helpers).ParseFS(sources, "*.html"))
	policy = fmt.Sprintf("default-src 'none'; base-uri 'none'; img-src data:; style-src %s; script-src %s", digest(style), digest(script))
)

// Options say where the run's files are.
type Options struct {
	// StateDir is what the paths of logs and artifacts are relative to. Without it the page only names them.
	StateDir string
	// PageDir is the folder that the page is written to, from which its links lead. The default is the working folder.
	PageDir string
}

// Write prints the page without logs.
func Write(w io.Writer, run *record.Run) error { return WriteWith(w, run, Options{}) }

// WriteWith prints the page, with as much of the run's logs and crash files as there is room for, and links to them.
func WriteWith(w io.Writer, run *record.Run, o Options) error {
	files := openFiles(o)
	defer files.close()
	m, size, err := fit(run, files)
	if err != nil {
		return err
	}
	m.Data.Texts = embedTexts(run, m.Causes, files, maxPage-size)
	return page.Execute(w, m)
}

// fit returns the most detailed page that leaves room for logs, and its size.
func fit(run *record.Run, files *files) (m *model, size int, err error) {
	causes, others := view.Causes(run)
	sortForReading(causes)
	for _, limit := range levels {
		m = newModel(run, causes, others, files, limit)
		if !m.addDetails(files) {
			continue
		}
		var text bytes.Buffer
		if err := page.Execute(&text, m); err != nil {
			return nil, 0, err
		}
		size = text.Len()
		if size <= maxWithoutLogs {
			break
		}
	}
	return m, size, nil
}

// joinScripts makes one script of the files, which share their names. They are in alphabetical order, so start.js is last.
func joinScripts() string {
	joined := "\"use strict\";\n"
	names, _ := fs.Glob(sources, "script/*.js") // the pattern is valid
	for _, name := range names {
		text, _ := sources.ReadFile(name) // it is embedded
		joined += string(text)
	}
	return joined
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
