package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"faultline/internal/matrix"
)

var (
	matrixBlock = regexp.MustCompile("(?s)```yaml\n(version: 1\n.*?)```")
	commandLine = regexp.MustCompile("(?m)(?:^ *(?:\\$ )?|`)(?:faultline|go run \\./ci)((?: [^\n#`>|]*)?)")
	word        = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^a-z0-9 -]`)
)

// TestDocs keeps the manual's matrix files, command lines and links valid.
func TestDocs(t *testing.T) {
	docs, _ := filepath.Glob("../docs/*.md")
	fixtures, _ := filepath.Glob("../fixtures/*/README.md")
	readme := read(t, "../README.md")
	files, commands := 0, 0
	for _, page := range slices.Concat(docs, fixtures, []string{"../README.md", "../fixtures/README.md"}) {
		text := read(t, page)
		if slices.Contains(docs, page) && !strings.Contains(readme, "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, m := range matrixBlock.FindAllStringSubmatch(text, -1) {
			file, err := matrix.Parse(page, []byte(m[1]))
			if files++; err == nil {
				_, err = file.Plan(matrix.Selection{})
			}
			if err != nil {
				t.Errorf("in a matrix file of %v", err)
			}
		}
		for _, m := range commandLine.FindAllStringSubmatch(text, -1) {
			commands++
			words := word.FindAllString(m[1], -1)
			cmd, _, err := (&program{}).root().Find(words)
			for _, w := range words {
				name, _, _ := strings.Cut(strings.Trim(w, "[]"), "=")
				if err == nil && strings.HasPrefix(name, "--") && name != "--help" && name != "--version" && cmd.Flag(name[2:]) == nil {
					t.Errorf("%s: %q has no flag %s", page, m[0], name)
				}
			}
			if err != nil && words[0] != "completion" {
				t.Errorf("%s: %q: %v", page, m[0], err)
			}
		}
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			checkLink(t, page, m[1], m[2])
		}
	}
	if files < 2 || commands < 20 {
		t.Errorf("found only %d matrix files and %d commands", files, commands)
	}
}

func checkLink(t *testing.T, page, path, anchor string) {
	target := page
	if path != "" {
		target = filepath.Join(filepath.Dir(page), path)
	}
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s links to %s, which does not exist", page, path)
	} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), func(h []string) bool {
		return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
	}) {
		t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
