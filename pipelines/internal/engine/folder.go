package engine

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"faultline/internal/state"
	"faultline/pipelines/internal/tree"
)

// Folder keeps a snapshot's tree on this machine. A cached one is complete once it has its mark.
type Folder string

// Tree returns the path of the files.
func (f Folder) Tree() string { return filepath.Join(string(f), "tree") }

func (f Folder) mark() string { return filepath.Join(string(f), "done") }

// StepFolder returns where a step's result goes: into the cache if it has a key, else into the session.
func (c Config) StepFolder(engine, key string) Folder {
	if key == "" {
		return Folder(filepath.Join(c.Session.Dir, Nonce()))
	}
	return Folder(c.State.Path("cache", "setup", engine+"-"+key))
}

// Done returns when MarkDone was called, and notes the use for pruning.
func (f Folder) Done() (ran time.Time, done bool) {
	mark, err := os.Stat(f.mark())
	if _, missing := os.Stat(f.Tree()); err != nil || missing != nil {
		return time.Time{}, false
	}
	_ = os.Chtimes(string(f), time.Now(), time.Now())
	return mark.ModTime(), true
}

// MarkDone lets later runs use the folder.
func (f Folder) MarkDone(note string) error {
	return renameio.WriteFile(f.mark(), []byte(note), 0o666, renameio.WithTempDir(string(f)))
}

// Fill starts the tree afresh, with a copy of parent's, if there is one, and then the files.
func (f Folder) Fill(ctx context.Context, parent Folder, files []*tree.Set) error {
	if err := state.Remove(string(f)); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Tree(), 0o777); err != nil {
		return err
	}
	if parent != "" {
		if err := tree.Copy(ctx, parent.Tree(), f.Tree()); err != nil {
			return err
		}
	}
	return f.Add(ctx, files)
}

// Add copies files into the tree.
func (f Folder) Add(ctx context.Context, files []*tree.Set) error {
	for _, set := range files {
		if err := set.CopyTo(ctx, f.Tree()); err != nil {
			return err
		}
	}
	return nil
}

// Remove deletes the folder. What stays is swept with the session, or replaced by the next Fill.
func (f Folder) Remove() { _ = state.Remove(string(f)) }
