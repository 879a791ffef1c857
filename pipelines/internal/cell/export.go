package cell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/redact"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// An exported build is two files named by the cell's ID: a tar file of its tree, and a result file with
// its exact versions. The result comes last, so a build that has one is whole. A cell that ended on the exporter also
// has a folder with its log and artifacts.

func (t *Trial) exportTree(fetch engine.Fetch) error {
	dir, err := fetch("**")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.machine.Export, 0o777); err != nil {
		return err
	}
	// If this run is killed, an earlier export's result must not vouch for the new files.
	if err := os.RemoveAll(filepath.Join(t.machine.Export, t.result.ID+".json")); err != nil {
		return err
	}
	return tree.Pack(dir, filepath.Join(t.machine.Export, t.result.ID+".tar"), func(name string, content io.Reader) error {
		found, err := t.machine.Secrets.In(content)
		if found {
			return permanentf("the build is not exported, because its file %s holds a secret", name)
		}
		if errors.Is(err, redact.ErrUnchecked) {
			return permanentf("the build is not exported, because of its file %s: %v", name, err)
		}
		return err
	})
}

// ExportResult writes the result that completes an exported build.
func (m *Machine) ExportResult(ctx context.Context, run *record.Run, cell record.Cell) error {
	folder := evidenceFolder(m.Export, cell)
	if err := state.Remove(folder); err != nil {
		return err
	}
	if cell.Status != record.Built {
		_ = copyEvidence(ctx, cell, m.State.Path(), folder) // the importer does without
	}
	export := record.Run{
		Format:    record.Format,
		ID:        run.ID,
		Started:   run.Started,
		Finished:  time.Now().UTC(),
		Profile:   run.Profile,
		Commit:    run.Commit,
		Dirty:     run.Dirty,
		BuildOnly: true,
		LastGreen: run.LastGreen,
		Cells:     []record.Cell{cell},
	}
	if in, known := run.Inputs[cell.ID]; known {
		export.Inputs = map[string]record.Inputs{cell.ID: in}
	}
	return state.WriteJSON(filepath.Join(m.Export, cell.ID+".json"), export)
}

func evidenceFolder(dir string, c record.Cell) string { return filepath.Join(dir, c.ID+".files") }

// copyEvidence copies a result's log and artifacts, which keep their paths in a state folder.
func copyEvidence(ctx context.Context, c record.Cell, from, to string) error {
	files := tree.Set{Root: from, Paths: append([]string{c.Log}, c.Artifacts...)}
	for _, name := range files.Paths {
		if !strings.HasPrefix(filepath.Clean(name), "runs/") {
			return fmt.Errorf("%q is no file of a run", name)
		}
	}
	return files.CopyTo(ctx, to)
}

// ImportEvidence brings the log and the artifacts of an exported result here, or else takes them out of it.
func (m *Machine) ImportEvidence(ctx context.Context, result *record.Cell) {
	if copyEvidence(ctx, *result, evidenceFolder(m.Import, *result), m.State.Path()) != nil {
		result.Log = ""
		result.Artifacts = nil
	}
}

// ReadExport returns the result of a cell's exported build, as a run of that one cell.
func ReadExport(dir, id string) (*record.Run, error) {
	run, err := record.Read(filepath.Join(dir, id+".json"))
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, permanentf("%s has no build of this cell; make one with run --build-only --export", dir)
	case err != nil:
		return nil, permanent{err}
	case len(run.Cells) != 1 || run.Cells[0].ID != id:
		return nil, permanentf("%s.json is not this cell's export", id)
	}
	return run, nil
}

// Refused reports whether a result says only that its machine could not run the cell.
func Refused(result record.Cell) bool { return result.Env == nil }

// ImportResult returns a cell's exported result, or an error if that is of other inputs than the cell has here.
func (m *Machine) ImportResult(ctx context.Context, c matrix.Cell, pins Pins) (record.Cell, error) {
	export, err := ReadExport(m.Import, c.ID())
	if err != nil {
		return record.Cell{}, err
	}
	result := export.Cells[0]
	if Refused(result) {
		return result, nil
	}
	mismatch, err := m.Mismatch(ctx, c, pins, Earlier{Run: export, Result: result})
	if err != nil || mismatch == "" {
		return result, err
	}
	advice := "build and test the same commit, with the same uncommitted and untracked files"
	if export.LastGreen != pins.LastGreen {
		advice = "give --export and --import the same --versions"
	} else if export.Inputs[c.ID()].AnyOS && !m.AnyOS {
		advice = "give --export and --import the same --any-os"
	}
	return result, permanentf("the exported build is of %s; %s", mismatch, advice)
}

// importBuild unpacks the cell's exported build. It returns nil if there is none, and the cell needs none.
func (t *Trial) importBuild(ctx context.Context) (*tree.Set, error) {
	built, err := t.machine.ImportResult(ctx, t.cell, t.pins)
	switch {
	case err != nil:
		return nil, err
	case built.Status != record.Built && t.spec.Build.Script == "":
		return nil, nil
	case built.Status != record.Built:
		return nil, permanentf("the cell can run here, but the export has no build of it: %s", built.Reason)
	}
	dir := filepath.Join(t.machine.Session.Dir, engine.Nonce())
	archive := filepath.Join(t.machine.Import, t.result.ID+".tar")
	if err := errors.Join(os.Mkdir(dir, 0o777), tree.Unpack(archive, dir)); err != nil {
		return nil, fmt.Errorf("cannot unpack the exported build: %w", err)
	}
	t.imported = dir
	t.noteExported(built.Env)
	return &tree.Set{Root: dir}, nil
}
