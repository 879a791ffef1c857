package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Tests returns a failure of each of the cause's failing tests: the new ones first.
func (c Cause) Tests() []record.Failure {
	var tests []record.Failure
	index := map[string]int{}
	for _, cell := range c.Cells {
		for _, f := range cell.AllFailures() {
			if !f.InTest {
				continue
			}
			i, seen := index[record.TestID(f.Test)]
			if !seen {
				index[record.TestID(f.Test)] = len(tests)
				tests = append(tests, f)
			} else if f.Trend == record.TrendOngoing {
				tests[i].Trend = f.Trend
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b record.Failure) int { return age(a.Trend) - age(b.Trend) })
	return tests
}

// age ranks trends. A failure that any cell already had is not news, so the highest counts.
func age(t record.Trend) int {
	return slices.Index([]record.Trend{"", record.TrendFlaky, record.TrendNew, record.TrendBack, record.TrendOngoing}, t)
}

// testFacts names the cause's tests, if it has more than the one that FailureFacts names.
func (c Cause) testFacts() []Fact {
	const shown = 10
	tests := c.Tests()
	if len(tests) < 2 {
		return nil
	}
	var lines []string
	for _, f := range First(tests, shown) {
		line := f.Test
		if f.Trend != c.Trend && f.Trend != "" {
			line += " (" + string(f.Trend) + ")"
		}
		lines = append(lines, line)
	}
	if len(tests) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(tests)-shown))
	}
	return []Fact{{Name: Count(len(tests), "test"), Text: strings.Join(lines, "\n"), Block: true}}
}

// FailureLine spells one of a cell's failures: "S.sum: wrong sum (test-failure, new, allowed)".
func FailureLine(f record.Failure) string {
	line := fmt.Sprintf("%s (%s)", f.Cause, FailureTags(f))
	if f.InTest {
		return f.Test + ": " + line
	}
	return line
}

// FailureTags spells a failure's kind and standing: "test-failure, new, allowed".
func FailureTags(f record.Failure) string {
	tags := []string{string(f.Kind)}
	if trend := string(f.Trend); trend != "" {
		tags = append(tags, trend)
	} else if f.Flaky {
		tags = append(tags, string(record.TrendFlaky))
	}
	if f.Allowed {
		tags = append(tags, "allowed")
	}
	return strings.Join(tags, ", ")
}

// FailureLines spells at most n of the failures, and counts the rest.
func FailureLines(failures []record.Failure, unlisted, n int) []string {
	var lines []string
	for _, f := range First(failures, n) {
		lines = append(lines, FailureLine(f))
	}
	if more := len(failures) - len(lines) + unlisted; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// Unlisted is how many of the cell's tests failed besides its failures.
func Unlisted(c *record.Cell) int { return cmp.Or(c.Tests, &record.Tests{}).Unlisted }

// Movement is how a run's failures stand to the earlier ones. A test counts once, in however many cells it fails.
type Movement struct {
	New, Still, Flaky int
	Fixed             []record.Fixed // in every cell that ran them
	hasTests          bool
}

// Movements counts a run's failures by their trends.
func Movements(run *record.Run) Movement {
	var m Movement
	key := func(c *record.Cell, test, cause string) [2]string {
		if test != "" {
			return [2]string{c.Example, record.TestID(test)}
		}
		return [2]string{"", cause}
	}
	trends := map[[2]string]record.Trend{}
	for i := range run.Cells {
		c := &run.Cells[i]
		for _, f := range c.Failures {
			if k := key(c, f.Test, f.CauseID()); age(f.Trend) > age(trends[k]) {
				trends[k] = f.Trend
				m.hasTests = m.hasTests || f.InTest
			}
		}
	}
	for i := range run.Cells {
		c := &run.Cells[i]
		for _, f := range cmp.Or(c.Past, &record.Past{}).Fixed {
			if k := key(c, f.Test, f.Signature); trends[k] == "" {
				trends[k] = record.TrendFixed
				m.Fixed = append(m.Fixed, f)
				m.hasTests = m.hasTests || f.Test != ""
			}
		}
	}
	counts := map[record.Trend]int{}
	for _, trend := range trends {
		counts[trend]++
	}
	m.New = counts[record.TrendNew] + counts[record.TrendBack]
	m.Still = counts[record.TrendOngoing]
	m.Flaky = counts[record.TrendFlaky]
	return m
}

// String spells the counts: "2 newly failing, 1 still failing, 3 fixed". It is "" if no failure is a test's,
// since the causes and the cells then say as much.
func (m Movement) String() string {
	if !m.hasTests {
		return ""
	}
	var parts []string
	for _, count := range []struct {
		n    int
		what string
	}{{m.New, "newly failing"}, {m.Still, "still failing"}, {len(m.Fixed), "fixed"}, {m.Flaky, "flaky"}} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.n, count.what))
		}
	}
	return strings.Join(parts, ", ")
}

// FixedTests names some of the tests that pass again, or is "".
func (m Movement) FixedTests() string {
	const shown = 6
	var names []string
	for _, f := range m.Fixed {
		if f.Test != "" {
			names = append(names, f.Test)
		}
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}
