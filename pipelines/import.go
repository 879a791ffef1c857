package pipelines

import (
	"context"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// Imported holds each job to the versions that its exported build has. A cell that ended before its build was done, or
// has no test, keeps the result that it had there, if Run finds that it is of the same inputs.
func Imported(jobs []Job, dir string) {
	for i, job := range jobs {
		export, err := cell.ReadExport(dir, job.Cell.ID())
		if err != nil {
			continue // the cell reports it
		}
		built := export.Cells[0]
		// The first release recorded neither the inputs nor which versions it was asked for.
		if job.takesVersionsOf(export) || (export.Inputs == nil && job.plan == nil) {
			jobs[i].Cell = job.Cell.Pin(built)
		}
		// What kept the exporter from running the cell may not hold here.
		if cell.Refused(built) || skippedInSetup(jobs[i].Cell, built) {
			continue
		}
		// What --set asks for stays, so that a build of other packages is refused.
		env := *built.Env
		if asked := job.Pins.Env; asked != nil && asked.Held != nil {
			env.Held = asked.Held
		}
		jobs[i].Pins.Env = &env
		if built.Status != record.Built {
			jobs[i].Done = &built
		}
	}
}

// skippedInSetup reports whether a cell that has no build was skipped. Its setup steps run here anyway, and may not exit 125.
func skippedInSetup(c matrix.Cell, result record.Cell) bool {
	spec, err := c.Spec()
	return err == nil && spec.Build.Script == "" && result.Status == record.Skipped
}

// checkImported judges the results that Imported took over as this run would. One of other inputs becomes an error.
func (r *Runner) checkImported(ctx context.Context, jobs []Job) {
	for i, job := range jobs {
		if job.Done == nil || job.Done.Resumed {
			continue
		}
		result := allow(job.Cell, *job.Done)
		if _, err := r.machine.ImportResult(ctx, job.Cell, cell.Pins(job.Pins)); err != nil {
			result = job.Cell.Record()
			r.machine.Abandon(&result, err)
		}
		r.machine.ImportEvidence(ctx, &result)
		result.Shard = job.Shard
		jobs[i].Done = &result
	}
}
