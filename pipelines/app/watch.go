package app

import (
	"context"
	"slices"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/bisect"
)

// holdsOf lists the holds of some examples, with what is known of them.
func (p *Project) holdsOf(examples []*matrix.Example) []record.HeldVersion {
	var holds []record.HeldVersion
	for _, example := range examples {
		for _, h := range example.Holds {
			holds = append(holds, h.Record(example.Name))
		}
	}
	return p.dir.Watched(holds)
}

// watch tries whether the holds that some of a run's cells have are still needed, and says which allow-failure rules are not.
func (p *Project) watch(ctx context.Context, b *bisect.Bisector, run *Run, cells []Cell, past bisect.Past) {
	if err := b.Watch(ctx, cells, past); err != nil {
		run.Warnings = append(run.Warnings, "what is known of the holds was not stored: "+err.Error())
	}
	run.Holds = p.dir.Watched(run.Holds)
	for _, warning := range p.file.UnusedAllowances(cells, past.History.Latest(), time.Now()) {
		if !slices.Contains(run.Warnings, warning) {
			run.Warnings = append(run.Warnings, warning)
			p.emit(Event{Kind: record.EventWarning, Text: warning})
		}
	}
}
