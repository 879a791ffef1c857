// Package state stores all that outlives a process, in a state folder that several may share:
//
//	history.json      how each cell did in earlier runs
//	runs/ID/          run.json, the journal of finished cells, logs/ and artifacts/
//	bisects/          finished and unfinished searches, and what follows from them:
//	  holds/          what tries without each hold have shown
//	  fixes/          the edits that `fix` has tried
//	cache/            toolchains, setup steps and clones; safe to delete
//	tmp/SESSION/      what a live process is working on
//	locks/
//
// Files are replaced atomically and locks die with their process, so a kill leaves it readable.
package state

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// DefaultName is the folder's name beside the matrix file.
const DefaultName = ".faultline"

// Dir is a state folder's absolute path. The folder is made when something is first written.
type Dir string

// Path joins names to the folder.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// ID tells this folder's containers and images from those of others.
func (d Dir) ID() string {
	sum := sha256.Sum256([]byte(d))
	return hex.EncodeToString(sum[:5])
}

// Make creates a folder inside the state folder, and returns its path.
func (d Dir) Make(names ...string) (string, error) {
	path := d.Path(names...)
	if _, missing := os.Stat(d.Path(".gitignore")); missing != nil {
		// Only in a folder that is ours alone: elsewhere this would hide the user's files from git.
		entries, _ := os.ReadDir(string(d))
		if (len(entries) == 0 || filepath.Base(string(d)) == DefaultName) && os.MkdirAll(string(d), 0o777) == nil {
			_ = os.WriteFile(d.Path(".gitignore"), []byte("*\n"), 0o666)
		}
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return "", fmt.Errorf("cannot write to the state folder: %w; choose another with --state", err)
	}
	return path, nil
}

const lockPoll = 20 * time.Millisecond

// Lock waits until no other process or goroutine holds the name.
func (d Dir) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock, err := d.lock(name)
	if err != nil {
		return nil, err
	}
	return waitFor(ctx, lock)
}

func waitFor(ctx context.Context, lock *flock.Flock) (unlock func(), err error) {
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

func (d Dir) lock(name string) (*flock.Flock, error) {
	dir, err := d.Make("locks")
	return fileLock(filepath.Join(dir, name)), err
}

func fileLock(path string) *flock.Flock { return flock.New(path, flock.SetPermissions(0o666)) }

// WriteJSON replaces the file at path, whole or not at all.
func WriteJSON(path string, document any) error {
	data, err := json.Marshal(document)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// Remove deletes a tree, also where a script has made its folders read-only.
func Remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
