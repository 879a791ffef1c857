package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"faultline/internal/record"
)

// Watch is what the tries without a hold have shown. It is bisects/holds/KEY.json, and losing it only costs another try.
type Watch struct {
	Format  int               `json:"format"`
	Status  record.HoldStatus `json:"status"`
	Since   time.Time         `json:"since"`
	Newest  string            `json:"newest,omitempty"` // that was published at the last try
	Tried   string            `json:"tried,omitempty"`  // what that try got
	Failing string            `json:"failing,omitempty"`
	FixedIn string            `json:"fixed_in,omitempty"`
	Note    string            `json:"note,omitempty"`

	// Where the version Failing fails, if that is known, and the fewest tests that show it.
	Cell    string          `json:"cell,omitempty"`
	Failure *record.Failure `json:"failure,omitempty"`
	Tests   []string        `json:"tests,omitempty"`
}

// NoteFailure says that a cell has failed without the hold, on a version.
func (w *Watch) NoteFailure(failed record.Cell, version string) {
	isAsBefore := failed.ID == w.Cell && w.Failure != nil && failed.Results().Find(w.Failure) >= 0
	if !isAsBefore {
		w.Cell = failed.ID
		w.Failure = failed.Failure
		w.Tests = nil
	}
	w.Status = record.HoldNeeded
	w.Failing = cmp.Or(version, w.Failing) // a cell that cannot install it has none
	w.FixedIn = ""
}

func fileName(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:10])
}

// WatchFolder returns where the last try without a hold keeps its files, relative to the state folder.
func WatchFolder(h record.HeldVersion) string {
	return filepath.Join("bisects", "holds", fileName(h.Key()))
}

func (d Dir) watchFile(h record.HeldVersion) string { return d.Path(WatchFolder(h) + ".json") }

// Watch returns what is stored of a hold, or nil.
func (d Dir) Watch(h record.HeldVersion) *Watch {
	return readIfWhole[Watch](d.watchFile(h))
}

// SaveWatch stores what is known of a hold.
func (d Dir) SaveWatch(h record.HeldVersion, w Watch) error {
	w.Format = record.Format
	if _, err := d.Make("bisects", "holds"); err != nil {
		return err
	}
	return WriteJSON(d.watchFile(h), w)
}

// Watched returns holds with what is stored of them.
func (d Dir) Watched(holds []record.HeldVersion) (watched []record.HeldVersion) {
	for _, h := range holds {
		if w := d.Watch(h); w != nil {
			h.Status = w.Status
			h.Tried = w.Tried
			h.FixedIn = w.FixedIn
			h.Note = w.Note
			if h.Since.IsZero() {
				h.Since = w.Since
			}
		}
		watched = append(watched, h)
	}
	return watched
}

func readIfWhole[T any](path string) *T {
	var document T
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, &document) != nil {
		return nil
	}
	return &document
}
