// Package environ holds the environment variables of a run, which need not be those of the process.
package environ

import (
	"os"
	"slices"
	"strings"
)

// Env is a list of NAME=value entries. As in exec.Cmd, nil is the process's own, and a name's last entry counts.
type Env []string

// Lookup returns a variable, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	if e == nil {
		return os.LookupEnv(name)
	}
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// All returns a copy of the entries.
func (e Env) All() []string {
	if e == nil {
		return os.Environ()
	}
	return slices.Clone(e)
}

// Without returns the entries whose names are not dropped.
func (e Env) Without(drop func(name string) bool) []string {
	return slices.DeleteFunc(e.All(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return drop(name)
	})
}
