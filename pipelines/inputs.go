package pipelines

import (
	"context"
	"fmt"
	"slices"

	"faultline/internal/memo"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/inputs"
)

// inputReader returns a reader of the work tree as it is now. Faultline writes to the folders, and to the state folder.
func (p *Project) inputReader(folders ...string) *inputs.Reader {
	return &inputs.Reader{
		File:      p.File,
		Work:      p.workTree(),
		Own:       append(folders, string(p.State)),
		Inherited: host.Environ(p.Environ, p.File.Secrets()),
		Secrets:   secretsOf(p.File, p.Environ),
	}
}

// PlannedInputs returns the inputs of a plan's cells, for its Inputs. It leaves out a cell whose files cannot be read,
// since the machine that plans need not have them.
func (p *Project) PlannedInputs(ctx context.Context, plan *record.Run) map[string]record.Inputs {
	// The cells are rebuilt as the shards will rebuild them.
	jobs, _ := p.Planned(plan)
	reader := p.inputReader()
	var listed memo.Map[string, *inputs.Files]
	all := make(map[string]record.Inputs, len(jobs))
	for _, job := range jobs {
		spec, err := job.Cell.Spec()
		if err != nil || job.Cell.Unresolved() != nil {
			continue
		}
		files, err := listed.Do(inputs.FilesKey(spec), func() (*inputs.Files, error) { return reader.List(ctx, spec, inputs.InPlace) })
		if err != nil {
			continue
		}
		if in, err := reader.Cell(ctx, job.Cell, spec, files, inputs.Mode{LastGreen: plan.LastGreen}); err == nil {
			in.LastGreen = in.LastGreen || cell.Pins(job.Pins).HoldsGreenPackages()
			all[job.Cell.ID()] = in
		}
	}
	return all
}

// recordInputs gives a run its cells' inputs. It warns at once of any that are not their plan's, since a report will not
// count those results.
func (r *Runner) recordInputs(ctx context.Context, run *record.Run, jobs []Job) {
	run.Inputs = make(map[string]record.Inputs, len(jobs))
	unreadable := map[string]bool{}
	for _, job := range jobs {
		spec, err := job.Cell.Spec()
		if err != nil || job.Cell.Unresolved() != nil || unreadable[inputs.FilesKey(spec)] {
			continue // the cell reports it
		}
		in, err := r.machine.InputsOf(ctx, job.Cell, cell.Pins(job.Pins))
		if err != nil {
			unreadable[inputs.FilesKey(spec)] = true
			continue
		}
		run.Inputs[job.Cell.ID()] = in
		if warning := job.planWarning(in); warning != "" && !slices.Contains(run.Warnings, warning) {
			run.Warnings = append(run.Warnings, warning)
			r.machine.Note("%s", warning)
		}
	}
}

// planWarning says how the job's inputs differ from those that its plan has for it, or "".
func (j Job) planWarning(in record.Inputs) string {
	if j.plan == nil {
		return ""
	}
	want, planned := j.plan.Inputs[j.Cell.ID()]
	mismatch := in.Mismatch(want, record.Passed)
	if !planned || mismatch == "" {
		return ""
	}
	const format = "%s has %s here than in the plan, so report --plan will not count its results; " +
		"plan and run the same commit, with the same uncommitted and untracked files"
	return fmt.Sprintf(format, j.Cell.Example.Name, mismatch)
}
