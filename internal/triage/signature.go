package triage

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"faultline/internal/record"
)

// scheme numbers the way signatures are made. They are stored, in histories and in issues, so a change that
// gives any log another signature goes into a new scheme: raise this number, and mark new rules and masks
// with since and replaced ones with until. Explain then also diagnoses the log as each earlier scheme did,
// and those signatures become the failure's aliases.
const scheme = 2

// A schemeRange is the schemes that a rule or a mask belongs to. Zero is no bound.
type schemeRange struct{ since, until int }

func (r schemeRange) inScheme(scheme int) bool {
	return r.since <= scheme && (r.until == 0 || scheme <= r.until)
}

// A signer signs the diagnoses of one step.
type signer struct {
	values []string // of the cell, which are masked
	place  string   // the example and the stage, or "" for a log of unknown origin
	masked map[maskedText]string
}

type maskedText struct {
	scheme int
	text   string
}

func newSigner(e Evidence) *signer {
	s := &signer{values: e.Values, masked: map[maskedText]string{}}
	if e.Example != "" {
		s.place = e.Example + " " + string(e.Stage)
	}
	return s
}

// signatures returns a diagnosis's signature, and then those that less evidence would give.
func (s *signer) signatures(scheme int, diag diagnosis) []string {
	all := []string{s.sign(scheme, diag, s.place)}
	if scheme > 1 && s.place != "" && diag.reach() != anywhere {
		all = append(all, s.sign(scheme, diag, "")) // as `explain` gives it, for a rule that was copied from there
	}
	if diag.aliasIdentity != nil {
		diag.identity = diag.aliasIdentity
		all = append(all, s.sign(scheme, diag, s.place))
	}
	return all
}

// sign hashes the kind and the masked identity of a fault, with as much of its place as it takes to tell it apart.
func (s *signer) sign(scheme int, diag diagnosis, place string) string {
	parts := []string{string(diag.kind)}
	switch {
	case scheme == 1 && diag.testInIdentity:
		parts = append(parts, maskTestName(diag.test, s.values))
	case scheme == 1:
	case diag.reach() == inTest:
		test := *cmp.Or(diag.signedTest, &diag.test)
		parts = append(parts, place, maskOwnValues(record.TestID(test), s.values))
	case diag.reach() == inStep:
		parts = append(parts, place)
	}
	for _, part := range diag.identity {
		parts = append(parts, s.mask(scheme, part))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("v%d:%x", scheme, sum[:8])
}

// mask remembers its answers, because thousands of tests may fail with one message.
func (s *signer) mask(scheme int, text string) string {
	key := maskedText{scheme, text}
	if _, known := s.masked[key]; !known {
		s.masked[key] = mask(scheme, text, s.values)
	}
	return s.masked[key]
}

// maskOwnValues masks the cell's versions in a test's parameters, so that test_read[spark-3.5.1] has one signature
// in all cells. A short value may be a parameter by chance, and stays.
func maskOwnValues(id string, values []string) string {
	name := withoutParameters(id)
	parameters := id[len(name):]
	for _, v := range values {
		if len(v) > len("1.0") && strings.Contains(parameters, v) && !commonWord.MatchString(v) {
			parameters = maskWord(parameters, `(^|[^A-Za-z0-9.])`, v)
		}
	}
	return name + parameters
}
