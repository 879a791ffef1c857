package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/condition"
	"faultline/internal/record"
)

// MaxCauses is how many causes a page describes. Every failing test may be one.
const MaxCauses = 200

// Cause is what one fix would mend, with all that a run knows of it.
type Cause struct {
	Failure    record.Failure
	Cells      []*record.Cell // narrowed to this cause; the one that Failure is from comes first
	Status     record.Status  // the worst among Cells
	Trend      record.Trend
	Since      string
	Conditions []string
	Findings   []record.Finding
	Changes    []record.Change // since the last green; those that most cells share come first
	Bisects    []Answer

	axes []string // in the run's order
}

// Causes returns a run's causes, and the bisects that belong to none of them.
func Causes(run *record.Run) (causes []Cause, others []Answer) {
	for _, g := range condition.Groups(run.Cells) {
		causes = append(causes, newCause(g, run.Axes))
	}
	byID := map[string]int{}
	for i, c := range causes {
		byID[c.Failure.CauseID()] = i
	}
	for i := range run.Bisects {
		b := &run.Bisects[i]
		at, found := byID[cmp.Or(b.Failure, &record.Failure{}).CauseID()]
		if !found {
			at = slices.IndexFunc(causes, func(c Cause) bool { return c.explainedBy(b) })
		}
		answer := NewAnswer(b)
		if at >= 0 {
			answer = causes[at].answer(b)
		}
		if len(answer.About) > 0 {
			causes[at].Bisects = append(causes[at].Bisects, answer)
		} else {
			others = append(others, NewAnswer(b))
		}
	}
	return causes, others
}

// explainedBy places a bisect that does not name its cause as the run does.
func (c Cause) explainedBy(b *record.Bisect) bool {
	return slices.ContainsFunc(c.Cells, func(cell *record.Cell) bool {
		if b.Failure == nil {
			return cell.ID == b.Cell
		}
		return cell.Example == b.Example && cell.HasCause(b.Failure.Signature)
	})
}

func newCause(g condition.Group, axes []string) Cause {
	c := Cause{Conditions: g.Conditions, axes: axes}
	for i := range g.Cells {
		c.Cells = append(c.Cells, &g.Cells[i])
	}
	slices.SortStableFunc(c.Cells, func(a, b *record.Cell) int { return Severity(b.Status) - Severity(a.Status) })
	c.Failure = *cmp.Or(c.Cells[0].Failure, &g.Failure)
	c.Status = c.Cells[0].Status

	shared := map[record.Change]int{}
	messages := map[string]bool{}
	for _, cell := range c.Cells {
		for _, f := range cell.Findings {
			if !messages[f.Message] {
				messages[f.Message] = true
				c.Findings = append(c.Findings, f)
			}
		}
		if cell.Past == nil {
			continue
		}
		c.Since = cmp.Or(c.Since, cell.Past.Since)
		if age(cell.Past.Trend) > age(c.Trend) {
			c.Trend = cell.Past.Trend
		}
		for _, change := range cell.Past.Changes {
			shared[change]++
			if shared[change] == 1 {
				c.Changes = append(c.Changes, change)
			}
		}
	}
	slices.SortStableFunc(c.Changes, func(a, b record.Change) int { return shared[b] - shared[a] })
	return c
}

// Title says what kind of failure it is and where: "jvm-crash in jni-udf".
func (c Cause) Title() string {
	var examples []string
	for _, cell := range c.Cells {
		if !slices.Contains(examples, cell.Example) {
			examples = append(examples, cell.Example)
		}
	}
	if len(examples) > 3 {
		return fmt.Sprintf("%s in %d examples", c.Failure.Kind, len(examples))
	}
	return fmt.Sprintf("%s in %s", c.Failure.Kind, strings.Join(examples, ", "))
}

// IsNew reports whether the run before did not have the cause.
func (c Cause) IsNew() bool { return c.Trend == record.TrendNew || c.Trend == record.TrendBack }

