package triage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"faultline/internal/record"
)

func explain(t testing.TB, log string, e Evidence) record.Failure {
	t.Helper()
	f, err := Explain(strings.NewReader(log), e)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A sample is a log with its right answer.
type sample struct {
	name, log string
	kind      record.Kind
	key, test string // the cause holds key
}

func allSamples(t testing.TB) (samples []sample) {
	// The fixtures' logs are real, with stack traces shortened. The samples' labels are model-labelled.
	for _, dir := range []string{"samples/", "fixtures/"} {
		for _, row := range strings.Split(strings.TrimSpace(read(t, dir+"index.tsv")), "\n")[1:] {
			field := strings.Split(row, "\t")
			samples = append(samples, sample{name: field[0], log: read(t, dir+field[0]), kind: record.Kind(field[1]), key: field[3]})
		}
	}
	archives := []string{
		"kinds.txtar", "traps.txtar", "python.txtar", "jvm_tools.txtar", "native.txtar", "stopped.txtar", "downloads.txtar",
	}
	for _, archive := range archives {
		for _, file := range txtar.Parse([]byte(read(t, archive))).Files {
			field := append(strings.Split(file.Name, " | "), "")
			samples = append(samples, sample{field[0], string(file.Data), record.Kind(field[1]), field[2], field[3]})
		}
	}
	return samples
}

func (s sample) check(t *testing.T, f record.Failure) {
	t.Helper()
	rightKind := slices.Contains(strings.Split(string(s.kind), " | "), string(f.Kind)) // an index may accept several
	if !rightKind || f.Infra != s.kind.Infra() || !strings.Contains(f.Cause, s.key) || s.test != "" && f.Test != s.test || f.Hint == "" {
		t.Errorf("%s: got %s, %q in test %q\nwant %s, %q in test %q", s.name, f.Kind, f.Cause, f.Test, s.kind, s.key, s.test)
	}
}

func TestSamples(t *testing.T) {
	for _, s := range allSamples(t) {
		s.check(t, explain(t, s.log, Evidence{}))
	}
}

func TestEveryPatternHasNeedles(t *testing.T) {
	for _, p := range builtinRules().prefilter.unfiltered {
		t.Errorf("%s has no literal of %d bytes, so it would be run on every line", builtinRules().patterns[p].re, gramSize)
	}
}

func TestShortcutsSpareOnlyLinesThatCannotMatch(t *testing.T) {
	for _, s := range allSamples(t) {
		for raw := range strings.Lines(s.log) {
			text := parseLine(raw, 1).text
			if warning.MatchString(text) && !mayBeWarning(text) || logRecord.MatchString(text) && !mayBeLogRecord(text) {
				t.Errorf("%q is spared, but matches", text)
			}
		}
	}
}
