package cell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// An exported build is two files named by the cell's ID: a tar file of its tree, and a result file with
// its exact versions. The result comes last, so a build that has one is whole.

func (t *Trial) exportTree(fetch engine.Fetch) error {
	dir, err := fetch("**")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.machine.Export, 0o777); err != nil {
		return err
	}
	return tree.Pack(dir, filepath.Join(t.machine.Export, t.result.ID+".tar"), func(name string, content io.Reader) error {
		found, err := t.machine.Secrets.In(content)
		if found {
			return permanentf("the build is not exported, because its file %s holds a secret", name)
		}
		return err
	})
}

// ExportResult writes the result that completes an exported build.
func (m *Machine) ExportResult(run *record.Run, cell record.Cell) error {
	return state.WriteJSON(filepath.Join(m.Export, cell.ID+".json"), record.Run{
		Format:    record.Format,
		ID:        run.ID,
		Started:   run.Started,
		Finished:  time.Now().UTC(),
		Commit:    run.Commit,
		BuildOnly: true,
		Cells:     []record.Cell{cell},
	})
}

// ReadExport returns the result of a cell's exported build.
func ReadExport(dir, id string) (record.Cell, error) {
	run, err := record.Read(filepath.Join(dir, id+".json"))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return record.Cell{}, permanentf("%s has no build of this cell; make one with run --build-only --export", dir)
	case err != nil:
		return record.Cell{}, permanent{err}
	case len(run.Cells) != 1 || run.Cells[0].ID != id:
		return record.Cell{}, permanentf("%s.json is not this cell's export", id)
	}
	return run.Cells[0], nil
}

func (t *Trial) importBuild(ctx context.Context) (*tree.Set, error) {
	built, err := ReadExport(t.machine.Import, t.result.ID)
	switch {
	case err != nil:
		return nil, err
	case built.Env == nil || built.Env.Engine == "":
		return nil, permanentf("the export does not say what it was built on")
	}
	sameCommit := built.Env.Commit != "" && built.Env.Commit == t.env.Commit && !t.machine.Work.Head(ctx).Dirty
	if built.Env.Source != t.env.Source && !sameCommit {
		return nil, permanentf("the exported build is of other files than these; build and test the same commit")
	}
	dir := filepath.Join(t.machine.Session.Dir, engine.Nonce())
	archive := filepath.Join(t.machine.Import, t.result.ID+".tar")
	if err := errors.Join(os.Mkdir(dir, 0o777), tree.Unpack(archive, dir)); err != nil {
		return nil, fmt.Errorf("cannot unpack the exported build: %w", err)
	}
	t.imported = dir
	return &tree.Set{Root: dir}, nil
}
