package app

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines"
)

// PlanOptions say which cells to plan, and how to share them out.
type PlanOptions struct {
	Selection
	Shards int    // at most this many; with Out, 0 goes by the cells' past durations
	Out    string // a file to write the plan to, for RunOptions.Plan
	Disk   int64  // the bytes that a shard should fit in; 0 is no limit
	// NoPins leaves it to each shard of Out to look up image tags and to solve conda packages.
	NoPins bool
}

// Plan returns the cells, without running them. A floating value that cannot be resolved is an error beside the
// plan, unless the plan goes to Out.
func (p *Project) Plan(ctx context.Context, o PlanOptions) (*Run, error) {
	if o.Shards < 0 {
		return nil, pipelines.InputErrorf("--shards cannot be %d", o.Shards)
	}
	s, err := p.selectJobs(ctx, o.Selection, "")
	if err != nil {
		return nil, err
	}
	plan := s.run
	checkout := p.pipeline.Checkout(ctx)
	plan.Commit = checkout.Commit
	plan.Dirty = checkout.Dirty
	plan.Estimate = pipelines.Estimate(s.jobs, s.history)
	if o.Shards > 0 || o.Out != "" {
		if plan.Shards, err = pipelines.ShardWithin(s.jobs, o.Shards, o.Disk); err != nil {
			return nil, err
		}
		plan.Warnings = append(plan.Warnings, diskWarnings(plan.Shards, o.Disk)...)
	}
	if o.Out != "" && !o.NoPins {
		// A shard's --refresh cannot make up for a plan that solved with an old conda index.
		p.pipeline.PinForShards(ctx, s.jobs, s.history, pipelines.Options{Refresh: true, Events: p.config.Events})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	var unresolved error
	plan.Cells = make([]Cell, len(s.jobs))
	for i, job := range s.jobs {
		plan.Cells[i] = job.Record()
		if unresolved == nil {
			unresolved = job.Cell.Unresolved()
		}
	}
	if o.Out == "" {
		return plan, unresolved
	}
	// One source that is down must not cost the other cells their night. Its own end as errors when they run.
	plan.ID = state.NewID(time.Now())
	plan.Inputs = p.pipeline.PlannedInputs(ctx, plan)
	if err := state.WriteJSON(o.Out, plan); err != nil {
		return nil, pipelines.InputErrorf("cannot write the plan: %w", err)
	}
	return plan, nil
}

// diskWarnings says how many shards may not fit the disk, if any.
func diskWarnings(shards []record.Shard, disk int64) []string {
	var largest int64
	over := 0
	for _, s := range shards {
		largest = max(largest, s.DiskBytes)
		if disk > 0 && s.DiskBytes > disk {
			over++
		}
	}
	if over == 0 {
		return nil
	}
	const format = "%d of the shards may need more disk than %s, up to about %s; allow more shards, or use larger runners and raise --disk"
	return []string{fmt.Sprintf(format, over, humanize.Bytes(uint64(disk)), humanize.Bytes(uint64(largest)))}
}

// Why says why the plan has, or lacks, a cell that matches a rule such as "spark=4.0.1,scala=2.12.20".
func (p *Project) Why(ctx context.Context, selection Selection, rule string) ([]string, error) {
	s, err := p.selectJobs(ctx, selection, "")
	if err != nil {
		return nil, err
	}
	parsed, err := p.file.ParseRule(rule)
	if err != nil {
		return nil, pipelines.InputErrorf("--why: %w", err)
	}
	reasons := p.file.Why(s.selection, s.plan, parsed)
	if len(reasons) == 0 {
		return nil, pipelines.InputErrorf("--why: no selected example matches %s", parsed)
	}
	return reasons, nil
}
