package triage

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	veloxError = regexp.MustCompile(`Velox(?:Runtime|User)Error$`)
	veloxField = regexp.MustCompile(`^(Reason|Expression|Function): (.+)`)
)

// What Velox prints under its first line, down to its native stack.
var veloxLine = regexp.MustCompile(`^(?:Error Source|Error Code|Reason|Retriable|Expression|(?:Top-Level |Additional )?Context|Function|File|Line|Stack trace):|^# \d+ `)

// continuesVeloxError reports whether line i belongs to the failure that these lines report. Velox does not indent
// its fields, so they look as if the failure had ended.
func (d *document) continuesVeloxError(report []int, i int) bool {
	last := report[len(report)-1]
	text := d.lines[last].text
	if !strings.HasSuffix(text, "Error") && d.lines[last].test > 0 {
		return false
	}
	const reasonLines = 10 // a reason may have several
	return i-last <= reasonLines && veloxLine.MatchString(d.lines[i].text)
}

// completeVelox reads the fields under a Velox error. Errors nest through their reasons, and the innermost,
// whose fields close first, is the root.
func completeVelox(d *document, c candidate, diag *diagnosis) bool {
	if !strings.Contains(c.text, "Velox") || !veloxError.MatchString(c.text) {
		return false
	}
	fields := map[string]string{}
	for _, text := range d.following(c.at, 30, func(l line) bool { return !l.isFrame }) {
		m := veloxField.FindStringSubmatch(text)
		if m == nil {
			continue
		}
		fields[m[1]] = m[2]
		if m[1] == "Function" {
			break
		}
	}
	if len(fields) == 0 {
		return false
	}
	diag.cause = veloxError.FindString(c.text) + ":"
	diag.identity = nil
	for _, name := range []string{"Reason", "Expression", "Function"} {
		if fields[name] != "" {
			diag.cause += " " + name + ": " + shorten(fields[name], maxCause*2/3)
			diag.identity = append(diag.identity, fields[name])
		}
	}
	return true
}

var (
	ncclLastError = regexp.MustCompile(`^Last error:$`)
	ncclWarning   = regexp.MustCompile(`NCCL WARN (.+)`)
	ncclResult    = regexp.MustCompile(`^nccl[A-Z]\w+: `)
	// Parts of a reason that differ between ranks and runs.
	ncclVaries = regexp.MustCompile(`nccl-\w+|\S*<\d+>|\b[0-9a-f]{4,6}\b`)
	// NCCL has a name and a text for each result, and clients print either.
	ncclSpelling = strings.NewReplacer("nccl", "", "unhandled", "", " ", "", "_", "", "remoteprocessexited", "remoteerror")
)

// withNCCLReason adds what NCCL says went wrong, since its few result codes each cover many faults.
func withNCCLReason(d *document, c candidate, diag *diagnosis) bool {
	result := ncclSpelling.Replace(strings.ToLower(diag.identity[0]))
	diag.identity = []string{result}
	diag.cause = shorten(diag.cause, maxCause/2)
	j := d.find(c.at, 1, 1, ncclResult)
	if j >= 0 {
		name, _, _ := strings.Cut(d.lines[j].text, ":")
		diag.cause += " (" + name + ")"
	}
	reason := cmp.Or(d.ncclLastError(c.at), d.ncclWarning(c.at))
	if reason != "" {
		diag.cause += " Last error: " + reason
		diag.identity = append(diag.identity, ncclVaries.ReplaceAllString(reason, ""))
	}
	return true
}

func (d *document) ncclLastError(i int) string {
	j := d.find(i, 1, 3, ncclLastError)
	// The reason may be blank, and then other output follows.
	if j < 0 || j+1 == len(d.lines) || d.lines[j+1].number > d.lines[j].number+1 || d.lines[j+1].isFrame {
		return ""
	}
	return d.lines[j+1].text
}

func (d *document) ncclWarning(i int) string {
	j := d.findBefore(i, 200, ncclWarning)
	if j < 0 {
		return ""
	}
	return ncclWarning.FindStringSubmatch(d.lines[j].text)[1]
}
