package terminal

import (
	"fmt"
	"io"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// Bisect prints how a bisect ended, with each probe on a line of versions.
func Bisect(w io.Writer, b *record.Bisect, o Options) error {
	p := newPrinter(w, o)
	p.bisect(view.NewAnswer(b), "")
	if b.Failure != nil {
		p.fact("failure", string(b.Failure.Kind)+": "+b.Failure.Cause)
	}
	if b.Failure != nil && b.Failure.InTest {
		p.fact("test", b.Failure.Test)
	}
	p.fact("cells", some(b.Cells)...)
	return p.Flush()
}

func (p *printer) bisect(a view.Answer, indent string) {
	p.line(indent, p.bold(a.Headline()), "  ", p.dim("("+view.Effort(a.Bisect)+")"))
	for _, l := range view.Lines(a.Bisect) {
		row := "  " + pad(p.dim(l.Name), factWidth)
		empty := true
		for _, s := range l.Stops {
			stop := p.as(s.Status(), s.String())
			if !empty && width(row)+width(stop)+5 > p.width {
				p.line(row, p.dim(" ─"))
				row = "  " + pad("", factWidth)
				empty = true
			}
			if !empty {
				row += p.dim(" ─ ")
			}
			row += stop
			empty = false
		}
		p.line(row)
	}
	p.facts(a.Facts())
}

// Failure prints what triage found in one log.
func Failure(w io.Writer, f record.Failure, o Options) error {
	p := newPrinter(w, o)
	status := record.Failed
	note := ""
	if f.Infra {
		status = record.Error
		note = "a fault of the infrastructure, not of the code"
	}
	p.line(p.as(status, view.Mark(status)), " ", p.bold(string(f.Kind)), "  ", p.dim(note))
	p.quote(f)
	if f.Line > 0 {
		p.fact("line", fmt.Sprint(f.Line))
	}
	p.facts(view.FailureFacts(f))
	if f.Crash != nil {
		p.fact("libraries", some(f.Crash.Libraries)...)
	}
	p.fact("signature", f.Signature)
	return p.Flush()
}

// Failures prints each cause among the failures that triage found in one log.
func Failures(w io.Writer, failures []record.Failure, o Options) error {
	causes := record.ByCause([]record.Cell{{Status: record.Failed, Failures: failures}})
	for i, cause := range view.First(causes, maxCauses) {
		if err := Failure(w, *cause[0].Failure, o); err != nil {
			return err
		}
		p := newPrinter(w, o)
		var others []string
		for _, f := range cause[0].Failures[1:] {
			others = append(others, f.Test)
		}
		p.fact("also in", some(others)...)
		if i+1 < len(causes) {
			p.line()
		}
		if i+1 == maxCauses && len(causes) > maxCauses {
			p.line(view.Count(len(causes)-maxCauses, "more cause"), ": see --json")
		}
		if err := p.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Findings prints what an inspection found.
func Findings(w io.Writer, findings []record.Finding, o Options) error {
	p := newPrinter(w, o)
	for _, f := range findings {
		p.line(p.as(record.Failed, "✗"), " ", p.bold(f.Kind))
		for _, line := range text.Lines(f.Message) {
			p.line("  ", line)
		}
		p.fact("in", some(f.Paths)...)
		p.line()
	}
	if len(findings) == 0 {
		p.line(p.as(record.Passed, "✓"), " No version skew found.")
	} else {
		p.line(view.Count(len(findings), "finding"), ".")
	}
	return p.Flush()
}
