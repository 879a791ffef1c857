package bisect

import (
	"cmp"
	"fmt"
	"maps"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
)

// probeLog is a bisect with the place where it is stored. If it cannot be, it goes on in memory.
type probeLog struct {
	*state.Bisect
	dir state.Dir
	key string
	err error // the first
}

func (l *probeLog) save() { l.err = cmp.Or(l.err, l.dir.SaveBisect(l.key, l.Bisect)) }

func (l *probeLog) add(p state.LoggedProbe) {
	l.err = cmp.Or(l.err, l.dir.LogProbe(l.key, l.Bisect, p))
}

// notePackages keeps what a probe got, for a later look at what differs between the two sides of a change.
func (l *probeLog) notePackages(spec cell.ProbeSpec, ran *record.Env) {
	if ran != nil && (len(ran.Resolved) > 0 || spec.Pins.Env != nil) {
		l.err = cmp.Or(l.err, l.dir.SaveProbePackages(l.key, spec.Key(), ran.Resolved))
	}
}

func (l *probeLog) failure() error {
	if l.err != nil {
		return fmt.Errorf("cannot store the bisect: %w", l.err)
	}
	return nil
}

// own returns the probes that were run for a bisect, and not taken from a matrix run, in order.
func (l *probeLog) own() (probes []record.Probe) {
	for _, p := range l.Result.Trail {
		if !p.Reused {
			probes = append(probes, p)
		}
	}
	return probes
}

// ownWith returns those of them that had these values.
func (l *probeLog) ownWith(values map[string]string) (probes []record.Probe) {
	for _, p := range l.own() {
		if maps.Equal(p.Values, values) {
			probes = append(probes, p)
		}
	}
	return probes
}

func isGood(p record.Probe) bool { return p.Result == record.ProbeGood }

func isBad(p record.Probe) bool { return p.Result == record.ProbeBad }
