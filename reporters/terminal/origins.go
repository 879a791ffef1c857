package terminal

import (
	"cmp"
	"io"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

// Origins prints which commits the inspected files say they are from.
func Origins(w io.Writer, origins []record.Origin, o Options) error {
	p := newPrinter(w, o)
	for i, origin := range origins {
		if i == 0 || origin.Path != origins[i-1].Path {
			p.line(p.bold(origin.Path))
		}
		verb := "from"
		if origin.Pinned {
			verb = "pins"
		}
		source := cmp.Or(origin.Repository, origin.Name, "an unnamed repository")
		p.line("  ", verb, " ", text.Line(source+" at "+view.Short(origin.Revision)), "  ", p.dim("("+origin.File+")"))
	}
	if len(origins) > 0 {
		p.line()
	}
	return p.Flush()
}
