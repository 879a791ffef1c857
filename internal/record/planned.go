package record

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// idTime is how the ID of a plan or a run begins.
const idTime = "20060102-150405.000"

// holdToPlan returns the results as they count for a plan, and warns of what does not. A result from before the plan is
// left out. A cell that ran on other inputs than the plan's becomes an error, which any true verdict outweighs.
func (r *Run) holdToPlan(plan *Run, results []*Run) (kept []*Run) {
	planned := make(map[string]map[string]string, len(plan.Cells))
	for _, c := range plan.Cells {
		planned[c.ID] = c.Values
	}
	for _, result := range results {
		if result.predates(plan) {
			r.warnOnce(fmt.Sprintf("a result was left out: run %s is older than the plan", result.ID))
			continue
		}
		checked := *result
		checked.Cells = slices.Clone(result.Cells)
		for i, c := range checked.Cells {
			// Merge refuses other versions outright.
			if !c.saysAnything() || !maps.Equal(c.Values, planned[c.ID]) {
				continue
			}
			if mismatch := result.mismatch(plan, c); mismatch != "" {
				checked.Cells[i] = c.voided(fmt.Sprintf("its result is of %s than the plan's", mismatch))
				checked.Bisects = nil
				checked.LastGreen = plan.LastGreen
				r.warnOnce(fmt.Sprintf("results of %s were left out: in run %s, they are of %s than the plan's", c.Example, result.ID, mismatch))
			}
		}
		kept = append(kept, &checked)
	}
	return kept
}

// predates reports whether a run began before the plan was made. Its images and packages may have moved since, even if
// its inputs are the same. A run that names the plan is later, whatever its machine's clock says.
func (r *Run) predates(plan *Run) bool {
	if r.Plan != "" || len(plan.ID) < len(idTime) {
		return false
	}
	made, err := time.Parse(idTime, plan.ID[:len(idTime)])
	return err == nil && r.Started.Before(made)
}

// mismatch says how a cell of the run differs from the plan's, as Inputs.Mismatch does.
func (r *Run) mismatch(plan *Run, c Cell) string {
	// A strict profile would not have ended so.
	lenient := c.Status == Skipped || c.Status == Built || c.Status == Flaky
	if lenient && r.Plan == "" && r.Profile != plan.Profile {
		return "another profile"
	}
	want, planned := plan.Inputs[c.ID]
	had, recorded := r.Inputs[c.ID]
	if !planned || !recorded {
		return r.checkoutMismatch(plan)
	}
	if mismatch := had.Mismatch(want, c.Status); mismatch != "" {
		return mismatch
	}
	// A report has no matrix file whose rules it could apply again.
	if c.Status == Allowed && had.Allow != want.Allow {
		return "other allow-failure rules"
	}
	return ""
}

// checkoutMismatch is for where the inputs were not recorded, as by the first release.
func (r *Run) checkoutMismatch(plan *Run) string {
	bothInGit := r.Commit != "" && plan.Commit != ""
	// Only a plan that records inputs says whether it had uncommitted changes.
	plannedClean := plan.Inputs != nil && !plan.Dirty
	switch {
	case bothInGit && r.Commit != plan.Commit:
		return "another commit"
	case r.Dirty && plannedClean:
		return "other files"
	case r.LastGreen != plan.LastGreen:
		return "another --versions"
	}
	return ""
}

// saysAnything reports whether the cell has a result that could be taken for the plan's.
func (c Cell) saysAnything() bool {
	unreached := c.Status == Skipped && c.Reason == Unreached
	return c.Status != "" && c.Status != Error && !unreached
}

// voided returns the cell as an error, without what it had found.
func (c Cell) voided(reason string) Cell {
	return Cell{
		ID:        c.ID,
		Example:   c.Example,
		Values:    c.Values,
		Requested: c.Requested,
		Commits:   c.Commits,
		RunsOn:    c.RunsOn,
		GPU:       c.GPU,
		Shard:     c.Shard,
		Status:    Error,
		Reason:    reason,
	}
}