// Tags lists the cause's extent and age: "3 cells failed", "new".
func (c Cause) Tags() []string {
	n := map[record.Status]int{}
	for _, cell := range c.Cells {
		n[cell.Status]++
	}
	var tags []string
	for _, s := range record.Statuses {
		if n[s] > 0 {
			tags = append(tags, fmt.Sprintf("%d %s", n[s], s))
		}
	}
	switch {
	case c.Trend == record.TrendOngoing && c.Since != "":
		tags = append(tags, "ongoing since run "+c.Since)
		if tests := c.Tests(); len(tests) > 0 && tests[0].Trend != record.TrendOngoing {
			tags = append(tags, "with new tests")
		}
	case c.Trend == record.TrendFlaky && c.Status != record.Flaky:
		tags = append(tags, "comes and goes")
	case c.IsNew():
		tags = append(tags, string(c.Trend))
	}
	return tags
}

// Facts lists what is known of the cause besides its line of the log, its changes and its cells.
func (c Cause) Facts() []Fact {
	tests := c.testFacts()
	return c.factsWith(tests, tests == nil)
}

// FactsBesideTests is Facts for a report that lists the cause's Tests itself.
func (c Cause) FactsBesideTests() []Fact { return c.factsWith(nil, !c.Failure.InTest) }

func (c Cause) factsWith(tests []Fact, namesTest bool) []Fact {
	var all []Fact
	for i, condition := range c.Conditions {
		name := "or when"
		if i == 0 {
			name = "when"
		}
		all = append(all, Fact{Name: name, Text: condition})
	}
	first := c.Failure
	if !namesTest {
		first.Test = ""
	}
	all = slices.Concat(all, FailureFacts(first), tests)
	if c.Failure.Behind != "" {
		all = append(all, Fact{Name: "note", Text: "it was failing before the upgrade, behind " + c.Failure.Behind +
			", and gets an issue and a bisect of its own once that is fixed"})
	}
	if c.Status == record.Allowed {
		all = append(all, Fact{Name: "allowed", Text: c.Cells[0].Reason})
	}
	all = append(all, c.unanswered())
	for _, f := range First(c.Findings, 8) {
		all = append(all, Fact{Name: "finding", Text: f.Kind + ": " + f.Message})
	}
	if n := len(c.Findings) - 8; n > 0 {
		all = append(all, Fact{Name: "finding", Text: fmt.Sprintf("and %d more", n)})
	}
	return facts(all...)
}

// FailureFacts lists what triage found besides the line of the log.
func FailureFacts(f record.Failure) []Fact {
	crash := cmp.Or(f.Crash, &record.Crash{})
	stage := string(f.Stage)
	if stage != "" && f.ExitCode != 0 {
		stage += fmt.Sprintf(", exit code %d", f.ExitCode)
	}
	return facts(
		Fact{Name: "stage", Text: stage},
		Fact{Name: "test", Text: f.Test, Code: true},
		Fact{Name: "frame", Text: crash.Frame, Code: true},
		Fact{Name: "Java frame", Text: crash.JavaFrame, Code: true},
		Fact{Name: "hint", Text: f.Hint})
}

// First returns at most n of list.
func First[T any](list []T, n int) []T { return list[:min(n, len(list))] }

// Untested is the cells that have no verdict for one reason.
type Untested struct {
	Status record.Status
	Reason string
	Cells  []*record.Cell
}

// Reasons groups the cells that were not tested, the worst first. It leaves out those that one of causes covers.
func Reasons(run *record.Run, causes []Cause) []Untested {
	covered := map[string]bool{}
	for _, cause := range causes {
		for _, c := range cause.Cells {
			covered[c.ID] = true
		}
	}
	var groups []Untested
	index := map[[2]string]int{}
	for i := range run.Cells {
		c := &run.Cells[i]
		if c.Status == record.Passed || covered[c.ID] {
			continue
		}
		reason := c.Reason
		if reason == "" && c.Failure != nil {
			reason = c.Failure.Cause
		}
		key := [2]string{string(c.Status), reason}
		if _, ok := index[key]; !ok {
			index[key] = len(groups)
			groups = append(groups, Untested{Status: c.Status, Reason: cmp.Or(reason, "no reason was recorded")})
		}
		groups[index[key]].Cells = append(groups[index[key]].Cells, c)
	}
	slices.SortStableFunc(groups, func(a, b Untested) int { return Severity(b.Status) - Severity(a.Status) })
	return groups
}

// Fixed lists the cells that pass again.
func Fixed(run *record.Run) []*record.Cell {
	var fixed []*record.Cell
	for i := range run.Cells {
		if c := &run.Cells[i]; c.Past != nil && c.Past.Trend == record.TrendFixed {
			fixed = append(fixed, c)
		}
	}
	return fixed
}
