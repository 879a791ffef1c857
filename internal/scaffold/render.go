package scaffold

import (
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"faultline/internal/matrix"
)

//go:embed matrix.yaml.tmpl
var matrixTemplate string

// Matrix returns the matrix file.
func (p *Project) Matrix() string {
	return render(matrixTemplate, struct {
		*Project
		Several, UsesConda bool
		Axes               []*sharedAxis
		Compat             []string
		Default            []*Example
	}{
		Project:   p,
		Several:   len(p.Examples) > 1,
		UsesConda: slices.ContainsFunc(p.Examples, func(e *Example) bool { return len(e.Conda) > 0 }),
		Axes:      shareAxes(p.Examples),
		Compat:    shareCompat(p.Examples),
		Default:   slices.DeleteFunc(slices.Clone(p.Examples), func(e *Example) bool { return e.optional }),
	})
}

var plain = regexp.MustCompile(`^\w[\w.=+/-]*$`)

func scalar(s string) string {
	if plain.MatchString(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

func literal(s string) string { return strings.ReplaceAll(s, "${", "$${") }

// comment writes an item of a list in a comment. A name from the project cannot end the comment, whatever it holds.
func comment(s string) string {
	const width = 116
	printable := strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
	lines := []string{"#  -"}
	for i, word := range strings.Fields(printable) {
		if i > 0 && len(lines[len(lines)-1])+len(word) > width {
			lines = append(lines, "#   ")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")
}

var functions = template.FuncMap{
	"scalar":   scalar,
	"literal":  literal,
	"comment":  comment,
	"variable": matrix.Variable,
	"join":     strings.Join,
	"list": func(items []string) string {
		written := make([]string, len(items))
		for i, item := range items {
			written[i] = scalar(item)
		}
		return strings.Join(written, ", ")
	},
	"folded": func(s string) string {
		if !strings.Contains(s, " ") {
			return scalar(s)
		}
		return ">-\n        " + strings.ReplaceAll(s, " ", "\n        ")
	},
	"script": func(s string) string { return "|\n      " + strings.ReplaceAll(s, "\n", "\n      ") },
}

func render(text string, data any) string {
	var out strings.Builder
	// Braces are GitHub's and YAML's.
	if err := template.Must(template.New("").Delims("<<", ">>").Funcs(functions).Parse(text)).Execute(&out, data); err != nil {
		panic(err) // the templates are embedded, and tested
	}
	return out.String()
}
