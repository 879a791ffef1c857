package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"faultline/internal/history"
	"faultline/internal/record"
)

const (
	historyFile = "history.json"
	// historyLock is beside the file and not in locks/, because every release must take the same lock.
	historyLock = "history.lock"
	historyWait = 2 * time.Minute
)

// History reads the history. A missing file is an empty history, and so is a damaged one, which is set aside
// with a warning. A file of a newer format is an error.
func (d Dir) History() (*history.History, error) {
	h, err := d.readHistory()
	if !errors.Is(err, history.ErrDamaged) {
		return h, err
	}
	// Another run may be replacing the file, so it is judged again under the lock.
	unlock, lockErr := d.lockHistory()
	if lockErr != nil {
		return emptyHistory("%v; going on without it (%v)", err, lockErr), nil
	}
	defer unlock()
	return d.readHistoryOrSetAside()
}

// AddToHistory records a run, and returns its cells, each with its Past as far as that could be read. If the
// history cannot be saved, the file stays as it was.
func (d Dir) AddToHistory(run *record.Run) (*history.History, []record.Cell, error) {
	if run.ID == "" {
		return nil, run.Cells, errors.New("a run with no id cannot be added to the history")
	}
	unlock, err := d.lockHistory()
	if err != nil {
		return nil, run.Cells, err
	}
	defer unlock()
	h, err := d.readHistoryOrSetAside()
	if err != nil {
		return nil, run.Cells, err
	}
	cells := h.Add(run)
	// Under the lock, a temporary file can only be what a killed run left.
	left, _ := fs.Glob(os.DirFS(string(d)), "."+historyFile+"*")
	for _, name := range left {
		_ = os.Remove(d.Path(name))
	}
	if err := WriteJSON(d.Path(historyFile), h.Document()); err != nil {
		return nil, cells, fmt.Errorf("saving the history: %w", err)
	}
	return h, cells, nil
}

// lockHistory takes no context, since an interrupted run must still be recorded.
func (d Dir) lockHistory() (unlock func(), err error) {
	if _, err := d.Make(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), historyWait)
	defer cancel()
	if unlock, err = waitFor(ctx, fileLock(d.Path(historyLock))); err != nil {
		return nil, fmt.Errorf("locking %s: %w", d.Path(historyLock), err)
	}
	return unlock, nil
}

func (d Dir) readHistory() (*history.History, error) {
	path := d.Path(historyFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return history.New(), nil
	} else if err != nil {
		return nil, err
	}
	h, err := history.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return h, nil
}

func (d Dir) readHistoryOrSetAside() (*history.History, error) {
	h, err := d.readHistory()
	if !errors.Is(err, history.ErrDamaged) {
		return h, err
	}
	aside := historyFile + ".damaged-" + time.Now().UTC().Format("20060102T150405.000000")
	if err := os.Rename(d.Path(historyFile), d.Path(aside)); err != nil {
		return nil, fmt.Errorf("setting a damaged history aside: %w", err)
	}
	return emptyHistory("%v; it is kept as %s, and a new history begins", err, aside), nil
}

func emptyHistory(warning string, args ...any) *history.History {
	h := history.New()
	h.Warnings = []string{fmt.Sprintf(warning, args...)}
	return h
}
