package triage

import (
	"regexp"
	"slices"
	"strings"
)

// outermostFrame is the first frame of an exception that nothing caught.
var outermostFrame = regexp.MustCompile(`^File ".*", line \d+, in (?:<module>|_run_module_as_main)$`)

// withLastTraceback returns d, or a copy in which the traceback that ends the log is no part of the warning above it.
// A logger prints its exception there, but so does the next program when it dies, as after pip's last warning.
// Scheme v1 takes both for the logger's.
func (d *document) withLastTraceback() *document {
	end := len(d.lines) - 1
	for end > 0 && epilogue.MatchString(d.lines[end].text) {
		end--
	}
	start := end - 1
	for start > 0 && d.lines[start].isFrame {
		start--
	}
	if start <= 0 || d.lines[start].class != noise || d.lines[start].test > 0 {
		return d
	}
	if !strings.HasPrefix(d.lines[start].text, "Traceback (most") || !outermostFrame.MatchString(d.lines[start+1].text) {
		return d
	}
	plain := *d
	plain.lines = slices.Clone(d.lines)
	for i := start; i <= end; i++ {
		plain.lines[i].traceHead = int32(start)
	}
	plain.lines[start].class = ordinary
	plain.lines[end].class = ordinary
	return &plain
}
