package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

// Gradle prints a chain of causes, each indented under the one that it explains:
//
//	* What went wrong:
//	Execution failed for task ':app:compileJava'.
//	> Could not resolve all files for configuration ':app:compileClasspath'.
//	   > Could not resolve org.wren:core:1.0.
//	      > No matching variant of org.wren:core:1.0 was found.

const gradleHeadline = "* What went wrong:"

var (
	gradleChainEnd = regexp.MustCompile(`^(?:\* [A-Z]|BUILD FAILED|={20})`)
	gradleTask     = regexp.MustCompile(`^Execution failed for task '([^']+)'`)
	gradleModule   = regexp.MustCompile(`(?:Could not resolve|No matching variant of) ([\w.-]+:[\w.-]+):`)
	// Roots that only point to earlier output, or that other rules read better.
	gradlePointer = regexp.MustCompile(`non-zero exit value|Compilation (?:failed|error)|failing tests|No tests found|[Ss]ee (?:the )?(?:log|report|.* output)|\w(?:Exception|Error)\b`)
)

// gradleRoot returns the deepest cause of the first chain under the headline at line head, and where the chains end.
func (d *document) gradleRoot(head int) (root, end int) {
	end = head + len(d.following(head, 150, func(l line) bool { return !gradleChainEnd.MatchString(l.text) }))
	root = min(head+1, end)
	depth := -1
	for j := root; j <= end; j++ {
		l := d.lines[j]
		if !strings.HasPrefix(l.text, "> ") {
			continue
		}
		if l.column() <= depth && depth > d.lines[head].column() {
			break // a second chain
		}
		root = j
		depth = l.column()
	}
	return root, end
}

// gradleSaysWhy reports whether the chain under line i holds a reason of its own.
func gradleSaysWhy(d *document, i int) bool {
	root, _ := d.gradleRoot(i)
	return root > i && !gradlePointer.MatchString(d.lines[root].text)
}

// completeGradle adds to a line of a chain what it lacks: the root, or what the root is about.
func completeGradle(d *document, c candidate, diag *diagnosis) bool {
	head := d.findPrefixBefore(c.at, 150, gradleHeadline)
	if head < 0 {
		return false
	}
	root, end := d.gradleRoot(head)
	if c.at > end || root == head {
		return false
	}
	first := d.lines[head+1].text
	reason := d.gradleReason(root, end)
	switch {
	case c.at == head:
		diag.cause = reason
		if root > head+1 {
			diag.cause = oneLine(shorten(first, maxCause/4), reason)
		}
		diag.line = d.lines[root].number
		diag.identity = append(namesIn(first, gradleTask), d.lines[root].text)
	case c.kind == record.Timeout:
		diag.cause = oneLine(first, c.text)
		diag.identity = append(diag.identity, namesIn(first, gradleTask)...)
	case c.kind == record.JDKMismatch:
		j := d.findBefore(c.at+1, c.at-head, gradleModule)
		if j >= 0 {
			module := gradleModule.FindStringSubmatch(d.lines[j].text)[1]
			diag.cause = module + ": " + strings.TrimLeft(c.text, "-> ")
			diag.identity = append(diag.identity, module)
		}
	case c.at < root && c.rank <= rankUnresolved:
		diag.cause = oneLine(shorten(c.text, maxCause/3), reason)
		if c.rank < rankUnresolved {
			diag.identity = []string{d.lines[root].text} // the line that matched names no module
		}
	}
	return true
}

// gradleReason returns the root of a chain, with the next lines if it announces them.
func (d *document) gradleReason(root, end int) string {
	text := d.lines[root].text
	if !strings.HasSuffix(text, ":") {
		return text
	}
	more := d.following(root, min(3, end-root), func(line) bool { return true })
	return oneLine(text, oneLine(more...))
}
