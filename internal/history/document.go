package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const format = 1

// ErrDamaged marks a file that is not a whole history.
var ErrDamaged = errors.New("damaged")

// document is the history as it is stored.
type document struct {
	Format   int                 `json:"format"`
	Cells    map[string]*track   `json:"cells"`
	Packages map[string][]string `json:"packages,omitempty"` // by hash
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

// unpack checks the document, and gives each snapshot its packages back.
func (d *document) unpack() error {
	if d.Format < 1 || d.Cells == nil {
		return errors.New("it has no format or no cells")
	}
	for id, t := range d.Cells {
		if t == nil || len(t.Timeline) == 0 {
			return fmt.Errorf("cell %q has no results", id)
		}
		for _, s := range []*snapshot{t.Latest, t.Green} {
			if s == nil || s.Cell.Env == nil || len(s.Packages) == 0 {
				continue
			}
			s.Cell.Env.Packages = map[string][]string{}
			for step, key := range s.Packages {
				s.Cell.Env.Packages[step] = d.Packages[key]
			}
		}
	}
	return nil
}

// pack returns a copy of s whose package lists, which many cells share, have moved to the document.
func (d *document) pack(s *snapshot) *snapshot {
	if s == nil || s.Cell.Env == nil {
		return s
	}
	packed := *s
	env := *s.Cell.Env
	packed.Packages = map[string]string{}
	for step, list := range env.Packages {
		key := hash([]byte(strings.Join(list, "\n")))
		packed.Packages[step] = key
		d.Packages[key] = list
	}
	env.Packages = nil
	packed.Cell.Env = &env
	return &packed
}

// Document returns what to store as JSON.
func (h *History) Document() any {
	doc := document{Format: format, Cells: make(map[string]*track, len(h.cells)), Packages: map[string][]string{}}
	for id, t := range h.cells {
		doc.Cells[id] = &track{Example: t.Example, Timeline: t.Timeline, Latest: doc.pack(t.Latest), Green: doc.pack(t.Green)}
	}
	return doc
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
