package github

import (
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/internal/view"
)

// maxExplained is how many cells a marker remembers a culprit for. Of more it remembers none.
const maxExplained = 100

// settled returns the cause's bisects that have come to blame something.
func settled(c view.Cause) []view.Answer {
	return slices.DeleteFunc(slices.Clone(c.Bisects), func(a view.Answer) bool {
		return a.Outcome != record.Found && (a.Unfinished || len(a.Culprits) == 0)
	})
}

// culprit says what the cause's finished bisects blame, or "". It has no number of cells, so that it is news only
// when the blame changes.
func culprit(c view.Cause) string {
	var all []string
	for _, a := range settled(c) {
		said := view.Headline(a.Bisect)
		for _, culprit := range a.Culprits {
			if commit := view.Short(culprit.Commit); !strings.Contains(said, commit) {
				said += fmt.Sprintf(" (commit %s)", commit)
			}
		}
		if !slices.Contains(all, said) {
			all = append(all, said)
		}
	}
	if len(all) > 0 && len(explained(c)) < len(c.Cells) {
		return "In some cells, " + strings.Join(all, "; ")
	}
	return strings.Join(all, "; ")
}

// explained returns the hashes of the IDs of the cells that a finished bisect explains.
func explained(c view.Cause) []string {
	var hashes []string
	for _, a := range settled(c) {
		for _, cell := range a.About {
			hashes = append(hashes, shortHash(cell.ID))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(hashes)))
}

// noteCulprit brings what the issue says of a culprit into line with a run, and returns the bisects to describe.
// The marker has the run's cells already.
func (b *body) noteCulprit(c view.Cause) []view.Answer {
	switch named := culprit(c); {
	case named != "":
		b.marker.Culprit = shortHash(named)
		b.Explained = explained(c)
		if len(b.Explained) > maxExplained {
			b.Explained = nil
		}
	case b.marker.Culprit == "":
	case b.culpritHolds(c):
		// A search that settles nothing does not unsay one that did.
		return nil
	default:
		b.marker.Culprit = ""
		b.Explained = nil
		b.Issue.Culprit = ""
		b.Upstream = ""
	}
	if len(c.Bisects) > 0 {
		b.Tries = fruitlessTries(c)
	}
	return c.Bisects
}

// fruitlessTries counts the tries of the bisects that are to be tried again. Each moves the time of the next.
func fruitlessTries(c view.Cause) (tries int) {
	for _, a := range c.Bisects {
		if a.RetryIn > 0 {
			tries += a.Retries + 1
		}
	}
	return tries
}

// culpritHolds reports whether the culprit that an earlier run named is still about one of the issue's cells.
func (b *body) culpritHolds(c view.Cause) bool {
	if slices.ContainsFunc(c.Bisects, func(a view.Answer) bool { return a.Withdrawn != nil }) {
		return false
	}
	isAffected := func(hash string) bool { return slices.Contains(b.marker.Cells, hash) }
	return len(b.Explained) == 0 || slices.ContainsFunc(b.Explained, isAffected)
}

// hasSameAnswer reports whether two bodies say the same of the bisects, as far as is worth an edit.
func (b *body) hasSameAnswer(old body) bool {
	bothOrNeither := (b.Issue.Culprit == "") == (old.Issue.Culprit == "")
	sameCells := len(old.Explained) == 0 || slices.Equal(b.Explained, old.Explained)
	return bothOrNeither && sameCells && b.Tries == old.Tries
}
