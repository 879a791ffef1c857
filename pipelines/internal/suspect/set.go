package suspect

import (
	"context"
	"maps"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/pipelines/internal/cell"
)

// Set is the suspects of one search. A search.Mix has a position among the steps of each.
type Set struct {
	Ends cell.Ends

	suspects []Suspect
	steps    [][]Step // of each suspect
	// A search inside one change keeps the suspects of the searches around it at the values in held.
	outer  []Suspect
	held   Step
	always []record.Hold // that the user gave both ends
}

// Add adds a suspect.
func (s *Set) Add(suspect Suspect) {
	s.suspects = append(s.suspects, suspect)
	s.steps = append(s.steps, suspect.Steps())
}

// Inside returns the set of what moved inside a change. All else stays as on that change's bad side.
func (s *Set) Inside(b Blame, inner []Suspect) *Set {
	set := &Set{Ends: s.Ends, outer: slices.Concat(s.outer, s.suspects), held: b.Failing.Values, always: s.always}
	for _, suspect := range inner {
		set.Add(suspect)
	}
	return set
}

func (s *Set) has(name string) bool {
	return slices.ContainsFunc(s.suspects, func(suspect Suspect) bool { return slices.Contains(suspect.Names(), name) })
}

// Space returns the set as a search takes it.
func (s *Set) Space() search.Space {
	space := search.Space{Allowed: func(mix search.Mix) bool { return s.Cell(s.At(mix)).Excluded() == "" }}
	hasPackages := false
	for i, suspect := range s.suspects {
		space.Sizes = append(space.Sizes, len(s.steps[i]))
		score := 1.0
		if f, isFamily := suspect.(*family); isFamily {
			hasPackages = true
			score = f.score
		}
		space.Scores = append(space.Scores, score)
	}
	if !hasPackages {
		space.Scores = nil
	}
	if !slices.ContainsFunc(s.suspects, func(suspect Suspect) bool { return !isCoarse(suspect) }) {
		space.Allowed = nil // no rule is about packages, and there may be thousands
	}
	return space
}

func isCoarse(suspect Suspect) bool {
	_, is := suspect.(coarse)
	return is
}

// HasCoarse reports whether a search of the set may blame a change that only a search inside it can name.
func (s *Set) HasCoarse() bool { return slices.ContainsFunc(s.suspects, isCoarse) }

// Owners returns the positions in a mix of the suspects that have some of the names.
func (s *Set) Owners(names []string) (positions []int) {
	if len(names) == 0 {
		return nil
	}
	for i, suspect := range s.suspects {
		if slices.ContainsFunc(suspect.Names(), func(name string) bool { return slices.Contains(names, name) }) {
			positions = append(positions, i)
		}
	}
	return positions
}

// History returns the set's only suspect, if that is a graph of commits.
func (s *Set) History() (History, bool) {
	if len(s.suspects) != 1 {
		return nil, false
	}
	history, ok := s.suspects[0].(History)
	return history, ok
}

// At returns the probe of a mix.
func (s *Set) At(mix search.Mix) cell.ProbeSpec {
	values := Step{}
	maps.Copy(values, s.held)
	for i, steps := range s.steps {
		maps.Copy(values, steps[mix[i]])
	}
	return s.spec(values)
}

// Beside returns the probe on a change's bad side, with another value for the name that changed.
func (s *Set) Beside(b Blame, value string) cell.ProbeSpec {
	values := maps.Clone(b.Failing.Values)
	values[b.Axis] = value
	// What is tied to it goes along.
	if r, isPackage := b.Suspect.(*packageReleases); isPackage {
		maps.Copy(values, r.stepAt(value))
	}
	return s.spec(values)
}

func (s *Set) spec(values Step) cell.ProbeSpec {
	spec := cell.ProbeSpec{Values: values}
	for _, h := range s.always {
		spec.Hold(h.Name, h)
	}
	for _, suspect := range slices.Concat(s.outer, s.suspects) {
		suspect.Apply(values, &spec)
	}
	return spec
}

