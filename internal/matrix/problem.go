package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Position is a place in the matrix file.
type Position struct{ Line, Column int }

// Problem is one mistake in a matrix file.
type Problem struct {
	Position
	Message string
}

// Problems holds every mistake in a file.
type Problems struct {
	Path string
	List []Problem
}

const maxProblems = 200

func (p *Problems) Error() string {
	slices.SortStableFunc(p.List, func(a, b Problem) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	lines := make([]string, len(p.List))
	for i, problem := range p.List {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", p.Path, problem.Line, problem.Column, problem.Message)
	}
	if p.full() {
		lines = append(lines, fmt.Sprintf("%s: stopped after %d mistakes", p.Path, maxProblems))
	}
	return strings.Join(lines, "\n")
}

func (p *Problems) full() bool { return len(p.List) >= maxProblems }

// add notes a mistake once, however many aliases lead to it.
func (p *Problems) add(pos Position, format string, args ...any) {
	if p.full() {
		return
	}
	if problem := (Problem{pos, fmt.Sprintf(format, args...)}); !slices.Contains(p.List, problem) {
		p.List = append(p.List, problem)
	}
}

func (p *Problems) addUnknown(pos Position, what, name string, known []string) {
	if !p.full() {
		p.add(pos, "%v", unknown(what, name, known))
	}
}

func (p *Problems) orNil() error {
	if len(p.List) == 0 {
		return nil
	}
	return p
}

// unknown reports a name that is not among known, with the likeliest one, or else all of them.
func unknown(what, name string, known []string) error {
	const maxListed, maxCompared = 30, 100
	best := ""
	bestDistance := max(1, len(name)/3) + 1
	for _, k := range known[:min(len(known), 1000)] {
		if len(name) > maxCompared || len(k) > maxCompared {
			continue
		}
		a := strings.ToLower(name)
		b := strings.ToLower(k)
		d := levenshtein.ComputeDistance(a, b)
		if d == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
			d = 1 // two letters swapped
		}
		if d < bestDistance {
			best = k
			bestDistance = d
		}
	}
	switch {
	case best != "":
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, best)
	case len(known) == 0:
		return fmt.Errorf("unknown %s %q; there is none to choose from", what, name)
	case len(known) > maxListed:
		known = append(slices.Clone(known[:maxListed]), "…")
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(known, ", "))
}

// Problem returns a mistake in the example that only the files around the matrix file show.
func (e *Example) Problem(format string, args ...any) error {
	return &Problems{e.file.Path, []Problem{{e.pos, "the example " + e.Name + ": " + fmt.Sprintf(format, args...)}}}
}
