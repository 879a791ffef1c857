package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"faultline/internal/record"
)

// A bisect is three things in bisects/, named by its key:
//
//	KEY.json    the bisect as it stood when a process last began or ended work on it
//	KEY.jsonl   the log of its probes, from which a reader adds those that came later
//	KEY/        the packages that the probes got, and folders with what they printed and left

// keptBisects is how long a stored bisect outlives its last use.
const keptBisects = 90 * 24 * time.Hour

// Bisect is a bisect as it is stored.
type Bisect struct {
	Format int `json:"format"`
	// ID marks this bisect's lines in the log, which may also have those of earlier bisects with the same key.
	ID   string      `json:"id,omitempty"`
	Good record.Cell `json:"good"`
	Bad  record.Cell `json:"bad"`
	// The packages that the user gave the ends, in one order.
	GoodHolds []record.Hold `json:"good_holds,omitempty"`
	BadHolds  []record.Hold `json:"bad_holds,omitempty"`
	// Unavailable has the packages that can no longer be had as the good end had them.
	Unavailable []string `json:"unavailable,omitempty"`
	// Source sums up the example as it was probed. If that changes, the probes no longer hold.
	Source string `json:"source"`
	Head   string `json:"head,omitempty"` // what the probes call the project's work tree
	// Depth is how far Result goes, and Target the confidence that it aimed for.
	Depth    string        `json:"depth,omitempty"`
	Target   float64       `json:"target,omitempty"`
	Probed   time.Time     `json:"probed,omitzero"`    // when its last probe ended
	Baseline *record.Cell  `json:"baseline,omitempty"` // the good end, if it failed when it was run again
	Scope    *Scope        `json:"scope,omitempty"`    // nil until the failure to seek is known
	Picked   bool          `json:"picked,omitempty"`   // that failure was one of several in a probe
	Result   record.Bisect `json:"result"`
	// Settled says that the culprits stand, so that at most the search for what they moved is unfinished.
	Settled bool `json:"settled,omitempty"`

	Begun   time.Time `json:"begun,omitzero"`
	Failing []string  `json:"failing,omitempty"` // the IDs of the cells that had its cause then
	Tried   []string  `json:"tried,omitempty"`   // the ID of the bad cell of each try that came before it
}

// WorkedOn returns when the bisect's last probe ended, or when it began if it has none.
func (b *Bisect) WorkedOn() time.Time {
	if b.Probed.After(b.Begun) {
		return b.Probed
	}
	return b.Begun
}

// Scope says which tests a bisect's probes run.
type Scope struct {
	// Levels are ever wider lists of tests. Probes run the first, and all tests once none is left.
	Levels [][]string `json:"levels,omitempty"`
	Suite  int        `json:"suite,omitempty"` // how many tests there are in all
	// What the ends have shown with the first level:
	BadPasses   int  `json:"bad_passes,omitempty"`
	BadChecked  bool `json:"bad_checked,omitempty"`
	GoodChecked bool `json:"good_checked,omitempty"`
}

// LoggedProbe is one line of a bisect's log: a probe, and what else the bisect knew once it had ended.
type LoggedProbe struct {
	record.Probe
	Bisect   string          `json:"bisect"`        // its ID
	Number   int             `json:"number"`        // from 1
	Builds   int             `json:"builds"`        // of the whole bisect
	Cost     record.Cost     `json:"cost,omitzero"` // likewise
	Ended    time.Time       `json:"ended"`
	Scope    *Scope          `json:"scope,omitempty"`    // if this probe changed it
	Failure  *record.Failure `json:"failure,omitempty"`  // if this probe showed what to look for
	Picked   bool            `json:"picked,omitempty"`   // if that was one failure of several
	Baseline *record.Cell    `json:"baseline,omitempty"` // if this is the good end, and it failed
}

func (b *Bisect) add(p LoggedProbe) {
	b.Result.Trail = append(b.Result.Trail, p.Probe)
	b.Result.Probes = p.Number
	b.Result.Builds = p.Builds
	b.Result.Failure = cmp.Or(b.Result.Failure, p.Failure)
	b.Picked = b.Picked || p.Picked
	b.Result.Cost = p.Cost
	b.Scope = cmp.Or(p.Scope, b.Scope)
	b.Baseline = cmp.Or(p.Baseline, b.Baseline)
	b.Probed = p.Ended
}

