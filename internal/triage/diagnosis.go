package triage

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"faultline/internal/record"
	"faultline/internal/redact"
)

// Limits on what is shown, in bytes.
const (
	maxCause       = 600
	maxExcerptLine = 300
	maxTestName    = 5000 // more than a report gives, since the name is the test's identity
)

// A diagnosis is one explanation of a failure, before it is signed. The zero value explains nothing.
type diagnosis struct {
	rank       rank
	byUserRule bool

	// What the user sees.
	kind    record.Kind
	cause   string
	test    string
	hint    string
	line    int // the cause's line number in the log, or 0
	excerpt []string
	crash   *record.Crash

	// What the signature is made of, besides the kind and, from scheme 2 on, the place.
	identity       []string // tells this fault from others of its kind; not yet masked
	testInIdentity bool     // in scheme 1
	aliasIdentity  []string // the identity that less evidence would give, or nil
	nameless       bool     // only its test tells it from others
	local          bool     // its identity holds only inside its example
	signedTest     *string  // in place of test, if it took its reason from outside

	// Of a failing test.
	inTest     bool
	flaky      bool
	byMessage  bool        // no rule knows the reason, so the cause is the report's message
	firstLine  int         // of its failure in the log, or 0
	reportText string      // all that the report says of it
	earlier    []diagnosis // what scheme 1 made of this test
}

// failure signs the diagnosis, and makes its text safe to show.
func (diag diagnosis) failure(s *signer, scheme int) record.Failure {
	signatures := s.signatures(scheme, diag)
	for _, earlier := range diag.earlier {
		signatures = append(signatures, s.signatures(1, earlier)...)
	}
	f := record.Failure{
		Kind:      diag.kind,
		Infra:     diag.kind.Infra(),
		Cause:     sanitize(strings.TrimSpace(diag.cause), maxCause),
		Test:      sanitize(diag.test, maxTestName),
		InTest:    diag.inTest,
		Flaky:     diag.flaky,
		Hint:      cmp.Or(diag.hint, defaultHints[diag.kind]),
		Line:      diag.line,
		Excerpt:   diag.excerpt,
		Crash:     diag.crash,
		Signature: signatures[0],
	}
	addAliases(&f, signatures[1:])
	if !diag.byUserRule {
		blameDriverForPTX(&f)
	}
	return f
}

func addAliases(f *record.Failure, signatures []string) {
	for _, signature := range signatures {
		if !f.Is(signature) {
			f.Aliases = append(f.Aliases, signature)
		}
	}
}

// diagnosisAt blames line i as it is.
func (d *document) diagnosisAt(i int, kind record.Kind) diagnosis {
	l := d.lines[i]
	return diagnosis{
		kind:     kind,
		cause:    l.text,
		line:     l.number,
		test:     d.testAt(i),
		excerpt:  d.excerpt(i),
		identity: []string{l.text},
	}
}

// excerpt returns the lines around line i, with more before it if it is near the end.
func (d *document) excerpt(i int) []string {
	const size = 14
	if i < 0 {
		return nil
	}
	end := i + 1
	for end < min(len(d.lines), i+size-3) && !d.lines[end].afterGap {
		end++
	}
	start := i
	for start > 0 && end-start < size && !d.lines[start].afterGap {
		start--
	}
	var out []string
	for _, l := range d.lines[start:end] {
		out = append(out, sanitize(strings.TrimRightFunc(l.raw, unicode.IsSpace), maxExcerptLine))
	}
	return out
}

// sanitize makes text safe to show: one line of valid UTF-8, of about limit bytes at most, with no control characters
// and no password in a URL.
func sanitize(s string, limit int) string {
	var b strings.Builder
	for _, r := range redact.URLs(s) {
		switch {
		case b.Len()+utf8.RuneLen(r) > limit:
			return b.String() + "…"
		case r == '\t':
			b.WriteString("  ")
		case r == '\n', r == '\u2028', r == '\u2029':
			b.WriteByte(' ')
		case !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r):
			b.WriteRune(r)
		}
	}
	return b.String()
}
