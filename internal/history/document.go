package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

const format = 1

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

// pack returns a copy of s whose lists of packages and of tests have moved to the document.
func (d *document) pack(s *snapshot) *snapshot {
	if s == nil {
		return nil
	}
	packed := *s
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
	for id, t := range h.cells {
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
