package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Fixes is what Fix did, under a name that a program outside this module can write.
type Fixes = record.Fixes

// FixOptions say how edits are proven.
type FixOptions struct {
	Example string // only this example's
	New     bool   // take the result of a recent try of the same edits, in place of running their cells again
	DryRun  bool   // only list the edits: run nothing, and write nothing
	Engine  string
	Machine
}

// Fix edits the matrix file: it adds the hold or the exclusion for each finished bisect of a failure that the history
// ends on, and takes out the holds that are liftable. An edit is written only once its cells have passed with it.
func (p *Project) Fix(ctx context.Context, o FixOptions) (*Fixes, error) {
	original, err := os.ReadFile(p.config.File)
	if err != nil {
		return nil, asInput(err)
	}
	h, err := p.history()
	if err != nil {
		return nil, err
	}
	finder := fixFinder{Project: p, examples: p.file.Examples, history: h, latest: h.Latest()}
	if o.Example != "" {
		example, err := p.file.Example(o.Example)
		if err != nil {
			return nil, asInput(err)
		}
		finder.examples = []*matrix.Example{example}
	}
	fixes := finder.all(ctx)
	if o.New {
		p.reuseProofs(fixes)
	}
	result := &Fixes{Format: record.Format, File: p.config.File, Fixes: []record.Fix{}}

	// The edits are tried together, since a cell may need two. Those that are left are tried again without one that fails.
	edited := p.applyAll(original, fixes)
	for !o.DryRun && len(planned(fixes)) > 0 && err == nil {
		err = p.prove(ctx, o, edited, planned(fixes), finder.latest)
		edited = p.applyAll(original, fixes)
	}
	if err == nil && !o.DryRun {
		err = p.keep(original, edited, fixes)
	}
	for _, f := range fixes {
		result.Fixes = append(result.Fixes, *f)
	}
	return result, err
}

func planned(fixes []*record.Fix) []*record.Fix {
	return slices.DeleteFunc(slices.Clone(fixes), func(f *record.Fix) bool { return f.Status != record.FixPlanned })
}

// keep writes the edited file, and stores how each edit's try ended.
func (p *Project) keep(original, edited []byte, fixes []*record.Fix) error {
	var unwritten error
	if !bytes.Equal(original, edited) {
		unwritten = replaceFile(p.config.File, original, edited)
	}
	var errs []error
	for _, f := range fixes {
		hasVerdict := f.Status != record.FixAdvised && f.Status != record.FixUnproven
		switch {
		case f.Status == record.FixProven && unwritten != nil:
			drop(f, record.FixRefused, unwritten.Error())
		case hasVerdict && f.Tried.IsZero():
			f.Tried = time.Now().UTC()
			errs = append(errs, p.dir.SaveProof(*f))
		}
	}
	return errors.Join(errs...)
}

// replaceFile keeps a file's mode and a link to it, and never overwrites what was saved while the cells ran.
func replaceFile(path string, original, edited []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, original) {
		return fmt.Errorf("%s was changed while the cells ran; run fix again", path)
	}
	return renameio.WriteFile(target, edited, 0o666, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(target)))
}
