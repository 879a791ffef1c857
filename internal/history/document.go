package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
)

const format = 1

// sinceLastGreen is the key of Past.Changes among a snapshot's Changes. No run has this ID.
const sinceLastGreen = "green"

// ErrDamaged marks a file that is not a whole history.
var ErrDamaged = errors.New("damaged")

// document is the history as it is stored.
type document struct {
	Format int               `json:"format"`
	Cells  map[string]*track `json:"cells"`

	// What many cells and runs share, by hash.
	Packages map[string][]string         `json:"packages,omitempty"`
	Marks    map[string][]mark           `json:"marks,omitempty"`
	Passed   map[string]record.TestNames `json:"passed,omitempty"`
	Resolved table[record.Package]       `json:"resolved,omitzero"`
	Changes  table[record.Change]        `json:"changes,omitzero"`
}

// New returns an empty history.
func New() *History { return &History{cells: map[string]*track{}} }

// Decode reads a stored history. Its error follows the file's name and "is".
func Decode(data []byte) (*History, error) {
	// Unmarshal goes on past a field of the wrong type, so the format is known even if its shape has changed.
	var doc document
	err := json.Unmarshal(data, &doc)
	if doc.Format > format {
		return nil, fmt.Errorf("in format %d, but this Faultline reads up to %d; upgrade it, or use another --state", doc.Format, format)
	}
	if err == nil {
		err = doc.unpack()
	}
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return &History{cells: doc.Cells}, nil
}

// unpack checks the document, and gives each result back what it shares with others.
func (d *document) unpack() error {
	if d.Format < 1 || d.Cells == nil {
		return errors.New("it has no format or no cells")
	}
	for id, t := range d.Cells {
		if t == nil || len(t.Timeline) == 0 {
			return fmt.Errorf("cell %q has no results", id)
		}
		for i := range t.Timeline {
			t.Timeline[i].Failures = d.Marks[t.Timeline[i].Marks]
		}
		for _, s := range t.snapshots() {
			d.unpackSnapshot(s)
			if err := d.unpackTables(s); err != nil {
				return fmt.Errorf("cell %q: %w", id, err)
			}
		}
	}
	return nil
}

func (d *document) unpackSnapshot(s *snapshot) {
	if s.Cell.Tests != nil {
		s.Cell.Tests.Passed = d.Passed[s.Passed]
	}
	if s.Cell.Env == nil || len(s.Packages) == 0 {
		return
	}
	s.Cell.Env.Packages = map[string][]string{}
	for step, key := range s.Packages {
		s.Cell.Env.Packages[step] = d.Packages[key]
	}
}

func (d *document) unpackTables(s *snapshot) (err error) {
	if s.Cell.Env != nil && s.Resolved != nil {
		if s.Cell.Env.Resolved, err = d.Resolved.unpack(s.Resolved); err != nil {
			return err
		}
	}
	past := s.Cell.Past
	if past == nil {
		return nil
	}
	for since, places := range s.Changes {
		changes, err := d.Changes.unpack(places)
		switch {
		case err != nil:
			return err
		case since == sinceLastGreen:
			past.Changes = changes
		case past.ChangesSince == nil:
			past.ChangesSince = map[string][]record.Change{since: changes}
		default:
			past.ChangesSince[since] = changes
		}
	}
	return nil
}

// packChanges moves the lists of changes from a copy of a snapshot to the document.
func (d *document) packChanges(s *snapshot) {
	past := s.Cell.Past
	s.Changes = map[string][]byte{}
	if past == nil {
		return
	}
	if len(past.Changes) > 0 {
		s.Changes[sinceLastGreen] = d.Changes.pack(past.Changes)
	}
	for _, since := range slices.Sorted(maps.Keys(past.ChangesSince)) {
		s.Changes[since] = d.Changes.pack(past.ChangesSince[since])
	}
	s.Cell.Past = new(*past)
	s.Cell.Past.Changes = nil
	s.Cell.Past.ChangesSince = nil
}

// pack returns a copy of s whose lists of packages, changes and tests have moved to the document.
func (d *document) pack(s *snapshot) *snapshot {
	if s == nil {
		return nil
	}
	packed := *s
	d.packChanges(&packed)
	if tests := s.Cell.Tests; tests != nil && tests.Passed != "" {
		packed.Passed = hash([]byte(tests.Passed))
		d.Passed[packed.Passed] = tests.Passed
		packed.Cell.Tests = new(*tests)
		packed.Cell.Tests.Passed = ""
	}
	if s.Cell.Env == nil {
		return &packed
	}
	packed.Packages = map[string]string{}
	for step, list := range s.Cell.Env.Packages {
		key := hash([]byte(strings.Join(list, "\n")))
		packed.Packages[step] = key
		d.Packages[key] = list
	}
	packed.Cell.Env = new(*s.Cell.Env)
	packed.Cell.Env.Packages = nil
	packed.Resolved = d.Resolved.pack(s.Cell.Env.Resolved)
	packed.Cell.Env.Resolved = nil
	return &packed
}

// packTimeline returns a copy of a timeline whose marks have moved to the document.
func (d *document) packTimeline(timeline []entry) []entry {
	packed := slices.Clone(timeline)
	for i, e := range packed {
		if e.Failures == nil {
			continue
		}
		if e.Marks == "" {
			data, _ := json.Marshal(e.Failures) // strings, numbers and booleans cannot fail
			packed[i].Marks = hash(data)
		}
		d.Marks[packed[i].Marks] = e.Failures
	}
	return packed
}

// Document returns what to store as JSON.
func (h *History) Document() any {
	doc := document{
		Format:   format,
		Cells:    make(map[string]*track, len(h.cells)),
		Packages: map[string][]string{},
		Marks:    map[string][]mark{},
		Passed:   map[string]record.TestNames{},
	}
	for _, id := range slices.Sorted(maps.Keys(h.cells)) { // so that the tables have the same order each time
		t := h.cells[id]
		packed := &track{Example: t.Example, Timeline: doc.packTimeline(t.Timeline), Latest: doc.pack(t.Latest), Green: doc.pack(t.Green)}
		for _, s := range t.Passes {
			packed.Passes = append(packed.Passes, doc.pack(s))
		}
		doc.Cells[id] = packed
	}
	return doc
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
