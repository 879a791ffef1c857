package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
)

// A log is a file with one JSON document a line, which is only ever appended to. Runs and bisects keep one, so
// that a kill loses no result.

func appendToLog(path string, entry any) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	// The newline comes first, so that a line cut short by a full disk spoils no other.
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}

// readLog returns the entries that are whole.
func readLog[T any](path string) (entries []T) {
	data, _ := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		var entry T
		if json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}
