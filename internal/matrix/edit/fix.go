package edit

import (
	"errors"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"faultline/internal/matrix"
	"faultline/internal/record"
)

// Apply returns a matrix file with a fix made in it, or the reason why it cannot be made there.
func Apply(path string, data []byte, fix record.Fix) (edited []byte, err error) {
	example := fix.Edit.Example
	key := Hold
	if fix.Edit.Action == record.Exclude {
		key = Exclude
	}
	for _, entry := range slices.Backward(fix.Entries) {
		if data, err = Add(data, example, key, entry); err != nil {
			return nil, err
		}
	}
	for _, h := range fix.Holds {
		if data, err = lift(path, data, h); err != nil {
			return nil, err
		}
	}
	var problems *matrix.Problems
	if _, err := matrix.Parse(path, data); errors.As(err, &problems) {
		return nil, errors.New(problems.List[0].Message) // its position is in a file that nobody has seen
	} else if err != nil {
		return nil, err
	}
	return data, nil
}

// IsMade reports whether a matrix file already says what a fix would make it say.
func IsMade(path string, data []byte, fix record.Fix) bool {
	if fix.Edit.Action == record.Exclude {
		return hasEntries(data, fix.Edit.Example, Exclude, fix.Entries)
	}
	file, err := matrix.Parse(path, data)
	if err != nil {
		return false
	}
	example, err := file.Example(fix.Edit.Example)
	if err != nil {
		return false
	}
	for _, t := range fix.Edit.Terms {
		isHeld := slices.ContainsFunc(example.Holds, func(h matrix.Hold) bool { return h.Name == t.Axis && slices.Contains(t.Values, h.At) })
		if isHeld == (fix.Edit.Action == record.Lift) {
			return false
		}
	}
	return true
}

// hasEntries reports whether one of an example's lists has some entries, in any layout.
func hasEntries(data []byte, example, key string, entries []string) bool {
	at, err := find(data, example, key)
	if err != nil || at.list == nil {
		return false
	}
	for _, entry := range entries {
		var document yaml.Node
		if yaml.Unmarshal([]byte(entry), &document) != nil || len(document.Content) == 0 {
			return false
		}
		if !slices.ContainsFunc(at.list.Content, func(have *yaml.Node) bool { return saySame(have, document.Content[0]) }) {
			return false
		}
	}
	return true
}

func lift(path string, data []byte, held record.HeldVersion) ([]byte, error) {
	file, err := matrix.Parse(path, data)
	if err != nil {
		return nil, err
	}
	example, err := file.Example(held.Example)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(example.Holds, func(h matrix.Hold) bool { return h.Name == held.Name && h.Value == held.Value && h.At == held.At })
	if i < 0 {
		return nil, fmt.Errorf("%s does not hold %s at %s", held.Example, held.Name, held.At)
	}
	return Remove(data, held.Example, Hold, i)
}
