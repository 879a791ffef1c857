package suspect

import (
	"context"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
)

// line is most of a suspect that has one name and a list of values, with nothing inside them and no remedy.
type line struct {
	name   string
	kind   record.ChangeKind
	values []string // from the good end's side to the bad's
	fix    bool     // the good end is the newer
}

func (l *line) Names() []string { return []string{l.name} }

func (l *line) Steps() []Step {
	steps := make([]Step, len(l.values))
	for i, value := range l.values {
		steps[i] = Step{l.name: value}
	}
	return steps
}

func (l *line) Moves(_ context.Context, in Interval) []conclude.Move {
	return []conclude.Move{l.move(in)}
}

func (l *line) move(in Interval) conclude.Move {
	m := conclude.Move{Exact: in.Exact, PassedWith: in.Good, FailedWith: in.Bad}
	m.Culprit = record.Culprit{
		Axis:     l.name,
		Kind:     l.kind,
		LastGood: in.Good[l.name],
		FirstBad: in.Bad[l.name],
		Fix:      l.fix,
		Line:     l.values,
	}
	m.Between = []string{m.FirstBad}
	from := slices.Index(l.values, m.LastGood)
	to := slices.Index(l.values, m.FirstBad)
	if from >= 0 && from < to {
		m.Between = l.values[from+1 : to+1]
	}
	return m
}

// byAge returns the values, oldest first.
func (l *line) byAge() []string {
	names := slices.Clone(l.values)
	if l.fix {
		slices.Reverse(names)
	}
	return names
}

// stretch returns the values from one to another, in the line's order.
func (l *line) stretch(one, other string) []string {
	i := slices.Index(l.values, one)
	j := slices.Index(l.values, other)
	return l.values[min(i, j) : max(i, j)+1]
}

func (*line) Refines(record.Culprit) bool { return false }

func (*line) Refine(context.Context, conclude.Move) ([]Suspect, error) { return nil, nil }

func (*line) Remedy(record.Culprit) *record.Edit { return nil }
