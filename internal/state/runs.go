package state

import (
	"crypto/rand"
	"errors"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"faultline/internal/record"
)

// keptRuns bounds the runs whose logs and artifacts are kept. The history outlives them.
const keptRuns = 50

var runSyntax = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}-[a-z2-7]{4}$`)

// NewID returns an ID that sorts by time.
func NewID(now time.Time) string {
	return now.UTC().Format("20060102-150405.000") + "-" + strings.ToLower(rand.Text()[:4])
}

// Journal is the log of a run's finished cells. Its lock says that the run is still at work.
type Journal struct {
	dir  Dir
	live *flock.Flock
}

// Start stores a run's plan and opens its journal.
func (d Dir) Start(run *record.Run) (*Journal, error) {
	if _, err := d.Make("runs", run.ID); err != nil {
		return nil, err
	}
	live := fileLock(d.journalFile(run.ID))
	if err := live.Lock(); err != nil {
		return nil, err
	}
	if err := d.Save(run); err != nil {
		return nil, errors.Join(err, live.Close())
	}
	d.dropOldRuns()
	return &Journal{d, live}, nil
}

func (d Dir) journalFile(id string) string { return d.Path("runs", id, "journal.jsonl") }

// Add stores a finished cell.
func (j *Journal) Add(cell *record.Cell) error { return appendToLog(j.live.Path(), cell) }

// Finish stores the whole run. The journal goes only once that has succeeded.
func (j *Journal) Finish(run *record.Run) error {
	err := j.dir.Save(run)
	if err == nil {
		err = os.Remove(j.live.Path())
	}
	return errors.Join(err, j.live.Close())
}

// Save replaces the record of a run.
func (d Dir) Save(run *record.Run) error { return WriteJSON(d.Path("runs", run.ID, "run.json"), run) }

// Runs yields the stored runs that no process is working on, newest first, or the error of one that cannot
// be read. A killed run comes as Interrupted, with the cells that it had finished.
func (d Dir) Runs() iter.Seq2[*record.Run, error] {
	return func(yield func(*record.Run, error) bool) {
		for _, id := range slices.Backward(d.runIDs()) {
			if d.live(id) {
				continue
			}
			run, err := record.Read(d.Path("runs", id, "run.json"))
			if errors.Is(err, os.ErrNotExist) {
				continue
			}
			if err == nil && run.Finished.IsZero() {
				d.replay(run, id)
			}
			if !yield(run, err) {
				return
			}
		}
	}
}

func (d Dir) replay(run *record.Run, id string) {
	run.Interrupted = true
	index := make(map[string]int, len(run.Cells))
	for i := range run.Cells {
		index[run.Cells[i].ID] = i
	}
	for _, cell := range readLog[record.Cell](d.journalFile(id)) {
		if i, planned := index[cell.ID]; planned {
			run.Cells[i] = cell
		}
	}
}

func (d Dir) runIDs() []string {
	entries, _ := os.ReadDir(d.Path("runs"))
	var ids []string
	for _, entry := range entries {
		if runSyntax.MatchString(entry.Name()) {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func (d Dir) live(id string) bool {
	lock := flock.New(d.journalFile(id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (d Dir) dropOldRuns() {
	ids := d.runIDs()
	for _, id := range ids[:max(0, len(ids)-keptRuns)] {
		if !d.live(id) {
			_ = Remove(d.Path("runs", id)) // tried again by the next run
		}
	}
}