// GoodEnd returns the probe with every suspect at its first step.
func (s *Set) GoodEnd() cell.ProbeSpec { return s.At(make(search.Mix, len(s.steps))) }

// BadEnd returns the probe with every suspect at its last step.
func (s *Set) BadEnd() cell.ProbeSpec {
	var mix search.Mix
	for _, steps := range s.steps {
		mix = append(mix, len(steps)-1)
	}
	return s.At(mix)
}

// Cell returns the cell that a probe runs.
func (s *Set) Cell(spec cell.ProbeSpec) matrix.Cell { return s.Ends.Cell(spec) }

// Values returns a probe's values as they are recorded: with the axes that never move.
func (s *Set) Values(spec cell.ProbeSpec) map[string]string {
	values := maps.Clone(spec.Values)
	for _, b := range s.Cell(spec).Values {
		values[b.Axis.Name] = b.Value.Name
	}
	return values
}

// Locate returns the mix that has a recorded probe's values, if there is one.
func (s *Set) Locate(values map[string]string) (search.Mix, bool) {
	mix := make(search.Mix, len(s.suspects))
	for i, suspect := range s.suspects {
		names := suspect.Names()
		mix[i] = slices.IndexFunc(s.steps[i], func(step Step) bool {
			return !slices.ContainsFunc(names, func(name string) bool { return step[name] != values[name] })
		})
		if mix[i] < 0 {
			return nil, false
		}
	}
	return mix, maps.Equal(s.Values(s.At(mix)), values)
}

// Refinable reports whether a search inside a change may follow the search of this set.
func (s *Set) Refinable() bool {
	good := s.GoodEnd().Values
	bad := s.BadEnd().Values
	for _, suspect := range s.suspects {
		for _, name := range suspect.Names() {
			if suspect.Refines(record.Culprit{Axis: name, LastGood: good[name], FirstBad: bad[name]}) {
				return true
			}
		}
	}
	return false
}

// Blame is a change that a search blames, with its suspect and the probes on its two sides.
type Blame struct {
	conclude.Move
	Suspect          Suspect
	Set              *Set // that has the suspect
	Passing, Failing cell.ProbeSpec
}

// Blame turns a search's culprits into changes.
func (s *Set) Blame(ctx context.Context, found search.Result) (blamed []Blame) {
	var passing, failing cell.ProbeSpec
	for i, c := range found.Culprits {
		// A range may have thousands of suspects, which all lie between the same two probes.
		if last := found.Culprits[max(0, i-1)]; i == 0 || !slices.Equal(c.Passing, last.Passing) || !slices.Equal(c.Failing, last.Failing) {
			passing = s.At(c.Passing)
			failing = s.At(c.Failing)
		}
		b := Blame{Suspect: s.suspects[c.Axis], Set: s, Passing: passing, Failing: failing}
		in := Interval{b.Passing.Values, b.Failing.Values, c.Candidates, found.Outcome == record.Found}
		if r, ok := b.Suspect.(*remainder); ok {
			in = r.upstream(in)
			b.Passing = s.spec(in.Good)
			b.Failing = s.spec(in.Bad)
		}
		tied := len(found.Culprits) > 1 && slices.Contains(found.Tied, c.Axis)
		for _, move := range b.Suspect.Moves(ctx, in) {
			move.Tied = move.Tied || tied
			move.Skew = move.Skew || found.Outcome == record.Skew
			move.PassedWith = in.Good
			move.FailedWith = in.Bad
			b.Move = move
			blamed = append(blamed, b)
		}
	}
	return blamed
}

// Unseparated names the culprits and the suspects that a search could not tell from them, if there are any.
func (s *Set) Unseparated(found search.Result) (names []string) {
	if len(found.Tied) == 0 {
		return nil
	}
	for i, suspect := range s.suspects {
		guilty := slices.ContainsFunc(found.Culprits, func(c search.Culprit) bool { return c.Axis == i })
		if guilty || slices.Contains(found.Tied, i) {
			names = append(names, suspect.Names()...)
		}
	}
	return names
}
