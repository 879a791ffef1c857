package conclude

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
)

// RunsForDevice is how often a failure must show on some devices, and stay away on others, to be said to follow them.
// A flake does that less than once in 250 times.
const RunsForDevice = 4

// runsToProve are the failures and the passes that prove a split. Few drivers are in use, so that a split by driver is
// seldom chance, while each job may have a runner of its own.
var runsToProve = map[record.PlaceKind]struct{ failures, passes int }{
	record.DriverPlace: {2, 1},
	record.RunnerPlace: {2, RunsForDevice},
	record.DevicePlace: {RunsForDevice, RunsForDevice},
}

// A Sighting is one run of versions that are known to fail.
type Sighting struct {
	record.Place
	Failed bool
}

// Sightings returns a bisect's own probes of its bad end, and of all else that has failed in one.
func Sightings(b *record.Bisect) (all []Sighting) {
	canFail := map[string]bool{fmt.Sprint(b.Bad): true}
	for _, p := range b.Trail {
		if p.Result == record.ProbeBad && !p.Reused {
			canFail[fmt.Sprint(p.Values)] = true
		}
	}
	for _, p := range b.Trail {
		if !p.Reused && p.Result != record.ProbeUntestable && canFail[fmt.Sprint(p.Values)] {
			all = append(all, Sighting{p.Place, p.Result == record.ProbeBad})
		}
	}
	return all
}

// A Split is failures and passes that have no place of one kind in common.
type Split struct {
	kind             record.PlaceKind
	Failures, Passes []record.Place
}

// SplitBy reports whether the places of a kind tell the failures from the passes.
func SplitBy(kind record.PlaceKind, sightings []Sighting) (Split, bool) {
	s := Split{kind: kind}
	for _, seen := range sightings {
		switch {
		case nameOf(seen.Place, kind) == "":
		case seen.Failed:
			s.Failures = append(s.Failures, seen.Place)
		default:
			s.Passes = append(s.Passes, seen.Place)
		}
	}
	passing := s.names(s.Passes)
	overlap := slices.ContainsFunc(s.names(s.Failures), func(name string) bool { return slices.Contains(passing, name) })
	return s, len(s.Failures) > 0 && len(s.Passes) > 0 && !overlap
}

// Proven reports whether the split has too many runs to be chance.
func (s Split) Proven() bool {
	need := runsToProve[s.kind]
	return len(s.Failures) >= need.failures && len(s.Passes) >= need.passes
}

func (s Split) names(places []record.Place) []string {
	names := map[string]bool{}
	for _, place := range places {
		names[nameOf(place, s.kind)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func nameOf(place record.Place, kind record.PlaceKind) string {
	switch kind {
	case record.DriverPlace:
		return place.Driver
	case record.RunnerPlace:
		return place.Runner
	case record.DevicePlace:
	}
	return strings.Join(slices.Sorted(slices.Values(place.Devices)), "+")
}

func (s Split) String() string {
	return fmt.Sprintf("the same versions failed on %s (%s) and passed on %s (%s)",
		strings.Join(s.names(s.Failures), ", "), runs(len(s.Failures)),
		strings.Join(s.names(s.Passes), ", "), runs(len(s.Passes)))
}

func runs(n int) string {
	if n == 1 {
		return "1 run"
	}
	return fmt.Sprintf("%d runs", n)
}

// explainPlace says if the failure follows the driver, the runner or the device. Each of these may bring the next
// with it, so the first that is proven is named.
func (d *draft) explainPlace() {
	sightings := Sightings(&d.Bisect)
	for _, place := range d.found.FailedAt {
		sightings = append(sightings, Sighting{place, true})
	}
	onlyPlaceMoved := !slices.ContainsFunc(d.Changes, func(c record.Change) bool {
		return c.Kind != record.DriverChange && c.Kind != record.GPUChange
	})
	if d.Outcome == record.BaselineFails && d.greenIsBaseline() && onlyPlaceMoved {
		sightings = append(sightings, Sighting{Place: d.found.Green.Place()})
	}
	var unproven []Split
	for _, kind := range []record.PlaceKind{record.DriverPlace, record.RunnerPlace, record.DevicePlace} {
		split, splits := SplitBy(kind, sightings)
		if splits && split.Proven() {
			d.Follows = &record.Follows{Kind: kind, Failing: split.names(split.Failures), Passing: split.names(split.Passes)}
			d.note("the failure follows the %s: %s", kind, split)
			return
		}
		if splits {
			unproven = append(unproven, split)
		}
	}
	if len(unproven) > 0 && len(d.Culprits) == 0 {
		d.note("the failure may follow the %s: %s", unproven[0].kind, unproven[0])
	}
}
