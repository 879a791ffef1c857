package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
)

// A table stores once each item that many lists share. Cells have nearly the same packages, but seldom quite the same.
type table[T any] struct {
	Items []T `json:"items,omitempty"`
	index map[string]int
}

// pack adds a list's items to the table, and returns their places. Each is written as its distance from the last, which
// mostly takes one byte.
func (t *table[T]) pack(list []T) (places []byte) {
	if t.index == nil {
		t.index = map[string]int{}
	}
	last := 0
	for _, item := range list {
		key, _ := json.Marshal(item) // records cannot fail
		place, known := t.index[string(key)]
		if !known {
			place = len(t.Items)
			t.index[string(key)] = place
			t.Items = append(t.Items, item)
		}
		places = binary.AppendVarint(places, int64(place-last))
		last = place
	}
	return places
}

// unpack is the reverse of pack.
func (t *table[T]) unpack(places []byte) (list []T, err error) {
	var place int64
	for len(places) > 0 {
		distance, size := binary.Varint(places)
		place += distance
		if size <= 0 || place < 0 || place >= int64(len(t.Items)) {
			return nil, errors.New("a list has an item that is in no table")
		}
		list = append(list, t.Items[place])
		places = places[size:]
	}
	return list, nil
}

// IsZero keeps an empty table out of the file.
func (t table[T]) IsZero() bool { return len(t.Items) == 0 }
