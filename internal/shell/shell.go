// Package shell writes text so that a POSIX shell reads it as text, and finds the pipes of a script that hide failures.
package shell

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w./=:,@%+-]+$`)

// Quote makes text one word, wherever it stands.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Join writes a command's arguments for a person to read, with quotes only where they are needed.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain.MatchString(word) {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
