package record

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
	"slices"
	"strings"
)

// MaxFailures is how many failures a cell lists. Tests.Unlisted counts the rest.
const MaxFailures = 10_000

// maxNames bounds what a list of names may unpack to, in bytes.
const maxNames = 256 << 20

// Tests sums up a cell's JUnit reports, or the test runner's log if the example declares none.
type Tests struct {
	Run      int   `json:"run"` // skipped tests are not counted
	Failed   int   `json:"failed"`
	Skipped  int   `json:"skipped"`
	Flaky    int   `json:"flaky,omitempty"`    // passed when the test runner itself tried them again
	Unlisted int   `json:"unlisted,omitempty"` // failed, and are not among the cell's failures
	Unnamed  int   `json:"unnamed,omitempty"`  // passed, and are not in Passed
	Stage    Stage `json:"stage,omitempty"`    // after which they were read
	FromLog  bool  `json:"from_log,omitempty"`

	Passed TestNames `json:"passed,omitempty"`
}

// TestNames is a set of tests: their IDs in order, one a line, gzipped and in base64.
type TestNames string

// PackTests makes a set of the tests with these names.
func PackTests(names []string) TestNames {
	if len(names) == 0 {
		return ""
	}
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = TestID(name)
	}
	slices.Sort(ids)
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	for _, id := range slices.Compact(ids) {
		_, _ = io.WriteString(zip, id+"\n") // a buffer takes everything
	}
	_ = zip.Close()
	return TestNames(base64.StdEncoding.EncodeToString(packed.Bytes()))
}

// IDs returns the tests in order. A damaged set has none, so that it proves no pass.
func (n TestNames) IDs() []string {
	if n == "" {
		return nil
	}
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(string(n))))
	if err != nil {
		return nil
	}
	text, err := io.ReadAll(io.LimitReader(zip, maxNames))
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// What differs from run to run in a test's parameters: seeds, temporary paths, addresses, UUIDs and times.
// Other numbers stay, because test_size[1] and test_size[2] are different tests.
var variesByRun = regexp.MustCompile(`(?i:seed)[=:] ?-?\d+|, INJECT_OOM|/tmp/[^\s\],)]+|@[0-9a-f]{5,}\b|0x[0-9a-f]{10,}|` +
	`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b1[5-9]\d{8}(?:\d{3})?\b|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+`)

// TestID returns the name by which a test is known in every run, whether a report or a log named it.
// pytest's tests/test_a.py::TestB::test_c becomes tests.test_a.TestB.test_c, as in its reports.
func TestID(name string) string {
	name = strings.Join(strings.Fields(name), " ")
	end := strings.IndexAny(name, "[( ")
	if end < 0 {
		end = len(name)
	}
	path := name[:end]
	parameters := strings.TrimSuffix(name[end:], "()")
	if file, rest, isNode := strings.Cut(path+"::", ".py::"); isNode {
		path = strings.ReplaceAll(file, "/", ".") + "." + strings.ReplaceAll(rest, "::", ".")
		path = strings.TrimSuffix(path, ".")
	}
	if len(parameters) < len("[seed=1]") {
		return path + parameters
	}
	return path + variesByRun.ReplaceAllStringFunc(parameters, func(match string) string {
		if match[0] == ',' {
			return "" // Spark RAPIDS adds ", INJECT_OOM" in some runs only
		}
		return "…"
	})
}
