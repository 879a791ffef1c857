package pipelines

import (
	"context"
	"io"
	"os"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/triage"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/engine"
)

// Pins hold a cell to what an earlier run had: the Project's files at a commit, and the image and packages
// of an Env.
type Pins cell.Pins

// Trial is one cell on its way through the stages. It is not safe for concurrent use.
type Trial struct{ cell.Trial }

// Prepare returns a trial of the cell, and does no work yet. Its log and artifacts go below folder, which
// is relative to the state folder. Close must follow.
func (r *Runner) Prepare(c matrix.Cell, pins Pins, folder string) *Trial {
	return &Trial{*r.machine.Prepare(c, cell.Pins(pins), folder)}
}

// Shell builds the cell, and opens a shell where its test would start. If the build fails, the shell opens
// where that started, and the result says why.
func (t *Trial) Shell(ctx context.Context, in *os.File, out, errs io.Writer, opening func(record.Cell)) record.Cell {
	return t.Trial.Shell(ctx, &engine.Terminal{In: in, Out: out, Err: errs}, opening)
}

// TriageRules returns the rules that a matrix file adds.
func TriageRules(f *matrix.File) []triage.Rule { return cell.TriageRules(f) }
