package terminal

import (
	"io"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

var fixLooks = map[record.FixStatus]record.Status{
	record.FixProven:   record.Passed,
	record.FixFailed:   record.Failed,
	record.FixRefused:  record.Failed,
	record.FixUnproven: record.Error,
}

// Fixes prints what `fix` did.
func Fixes(w io.Writer, fixes *record.Fixes, o Options) error {
	p := newPrinter(w, o)
	written := 0
	for _, f := range fixes.Fixes {
		p.line(p.as(fixLooks[f.Status], string(f.Status)+":"), " ", p.bold(view.FixTitle(f)))
		p.facts(view.FixFacts(f))
		p.line()
		if f.Status == record.FixProven {
			written++
		}
	}
	switch {
	case len(fixes.Fixes) == 0:
		p.line("Nothing to do: no failure in the history has a finished bisect with an edit, and no hold is liftable.")
	case written == 0:
		p.line(Safe(fixes.File), " is unchanged.")
	default:
		p.line("Made ", view.Count(written, "edit"), " in ", Safe(fixes.File), ".")
	}
	return p.Flush()
}

// Holds prints a run's holds alone.
func Holds(w io.Writer, run *record.Run, o Options) error {
	p := newPrinter(w, o)
	p.holds(run)
	return p.Flush()
}

func (p *printer) holds(run *record.Run) {
	for _, line := range view.Holds(run) {
		p.line(p.bold("hold:"), " ", text.Line(line))
	}
}
