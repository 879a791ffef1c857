package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read loads a plan or result file.
func Read(path string) (*Run, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	run, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return run, nil
}

// Decode reads a document of this or any earlier format.
func Decode(data []byte) (*Run, error) {
	// A shell's redirection on Windows adds a byte order mark.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var run Run
	if err := json.Unmarshal(data, &run); err != nil {
		return nil, fmt.Errorf("not a whole Faultline plan or result: %w", err)
	}
	switch {
	case run.Format < 1:
		return nil, errors.New(`not a Faultline plan or result: it has no "format"`)
	case run.Format > Format:
		return nil, fmt.Errorf("written in format %d, but this Faultline reads up to %d; upgrade it", run.Format, Format)
	}
	for i, c := range run.Cells {
		switch {
		case c.ID == "" || c.Example == "":
			return nil, fmt.Errorf("cell %d has no id or no example", i+1)
		case c.Status != "" && !slices.Contains(Statuses, c.Status):
			return nil, fmt.Errorf("cell %s has the unknown status %q", c.ID, c.Status)
		}
	}
	return &run, nil
}

// MarshalJSON writes empty lists as [], so that scripts can iterate over them, and adds up the bisects' costs.
func (r Run) MarshalJSON() ([]byte, error) {
	type plain Run
	r.Cells = orEmpty(r.Cells)
	r.Bisects = orEmpty(r.Bisects)
	r.BisectCost = r.SpentOnBisects()
	return json.Marshal(plain(r))
}

// MarshalJSON writes empty lists as [].
func (b Bisect) MarshalJSON() ([]byte, error) {
	type plain Bisect
	b.Culprits = slices.Clone(orEmpty(b.Culprits))
	for i := range b.Culprits {
		b.Culprits[i].Candidates = orEmpty(b.Culprits[i].Candidates)
	}
	return json.Marshal(plain(b))
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
