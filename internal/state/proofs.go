package state

import (
	"faultline/internal/record"
)

// SaveProof stores how the try of an edit ended as bisects/fixes/KEY.json, in place of any earlier one for its cause and example.
func (d Dir) SaveProof(f record.Fix) error {
	if _, err := d.Make("bisects", "fixes"); err != nil {
		return err
	}
	path := d.Path("bisects", "fixes", fileName(f.Edit.Example, f.Subject())+".json")
	return WriteJSON(path, record.Fixes{Format: record.Format, Fixes: []record.Fix{f}})
}

// Proofs returns all that SaveProof has stored.
func (d Dir) Proofs() (proofs []record.Fix) {
	for _, path := range d.jsonFiles("bisects", "fixes") {
		if stored := readIfWhole[record.Fixes](path); stored != nil && stored.Format <= record.Format {
			proofs = append(proofs, stored.Fixes...)
		}
	}
	return proofs
}
