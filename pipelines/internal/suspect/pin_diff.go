package suspect

import (
	"regexp"
	"slices"
	"strings"
)

// pinned matches a version, a date or a hash.
var pinned = regexp.MustCompile(`\b(?:[0-9a-f]{7,64}|v?\d+(?:[._-][0-9A-Za-z]+)*\.\d[0-9A-Za-z._-]*|\d{4}-\d\d-\d\d)\b`)

var fullHashInText = regexp.MustCompile(`\b[0-9a-f]{40}\b`)

// A commit that moves a pin is small.
const maxPinFiles, maxPinLines = 8, 40

// pinDiff returns the changed lines of a patch that changes nothing but versions and hashes, or "".
func pinDiff(patch string) string {
	var shown, removed, added []string
	var file string
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			file = ""
		case file == "" && strings.HasPrefix(line, "Binary files "):
			return ""
		case file == "":
			if name, ok := strings.CutPrefix(line, "+++ "); ok {
				file = strings.TrimSpace(name)
				shown = append(shown, file)
			}
		case strings.HasPrefix(line, "-"):
			shown = append(shown, line)
			removed = append(removed, pinned.ReplaceAllString(line[1:], "\x00"))
		case strings.HasPrefix(line, "+"):
			shown = append(shown, line)
			added = append(added, pinned.ReplaceAllString(line[1:], "\x00"))
		}
	}
	onlyPins := slices.Equal(removed, added) && !slices.ContainsFunc(added, func(line string) bool { return !strings.Contains(line, "\x00") })
	if len(added) == 0 || len(shown) > maxPinLines || !onlyPins {
		return ""
	}
	return strings.Join(shown, "\n")
}
