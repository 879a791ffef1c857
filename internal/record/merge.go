package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Merge joins the results of shards into one run. A planned cell that no result has a status for is an error, so a
// shard that died is never green. With no plan, which cells are missing is not known, and a missing shard stands
// as one cell. Where results overlap, as when a job was run again, the latest verdict holds. A result of other inputs
// than the plan's is none.
func Merge(plan *Run, results []*Run) (*Run, error) {
	if plan == nil && len(results) == 0 {
		return nil, errors.New("there is no result to merge")
	}
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	var merged Run
	if plan != nil {
		merged = *plan
		merged.Plan = plan.ID
		merged.Cells = slices.Clone(plan.Cells)
		merged.Warnings = slices.Clone(plan.Warnings)
	} else {
		merged = *results[0]
		merged.Cells = nil
		merged.Warnings = nil
	}
	merged.Shard = ""
	merged.Engine = ""
	merged.EngineReason = ""
	merged.Bisects = nil
	merged.Parts = nil
	merged.Inputs = map[string]Inputs{}
	owners := merged.Owners
	merged.Owners = map[string][]string{}
	maps.Copy(merged.Owners, owners)
	merged.Bisecting = false
	merged.Interrupted = false // what an interruption left undone shows in the cells
	index := make(map[string]int, len(merged.Cells))
	for i := range merged.Cells {
		index[merged.Cells[i].ID] = i
	}
	for _, r := range results {
		if r.Plan != merged.Plan && (plan == nil || r.Plan != "") {
			return nil, fmt.Errorf("run %s is a part of the plan %q, not of %q", r.ID, r.Plan, merged.Plan)
		}
	}
	if plan != nil {
		results = merged.holdToPlan(plan, results)
	}
	for _, r := range results {
		if err := merged.takeCells(r, index, plan != nil); err != nil {
			return nil, err
		}
		merged.takeFacts(r)
	}
	if plan == nil {
		if err := merged.addMissingShards(results); err != nil {
			return nil, err
		}
	}
	for i := range merged.Cells {
		if c := &merged.Cells[i]; c.Status == "" {
			c.Status = Error
			c.Env = nil
			c.Reason = "no result has this cell"
			if c.Shard > 0 {
				c.Reason = fmt.Sprintf("shard %d left no result for it: the job died, was cancelled or never started", c.Shard)
			}
		}
	}
	if len(results) > 0 {
		merged.Started = results[0].Started
	}
	if merged.Finished.Before(merged.Started) {
		merged.Finished = merged.Started
	}
	// The same parts give the same ID, so that merging twice counts once. It sorts after them.
	sum := sha256.Sum256([]byte(strings.Join(append([]string{merged.Plan}, merged.Parts...), " ")))
	merged.ID = merged.Finished.UTC().Format(idTime) + "-" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:4])
	return &merged, nil
}

func (r *Run) takeCells(part *Run, index map[string]int, planned bool) error {
	for _, c := range part.Cells {
		i, known := index[c.ID]
		if planned && (!known || !maps.Equal(c.Values, r.Cells[i].Values)) {
			return fmt.Errorf("run %s has the cell %s, which the plan lacks or gives other versions", part.ID, c.ID)
		}
		if !known {
			i = len(r.Cells)
			index[c.ID] = len(r.Cells)
			r.Cells = append(r.Cells, Cell{})
		}
		if part.Interrupted && c.Status == Skipped && c.Reason == Unreached {
			c.Status = ""
			c.Reason = ""
		}
		if old := r.Cells[i]; c.Status.weight() >= old.Status.weight() {
			c.Run = cmp.Or(c.Run, part.ID)
			c.Shard = cmp.Or(old.Shard, c.Shard)
			r.Cells[i] = c
			delete(r.Inputs, c.ID)
			if in, recorded := part.Inputs[c.ID]; recorded {
				r.Inputs[c.ID] = in
			}
		}
	}
	return nil
}

// weight ranks statuses by how much they say of a cell.
func (s Status) weight() int {
	switch s {
	case "":
		return 0
	case Error, Skipped, Built:
		return 1
	}
	return 2
}

func (r *Run) takeFacts(part *Run) {
	if slices.Contains(r.Parts, part.ID) && part.ID != "" {
		return
	}
	r.Parts = append(r.Parts, part.ID)
	r.Strict = r.Strict || part.Strict
	r.Dirty = r.Dirty || part.Dirty
	r.BuildOnly = r.BuildOnly || part.BuildOnly
	r.LastGreen = r.LastGreen || part.LastGreen
	r.Repro = r.Repro || part.Repro
	r.Bisects = append(r.Bisects, part.Bisects...)
	for _, h := range part.Holds {
		if !slices.ContainsFunc(r.Holds, func(have HeldVersion) bool { return have.Key() == h.Key() }) {
			r.Holds = append(slices.Clip(r.Holds), h)
		}
	}
	maps.Copy(r.Owners, part.Owners)
	if part.Engine != "" && !slices.Contains(strings.Split(r.Engine, ", "), part.Engine) {
		r.Engine = strings.TrimPrefix(r.Engine+", "+part.Engine, ", ")
	}
	if part.Finished.After(r.Finished) {
		r.Finished = part.Finished
	}
	warnings := part.Warnings
	if part.Commit != r.Commit && part.Commit != "" && r.Commit != "" {
		warnings = append(slices.Clip(warnings), fmt.Sprintf("some cells ran on commit %s, not %s", part.Commit, r.Commit))
	}
	for _, w := range warnings {
		r.warnOnce(w)
	}
}

func (r *Run) warnOnce(warning string) {
	if !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

func (r *Run) addMissingShards(results []*Run) error {
	const maxShards = 1 << 16
	total := 0
	seen := map[int]bool{}
	for _, part := range results {
		if part.Shard == "" {
			continue
		}
		var i, n int
		if _, err := fmt.Sscanf(part.Shard, "%d/%d", &i, &n); err != nil || i < 1 || i > n || n > maxShards {
			return fmt.Errorf("run %s has the shard %q, which is not of the form 2/5", part.ID, part.Shard)
		}
		if total != 0 && n != total {
			return fmt.Errorf("run %s is one of %d shards, but another is one of %d", part.ID, n, total)
		}
		total = n
		seen[i] = true
	}
	for i := 1; i <= total; i++ {
		if !seen[i] {
			r.Cells = append(r.Cells, Cell{
				ID: fmt.Sprintf("shard-%d-of-%d", i, total), Example: "missing shards", Values: map[string]string{"shard": fmt.Sprint(i)},
				Shard: i, Status: Error, Reason: "the shard left no result; --plan would name its cells",
			})
		}
	}
	return nil
}
