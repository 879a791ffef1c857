package matrix

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
)

// Allowance foresees a failure.
type Allowance struct {
	When      Rule
	Kind      record.Kind
	Signature string
	Test      string    // a glob
	Until     time.Time // the last day on which it holds
	Reason    string

	test *TestGlob
}

// TestGlob selects tests by name. Only * and ? are special in it, because names hold brackets and slashes.
type TestGlob struct{ re *regexp.Regexp }

// NewTestGlob compiles a glob. Any text is one.
func NewTestGlob(glob string) *TestGlob {
	quoted := regexp.QuoteMeta(record.TestID(strings.ToValidUTF8(glob, "?")))
	wildcards := strings.NewReplacer(`\*`, `.*`, `\?`, `.`)
	return &TestGlob{regexp.MustCompile("^" + wildcards.Replace(quoted) + "$")}
}

// Matches reports whether the glob selects a test, by its name or by its ID.
func (g *TestGlob) Matches(test string) bool {
	return test != "" && (g.re.MatchString(test) || g.re.MatchString(record.TestID(test)))
}

func (a Allowance) expired(now time.Time) bool {
	return !a.Until.IsZero() && !now.Before(a.Until.AddDate(0, 0, 1))
}

func (a Allowance) foresees(f *record.Failure) bool {
	switch {
	case f.Infra, a.Kind != "" && a.Kind != f.Kind, a.Signature != "" && !f.Is(a.Signature):
		return false
	case a.Test == "":
		return true
	case !f.InTest && a.Kind == "" && a.Signature == "":
		return false // a crash or a hang in that test also takes the tests after it, so a rule must name it
	}
	return a.test.Matches(f.Test)
}

// Allowances returns the allow-failure rules whose `when` matches the cell, expired or not.
func (c Cell) Allowances() []Allowance {
	var list []Allowance
	for _, a := range c.Example.allow {
		if a.When.Matches(c) {
			list = append(list, a)
		}
	}
	return list
}

// Allows returns the allow-failure rule that foresees the failure on that day, or nil.
func (c Cell) Allows(f *record.Failure, now time.Time) *Allowance {
	for i, a := range c.Example.allow {
		if a.foresees(f) && a.When.Matches(c) && !a.expired(now) {
			return &c.Example.allow[i]
		}
	}
	return nil
}

// Allow applies the allow-failure rules to a result, in place of any that were applied before. The cell is allowed
// only if each of its failures is. Those that are not come first.
func (c Cell) Allow(result record.Cell, now time.Time) record.Cell {
	if !result.Status.Fails() && result.Status != record.Flaky {
		return result
	}
	failures := slices.Clone(result.AllFailures())
	reasons := c.markAllowed(failures, now)
	if result.Status == record.Flaky || len(failures) == 0 {
		result.SetFailures(failures)
		return result
	}

	result.Status = record.Failed
	result.Reason = ""
	order := []record.Status{record.Failed, record.Error, record.Allowed, record.Flaky}
	slices.SortStableFunc(failures, func(a, b record.Failure) int {
		return slices.Index(order, result.StatusOf(&a)) - slices.Index(order, result.StatusOf(&b))
	})
	result.SetFailures(failures)
	hasUnlisted := result.Tests != nil && result.Tests.Unlisted > 0
	switch worst := result.StatusOf(result.Failure); {
	case worst == record.Error:
		result.Status = record.Error
		result.Reason = result.Failure.Cause
	case worst != record.Allowed:
	case hasUnlisted && c.Allows(&record.Failure{}, now) == nil:
		result.Reason = fmt.Sprintf("%d more tests failed that are not listed, and only a rule for the whole cell allows those", result.Tests.Unlisted)
	default:
		result.Status = record.Allowed
		result.Reason = strings.Join(reasons, "; ")
	}
	return result
}

// markAllowed sets each failure's Allowed, and returns the rules' reasons.
func (c Cell) markAllowed(failures []record.Failure, now time.Time) (reasons []string) {
	// An earlier scheme's signature may name only one test of a cause, and the rule is for the whole cause.
	byCause := map[string]*Allowance{}
	rules := make([]*Allowance, len(failures))
	for i := range failures {
		rules[i] = c.Allows(&failures[i], now)
		if rule := rules[i]; rule != nil && rule.Signature != "" && rule.Test == "" {
			byCause[failures[i].Signature] = rule
		}
	}
	for i := range failures {
		rule := cmp.Or(rules[i], byCause[failures[i].Signature])
		failures[i].Allowed = rule != nil
		failures[i].Reason = cmp.Or(rule, &Allowance{}).Reason
		if reason := failures[i].Reason; reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// UnusedAllowances warns of each rule that is for some of the cells that have just been tested, and that foresees no failure
// among the last results of all cells.
func (f *File) UnusedAllowances(tested, latest []record.Cell, now time.Time) []string {
	problems := &Problems{Path: f.Path}
	for _, e := range f.Examples {
		for _, a := range e.allow {
			isFor := func(r record.Cell) bool {
				if r.Example != e.Name || !r.Status.IsGreen() {
					return false
				}
				c, err := f.CellOf(r)
				return err == nil && a.When.Matches(c)
			}
			usesIt := func(r record.Cell) bool {
				c, err := f.CellOf(r)
				foresees := func(failure record.Failure) bool { return a.foresees(&failure) }
				return r.Example == e.Name && err == nil && a.When.Matches(c) && slices.ContainsFunc(r.AllFailures(), foresees)
			}
			if !a.expired(now) && slices.ContainsFunc(tested, isFor) && !slices.ContainsFunc(slices.Concat(tested, latest), usesIt) {
				problems.add(a.When.pos, "this allow-failure rule no longer matches a failure; take it out")
			}
		}
	}
	if len(problems.List) == 0 {
		return nil
	}
	return strings.Split(problems.Error(), "\n")
}
