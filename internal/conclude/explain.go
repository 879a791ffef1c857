package conclude

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
	"faultline/internal/search"
)

// explainOutcome says in notes what the result's fields cannot.
func (d *draft) explainOutcome() {
	goodFailed, goodPassed := d.runsOf(d.Good)
	badFailed, badPassed := d.runsOf(d.Bad)
	switch d.Outcome {
	case record.Found:
		if goodFailed > 0 {
			d.note("the good end failed too, in %d of %d runs", goodFailed, goodFailed+goodPassed)
		}
	case record.Range:
		if d.found.Search.Independent {
			d.note("each of these causes the failure without the others, so taking one back is not enough")
		}
	case record.Skew:
		if d.found.Search.Outcome == record.Skew {
			d.note("if these axes must match, declare them `together`")
		}
	case record.NotReproduced:
		d.note("the bad end passed %d times; the confidence is the chance that a failure of one run in %g would have shown",
			badPassed, 1/search.RareRate)
	case record.BaselineFails:
		d.explainBaseline()
	case record.BothFlaky:
		d.note("the good end failed %d and passed %d times; the bad end failed %d and passed %d",
			goodFailed, goodPassed, badFailed, badPassed)
	}
	d.explainPlace()
	d.explainShortcuts()
}

// explainShortcuts says how the probes saved time at the price of certainty.
func (d *draft) explainShortcuts() {
	if d.found.Search.BuildDoubt > 0 && len(d.Culprits) > 0 {
		d.note("the confidence is lower because repeated probes tested the same builds again, since building takes too long; " +
			"a faulty build would look like this culprit")
	}
	var longest float64
	for _, p := range d.Trail {
		if p.Result == record.ProbeBad {
			longest = max(longest, p.StoppedAfter)
		}
	}
	if longest > 0 {
		d.note("probes that hung were stopped before their time-out, the longest after %v", time.Duration(longest)*time.Second)
	}
}

// runsOf counts the bisect's own probes with these values.
func (d *draft) runsOf(values map[string]string) (failed, passed int) {
	counts := map[record.ProbeResult]int{}
	for _, p := range d.Trail {
		if !p.Reused && maps.Equal(p.Values, values) {
			counts[p.Result]++
		}
	}
	return counts[record.ProbeBad], counts[record.ProbeGood]
}

// greenIsBaseline reports whether the good end is known both as it passed and as it fails.
func (d *draft) greenIsBaseline() bool {
	green := d.found.Green
	if green.Env == nil || d.found.Baseline == nil {
		return false
	}
	// A probe's values name the project's commit, the image and the packages too, where they are suspects.
	for name, value := range green.Values {
		if d.found.Baseline.Values[name] != value {
			return false
		}
	}
	return true
}

// explainBaseline compares the good end as it passed with the good end as it fails.
func (d *draft) explainBaseline() {
	green := d.found.Green
	now := d.found.Baseline
	if now == nil || now.Env == nil {
		return
	}
	if d.greenIsBaseline() {
		again := *now
		again.Values = green.Values
		d.Changes = record.Diff(green, again)
		if len(d.Changes) == 0 {
			d.note("nothing that is recorded has changed since the good end passed; `record:` can note more")
		} else if names := unheld(d.Changes); names != "" {
			d.note("nothing that can be held explains the failure; what else moved, and may: %s", names)
		}
		return
	}
	var facts []string
	for name, text := range now.Env.Records {
		if first, _, isLong := strings.Cut(text, "\n"); isLong {
			text = first + " …"
		}
		facts = append(facts, fmt.Sprintf("record %s: %s", name, text))
	}
	slices.Sort(facts)
	for _, fact := range []struct{ name, value string }{{"image", now.Env.Digest}, {"OS", now.Env.OS}, {"driver", now.Env.Driver}} {
		if fact.value != "" {
			facts = append(facts, fact.name+": "+fact.value)
		}
	}
	d.note("no earlier pass of the good end is known to compare with; it now has %s", strings.Join(facts, "; "))
}

// unheld names the first few of the changes that no probe could take back.
func unheld(changes []record.Change) string {
	const shown = 5
	var names []string
	for _, c := range changes {
		if c.Kind != record.ProjectChange && c.Kind != record.RecordChange {
			names = append(names, c.Name)
		}
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}
