package bisect

import (
	"maps"
	"slices"

	"faultline/internal/record"
	"faultline/internal/search"
	"faultline/internal/state"
)

// greenEnd returns the good end as it passed in a run, if one is known.
func greenEnd(stored *state.Bisect, past Past) record.Cell {
	if stored.Good.Status != "" {
		return stored.Good
	}
	green, _ := past.History.LastGreen(stored.Good.ID) // the user named it
	return green
}

// paidFor returns what matrix runs have already shown of a bisect's failure, and where the bad end's run had it.
func paidFor(stored *state.Bisect, past Past) (paid search.Paid, failedAt []record.Place) {
	green := greenEnd(stored, past)
	isGoodEnd := maps.Equal(green.Values, stored.Good.Values) && green.Env != nil && stored.GoodHolds == nil
	// A good end that the user names is run on today's files, and may be at another commit.
	named := stored.Good.Status == ""
	if isGoodEnd && (!named || stored.Good.Env == nil && green.Env.Source == stored.Source) {
		paid.GreenNights = past.History.PassesBefore(&green, stored.Bad.Failure)
	}
	sought := stored.Bad.Failure
	if sought == nil {
		return paid, nil
	}

	paid.NonePassed = true
	failedAt = []record.Place{stored.Bad.Place()}
	seen := map[string]bool{stored.Bad.ID: true}
	for _, c := range past.cells() {
		if seen[c.ID] || c.Run != stored.Bad.Run || !hasChanges(&c, stored) {
			continue
		}
		seen[c.ID] = true
		standsAsCause := func(f record.Failure) bool { return f.CauseID() == sought.CauseID() && c.StatusOf(&f).Fails() }
		switch {
		case slices.ContainsFunc(c.AllFailures(), standsAsCause):
			paid.FailingCells++
			failedAt = append(failedAt, c.Place())
		case c.Example == stored.Bad.Example && c.Results().Passed(sought):
			paid.NonePassed = false
		}
	}
	return paid, failedAt
}

// hasChanges reports whether a cell has the bad end's value on each axis on which the ends differ.
func hasChanges(c *record.Cell, stored *state.Bisect) bool {
	for name, value := range stored.Bad.Values {
		if stored.Good.Values[name] != value && c.Values[name] != value {
			return false
		}
	}
	return true
}
