package suspect

import (
	"context"
	"os"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Env.Source covers an example's files and its own entry in the matrix file. The rest of that file reaches a cell too,
// through its values' attributes, the keys that `include` adds and the file's defaults. Such a change is the project's.

// wasRedefined reports whether the matrix file defines an end otherwise than it did at the good end's commit.
func (c *Case) wasRedefined(ctx context.Context) bool {
	good := c.Stored.Good
	sameRun := good.Run != "" && good.Run == c.Stored.Bad.Run
	if good.Env == nil || good.Env.Commit == "" || sameRun {
		return false
	}
	commit := good.Env.Commit
	if c.hasSameFile(ctx, commit) {
		return false
	}
	if c.definedOtherwise(ctx, commit, c.Ends.Good) {
		// The good end may have run with the edit before it was committed.
		return !c.ranAsDefinedNow(ctx, good)
	}
	return commit != c.Runner.Checkout(ctx).Commit && c.definedOtherwise(ctx, commit, c.Ends.Bad)
}

// hasSameFile spares most bisects the checkout of a commit.
func (c *Case) hasSameFile(ctx context.Context, commit string) bool {
	path := c.Runner.File.Abs()
	text, err := os.ReadFile(path)
	return err == nil && string(text) == c.Runner.Machine().Work.Show(ctx, commit, path)
}

// definedOtherwise reports whether a commit is known to define a cell otherwise than the present file does.
func (c *Case) definedOtherwise(ctx context.Context, commit string, cell matrix.Cell) bool {
	then, err := c.Runner.Machine().DefinitionAt(ctx, commit, cell)
	if err != nil {
		return false
	}
	now, err := c.definitionNow(ctx, cell)
	return err == nil && now != then
}

// definitionNow takes the keys that `include` adds from the present file, and not from the cell's record.
func (c *Case) definitionNow(ctx context.Context, cell matrix.Cell) (string, error) {
	cell, err := c.Runner.File.Redefine(cell)
	if err != nil {
		return "", err
	}
	return c.Runner.Machine().DefinitionAt(ctx, "", cell)
}

// ranAsDefinedNow reports whether a result's run is still stored, and recorded the definition that the cell has now.
func (c *Case) ranAsDefinedNow(ctx context.Context, ran record.Cell) bool {
	cell, err := c.Runner.File.CellOf(ran)
	if err != nil {
		return false
	}
	now, err := c.definitionNow(ctx, cell)
	if err != nil {
		return false
	}
	for run, err := range c.Runner.State.Runs() {
		if err == nil && run.ID == ran.Run {
			return run.Inputs[ran.ID].Definition == now
		}
	}
	return false
}

// HadPresentProject reports whether a matrix run's cell had the project as the bad end has it.
func (c *Case) HadPresentProject(ran record.Cell) bool {
	if ran.Env == nil || ran.Env.Source != c.Stored.Source {
		return false
	}
	return !c.redefined || ran.Run == c.Stored.Bad.Run
}
