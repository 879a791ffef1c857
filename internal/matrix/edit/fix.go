package edit

import (
	"errors"
	"fmt"
	"slices"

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
