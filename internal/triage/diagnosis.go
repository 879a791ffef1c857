package triage

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"faultline/internal/record"
)

// Limits on what is shown, in bytes.
const (
	maxCause       = 600
	maxExcerptLine = 300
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

	// What the signature is made of, besides the kind.
	identity       []string // tells this fault from others of its kind; not yet masked
	testInIdentity bool
	aliasIdentity  []string // the identity that less evidence would give, or nil
}

// failure signs the diagnosis, and makes its text safe to show.
func (diag diagnosis) failure(scheme int, values []string) record.Failure {
	f := record.Failure{
		Kind:      diag.kind,
		Infra:     diag.kind.Infra(),
		Cause:     sanitize(strings.TrimSpace(diag.cause), maxCause),
		Test:      sanitize(diag.test, maxCause),
		Hint:      cmp.Or(diag.hint, defaultHints[diag.kind]),
		Line:      diag.line,
		Excerpt:   diag.excerpt,
		Crash:     diag.crash,
		Signature: sign(scheme, diag, values),
	}
	if diag.aliasIdentity != nil {
		diag.identity = diag.aliasIdentity
		f.Aliases = []string{sign(scheme, diag, values)}
	}
	return f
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

// sanitize makes text safe to show: one line of valid UTF-8, of about limit bytes at most, with no control characters.
func sanitize(s string, limit int) string {
	var b strings.Builder
	for _, r := range s {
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