// BisectFolder returns where a bisect's probes keep their files, relative to the state folder.
func BisectFolder(key string) string { return filepath.Join("bisects", key) }

// NewProbeFolder returns where one process keeps the logs and artifacts of a bisect's probes. Each gets its own, so that
// a bisect that goes on later, or on another machine, writes over none.
func NewProbeFolder(key string) string { return filepath.Join(BisectFolder(key), NewID(time.Now())) }

func (d Dir) bisectFile(key, extension string) string { return d.Path(BisectFolder(key) + extension) }

// Bisect returns a stored bisect, or nil. A damaged one only costs its probes, so it is passed over.
func (d Dir) Bisect(key string) (*Bisect, error) {
	path := d.bisectFile(key, ".json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var b Bisect
	if json.Unmarshal(data, &b) != nil || b.Format < 1 {
		return nil, nil //nolint:nilerr // as the comment says
	}
	if b.Format > record.Format {
		return nil, fmt.Errorf("%s is in format %d, but this Faultline reads up to %d; upgrade it", path, b.Format, record.Format)
	}
	for _, p := range readLog[LoggedProbe](d.bisectFile(key, ".jsonl")) {
		if p.Bisect == b.ID && p.Number > b.Result.Probes {
			b.add(p)
		}
	}
	now := time.Now()
	_ = os.Chtimes(path, now, now) // a read-only folder can still answer
	return &b, nil
}

// PeekBisect returns a stored bisect without its latest probes, or nil. That does not count as a use of it.
func (d Dir) PeekBisect(key string) *Bisect { return readIfWhole[Bisect](d.bisectFile(key, ".json")) }

// SaveBisect stores a bisect as it stands. It must come before the first LogProbe.
func (d Dir) SaveBisect(key string, b *Bisect) error {
	b.Format = record.Format
	b.ID = cmp.Or(b.ID, NewID(time.Now()))
	if _, err := d.Make("bisects"); err != nil {
		return err
	}
	return WriteJSON(d.bisectFile(key, ".json"), b)
}

// LogProbe adds a probe to a bisect and to its log.
func (d Dir) LogProbe(key string, b *Bisect, p LoggedProbe) error {
	p.Bisect = b.ID
	p.Number = b.Result.Probes + 1
	p.Builds = b.Result.Builds
	p.Cost = b.Result.Cost
	p.Ended = time.Now().UTC()
	b.add(p)
	return appendToLog(d.bisectFile(key, ".jsonl"), p)
}

func (d Dir) probePackages(key, probe string) string {
	return d.Path(BisectFolder(key), probe+".packages.json")
}

// SaveProbePackages stores what one of a bisect's probes got.
func (d Dir) SaveProbePackages(key, probe string, packages []record.Package) error {
	if _, err := d.Make(BisectFolder(key)); err != nil {
		return err
	}
	return WriteJSON(d.probePackages(key, probe), packages)
}

// ProbePackages returns what SaveProbePackages stored, if it is still there.
func (d Dir) ProbePackages(key, probe string) (packages []record.Package, known bool) {
	data, err := os.ReadFile(d.probePackages(key, probe))
	return packages, err == nil && json.Unmarshal(data, &packages) == nil
}

// BisectKeys returns the keys of all stored bisects.
func (d Dir) BisectKeys() (keys []string) {
	for _, path := range d.jsonFiles("bisects") {
		keys = append(keys, strings.TrimSuffix(filepath.Base(path), ".json"))
	}
	return keys
}

func (d Dir) jsonFiles(folder ...string) (paths []string) {
	dir := d.Path(folder...)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// PruneBisects removes the bisects, the watches and the proofs that have not been used for a long time.
func (d Dir) PruneBisects() {
	for _, path := range slices.Concat(d.jsonFiles("bisects"), d.jsonFiles("bisects", "holds"), d.jsonFiles("bisects", "fixes")) {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > keptBisects {
			name := strings.TrimSuffix(path, ".json")
			_ = Remove(name)
			_ = Remove(name + ".jsonl")
			_ = Remove(path)
		}
	}
}
