package terminal

import (
	"fmt"
	"io"
	"slices"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// Reproduction says how a cell that ran again compares with its record.
func Reproduction(w io.Writer, recorded, now record.Cell) error {
	return Reproduced(w, recorded, &record.Run{Cells: []record.Cell{now}, Differences: record.Diff(recorded, now)})
}

// Reproduced is Reproduction for the run that Repro returned, which also knows what a lock could not list.
func Reproduced(w io.Writer, recorded record.Cell, run *record.Run) error {
	p := newPrinter(w, Options{})
	now := run.Cells[0]
	results := now.Results()
	failures := recorded.AllFailures()
	missing := slices.DeleteFunc(slices.Clone(failures), func(f record.Failure) bool {
		return results.Find(&f) >= 0 || !now.Status.Fails() && now.HasCause(f.Signature)
	})
	switch {
	case recorded.Status == "":
	case len(failures) == 1 && len(missing) == 0:
		p.line("The recorded failure is reproduced.")
	case len(missing) < len(failures):
		p.line(fmt.Sprintf("%d of the %d recorded failures are reproduced.", len(failures)-len(missing), len(failures)))
		p.fact("not seen", view.FailureLines(missing, 0, maxListed)...)
	case recorded.Failure != nil && now.Failure != nil:
		p.line("This is not the recorded failure, which was: ", text.Line(recorded.Failure.Cause))
	case recorded.Status != now.Status:
		p.line("The record says ", p.status(recorded.Status), ".")
	}
	if run.Reproduces != "" {
		p.line("The record is that of run ", text.Line(run.Reproduces), ".")
	}
	switch {
	case len(run.Differences) > 0:
		p.line(p.bold("What differs from the record"))
	case recorded.Env != nil && now.Env != nil:
		p.line("Nothing that was recorded differs.")
	}
	for _, change := range run.Differences {
		p.line("  ", text.Line(view.Change(change)))
	}
	for _, unknown := range run.Uncompared {
		p.line("Not compared: ", text.Line(unknown), ".")
	}
	return p.Flush()
}
