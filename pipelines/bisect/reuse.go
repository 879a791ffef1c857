package bisect

import (
	"maps"
	"slices"

	"faultline/internal/record"
	"faultline/pipelines/internal/suspect"
)

// reusable returns what matrix runs showed of the mixes between the ends, on the files that the probes have.
func reusable(c *suspect.Case, past Past) (probes []record.Probe) {
	stored := c.Stored
	badEnd := c.BadEnd()
	for _, ran := range past.cells() {
		if ran.Example != stored.Bad.Example || !c.HadPresentProject(ran) {
			continue
		}
		// If the image or the packages are suspects, only the bad end's run is known to have the bad end's.
		if badEnd.Pins.Env != nil && ran.Run != stored.Bad.Run {
			continue
		}
		p := record.Probe{Values: maps.Clone(badEnd.Values), Reused: true, Log: ran.Log}
		maps.Copy(p.Values, ran.Values)
		repeat := slices.ContainsFunc(probes, func(other record.Probe) bool { return maps.Equal(other.Values, p.Values) })
		if _, inside := c.Locate(p.Values); !inside || repeat {
			continue
		}
		switch sought := stored.Result.Failure; {
		case sought == nil && ran.Status == record.Passed:
			p.Result = record.ProbeGood
		case sought != nil && isEvidence(&ran, sought):
			compare(&p, &ran, sought, &stored.Good)
		}
		if p.Result != "" {
			probes = append(probes, p)
		}
	}
	return probes
}

// isEvidence reports whether a matrix run's cell was tested, and did not have the failure only to lose it on a retry.
func isEvidence(ran *record.Cell, sought *record.Failure) bool {
	flaked := slices.ContainsFunc(ran.AllFailures(), func(f record.Failure) bool {
		return ran.StatusOf(&f) == record.Flaky && (!f.InTest || f.Test == sought.Test || f.Same(sought))
	})
	tested := ran.Status.Passes() || ran.Status.Fails()
	return tested && !flaked
}
