package app

import (
	"cmp"
	"time"

	"faultline/internal/matrix"
	"faultline/pipelines"
	"faultline/pipelines/bisect"
)

// Search says how far a bisect goes and what it may spend.
type Search struct {
	Depth      string        // "releases", "commits" or "off"; "" takes the profile's
	Confidence float64       // 0 is bisect.DefaultConfidence
	MaxProbes  int           // test runs; 0 is bisect.DefaultMaxProbes
	MaxTime    time.Duration // after which no probe starts; 0 is no limit
	Lanes      int           // probes of one bisect at once; 0 is 1
}

var depths = map[string]matrix.Depth{
	"":         matrix.NoBisect,
	"off":      matrix.NoBisect,
	"false":    matrix.NoBisect,
	"releases": matrix.ToReleases,
	"commits":  matrix.ToCommits,
	"true":     matrix.ToCommits,
}

// Check finds a mistake in options that were all given, so that 0 does not stand for a default. Lanes alone may be
// left out, as it is by callers that were written before it.
func (s Search) Check() error {
	if _, known := depths[s.Depth]; !known {
		return pipelines.InputErrorf("a bisect goes to releases or to commits, not to %q", s.Depth)
	}
	inRange := s.Confidence >= 0.5 && s.Confidence <= 0.99999 // NaN is not
	if !inRange {
		return pipelines.InputErrorf("--confidence is from 0.5 to 0.99999, not %v", s.Confidence)
	}
	if s.MaxProbes < 1 || s.MaxTime < 0 {
		return pipelines.InputErrorf("--max-probes and --max-time must be above 0")
	}
	if s.Lanes < 0 {
		return pipelines.InputErrorf("--lanes is 1 or more, not %d", s.Lanes)
	}
	return nil
}

func (s Search) options(command string) (bisect.Options, error) {
	s.Confidence = cmp.Or(s.Confidence, bisect.DefaultConfidence)
	s.MaxProbes = cmp.Or(s.MaxProbes, bisect.DefaultMaxProbes)
	o := bisect.Options{
		Depth:      depths[s.Depth],
		Confidence: s.Confidence,
		MaxProbes:  s.MaxProbes,
		MaxTime:    s.MaxTime,
		Lanes:      cmp.Or(s.Lanes, 1),
		Command:    command,
	}
	return o, s.Check()
}

// searchFor returns the options of a bisect that was asked for. If neither they nor the profile give a depth,
// it goes to commits.
func (p *Project) searchFor(s Search, profileName string) (bisect.Options, error) {
	o, err := s.options(p.config.Command)
	if err != nil {
		return o, err
	}
	profile := noProfile
	if profileName != "" {
		if profile, err = p.file.Profile(profileName); err != nil {
			return o, asInput(err)
		}
	}
	o.Depth = cmp.Or(o.Depth, profile.Bisect, matrix.ToCommits)
	return o, nil
}
