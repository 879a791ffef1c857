package pipelines

import (
	"math"
	"slices"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Jobs turns cells into jobs.
func Jobs(cells []matrix.Cell) []Job {
	jobs := make([]Job, len(cells))
	for i, c := range cells {
		jobs[i].Cell = c
	}
	return jobs
}

// Cells returns the cells of the jobs that have no result yet.
func Cells(jobs []Job) []matrix.Cell {
	var cells []matrix.Cell
	for _, job := range jobs {
		if job.Done == nil {
			cells = append(cells, job.Cell)
		}
	}
	return cells
}

// Planned returns the jobs of a plan file, with the versions that it has.
func (p *Project) Planned(plan *record.Run) ([]Job, error) {
	jobs := make([]Job, len(plan.Cells))
	for i, r := range plan.Cells {
		cell, err := p.File.CellOf(r)
		if err != nil {
			return nil, InputErrorf("the plan does not fit %s: %w", p.File.Path, err)
		}
		jobs[i] = Job{Cell: cell, Shard: r.Shard, Pins: Pins{Env: r.Env, LastGreen: plan.LastGreen}, plan: plan}
	}
	return jobs, nil
}

// Estimate gives each job its past duration, and adds them up. It is nil if no example has run.
func Estimate(jobs []Job, h *history.History) *record.Estimate {
	var seconds, gpuSeconds float64
	unknown := 0
	if len(h.Latest()) == 0 {
		return nil
	}
	for i, job := range jobs {
		took, held, ok := h.Duration(job.Cell.ID(), job.Cell.Example.Name)
		jobs[i].Seconds = took
		if !ok {
			unknown++
		}
		seconds += took
		gpuSeconds += held
	}
	if unknown == len(jobs) {
		return nil
	}
	minutes := func(seconds float64) float64 { return math.Round(seconds/60*1000) / 1000 }
	return &record.Estimate{CPUMinutes: minutes(seconds), GPUMinutes: minutes(gpuSeconds), Unknown: unknown}
}

// HoldAtLastGreen gives each job the floating values, the image and the packages of its last green run. A
// cell that was never green takes the versions of the example's most recent cell that was. It returns how
// many jobs have a floating value that neither gives.
func HoldAtLastGreen(jobs []Job, h *history.History) (loose int) {
	others := map[string][]record.Cell{}
	for _, last := range slices.Backward(h.Latest()) {
		if green, ok := h.LastGreen(last.ID); ok && len(green.Requested) > 0 {
			others[green.Example] = append(others[green.Example], green)
		}
	}
	for i, job := range jobs {
		jobs[i].Pins.LastGreen = true
		greens := others[job.Cell.Example.Name]
		if green, ok := h.LastGreen(job.Cell.ID()); ok {
			greens = []record.Cell{green}
			jobs[i].Pins.Env = green.Env
		}
		for _, green := range greens {
			jobs[i].Cell = jobs[i].Cell.Pin(green)
		}
		if slices.ContainsFunc(jobs[i].Cell.Values, func(b matrix.Binding) bool {
			return b.Value.Float != matrix.Fixed && job.Cell.Value(b.Axis.Name) == b.Value
		}) {
			loose++
		}
	}
	return loose
}
