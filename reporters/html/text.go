package html

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html/template"
	"regexp"
	"strings"
	"sync"
	"time"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

const (
	maxLine     = 2000 // bytes of one line of users' text
	maxLines    = 80   // of one text
	maxListed   = 12   // cells and changes of one cause; the grid has them all
	dateAndTime = "2 Jan 2006, 15:04 UTC"
)

// helpers are the functions that the templates call.
var helpers = template.FuncMap{
	"line":     line,
	"lines":    lines,
	"prose":    prose,
	"brief":    func(s string) string { return text.Clip(text.Line(s), 200) },
	"mark":     view.Mark,
	"status":   view.Status,
	"count":    view.Count,
	"key":      keyOf,
	"change":   newChange,
	"nights":   nights,
	"excerpt":  excerpt,
	"command":  newCommand,
	"date":     func(t time.Time) string { return t.UTC().Format(dateAndTime) },
	"listed":   func(n int) int { return min(n, maxListed) },
	"unlisted": func(n int) int { return max(0, n-maxListed) },
}

func line(s string) string { return text.Clip(text.Line(s), maxLine) }

func lines(s string) string { return strings.Join(linesOf(s), "\n") }

func linesOf(texts ...string) []string {
	all := text.Lines(texts...)
	var kept []string
	for _, s := range view.First(all, maxLines) {
		kept = append(kept, text.Clip(s, maxLine))
	}
	if len(all) > maxLines {
		kept = append(kept, "…")
	}
	return kept
}

// runID matches the ID of a run, with the words that lead up to it.
var runID = regexp.MustCompile(`(since )?(run )?\b(\d{8}-\d{6})\.\d{3}-[a-z2-7]{4}\b`)

// prose is line for Faultline's own sentences, in which it names runs by their dates.
func prose(s string) string {
	return runID.ReplaceAllStringFunc(line(s), func(match string) string {
		parts := runID.FindStringSubmatch(match)
		started, err := time.Parse("20060102-150405", parts[3])
		switch {
		case err != nil:
			return match
		case parts[1] == "" && parts[2] != "":
			return "the run of " + started.Format(dateAndTime)
		}
		return parts[1] + started.Format(dateAndTime)
	})
}

// command is a line to copy. The page folds its lock, which no person reads.
type command struct{ Words, Lock string }

func newCommand(s string) command {
	s = strings.Join(text.Lines(s), "\n")
	const flag = " --lock "
	if i := strings.LastIndex(s, flag); i >= 0 {
		return command{s[:i+len(flag)], s[i+len(flag):]}
	}
	return command{Words: s}
}

type change struct{ Name, From, To string }

func newChange(c record.Change) change {
	from, to := view.Sides(c)
	return change{line(view.ChangeName(c)), line(from), line(to)}
}

// nights lists a cell's recent results, ending with this one.
func nights(c *record.Cell, n int) []record.Status {
	var recent []record.Status
	if c.Past != nil {
		recent = c.Past.Recent[max(0, len(c.Past.Recent)-n+1):]
	}
	return append(recent[:len(recent):len(recent)], c.Status)
}

type logLine struct {
	Text  string
	Cause bool
}

func excerpt(f record.Failure) []logLine {
	var all []logLine
	cause := strings.TrimSpace(text.Line(f.Cause))
	for _, s := range linesOf(f.Excerpt...) {
		all = append(all, logLine{s, cause != "" && strings.Contains(s, cause)})
	}
	return all
}

var plainKey = regexp.MustCompile(`^[\w:.-]{1,200}$`)

// keyOf returns what stands for an ID or a signature in a link: itself, unless it would need escaping.
func keyOf(id string) string {
	if plainKey.MatchString(id) {
		return id
	}
	return shortHash(id)
}

func shortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:6])
}

func spellSize(n int64) string {
	switch {
	case n < 1000:
		return view.Count(int(n), "byte")
	case n < 1_000_000:
		return fmt.Sprintf("%d kB", n/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(n)/1e6)
}

// A compressor takes a megabyte, and a page packs thousands of texts.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// pack compresses data for unpack in script/pack.js.
func pack(data []byte) string {
	var packed bytes.Buffer
	zip := compressors.Get().(*zlib.Writer)
	defer compressors.Put(zip)
	zip.Reset(&packed)
	_, _ = zip.Write(data) // a buffer takes everything
	_ = zip.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}
