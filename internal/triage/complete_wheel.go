package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

// pip, uv and Poetry build a wheel in a child process, and show its output between lines of their own.

const wheelHint = "This package was built from source, and that failed: use a version with a wheel for this Python, or install what its build needs."

var (
	buildOutputEnd = regexp.MustCompile(`^(?:\[end of output\]|(?i:note): This error originates|hint: |-{20,}$)`)
	// What a build's output holds besides its messages.
	buildFiller = regexp.MustCompile(`^(?:\[std(?:out|err)\]|[│╰├]|cause: |exit code)`)
	// The package being built. pip names it only when it starts on it, unless it gets as far as the wheel.
	builtPackage = regexp.MustCompile("^(?:× |error: )?(?:Building wheel for |Failed to (?:download and )?build:? `|Collecting )([A-Za-z][\\w.-]*)|^(?:Processing|Obtaining) ")
	// Poetry builds several at once, and says afterwards which one failed.
	poetryPackage = regexp.MustCompile(`not a problem with poetry but with ([\w.-]+)`)
)

var buildFailedTexts = []string{"did not run successfully", "build backend returned an error", "Build backend failed", "Backend subprocess exited", "ChefBuildError"}

// withBuildOutput blames the last message of a build whose output no rule knows.
func withBuildOutput(d *document, c candidate, diag *diagnosis) bool {
	margin := d.lines[c.at].column()
	output := d.following(c.at, 5000, func(l line) bool {
		return l.column() >= margin && (l.indented || buildFiller.MatchString(l.text)) && !buildOutputEnd.MatchString(l.text)
	})
	chosen := ""
	for n, text := range output {
		l := d.lines[c.at+1+n]
		isMessage := l.class != noise && !l.isFrame && !buildFiller.MatchString(text) && !epilogue.MatchString(text)
		if isMessage && (errorWord.MatchString(text) || !errorWord.MatchString(chosen)) {
			chosen = text
			diag.line = l.number
		}
	}
	if chosen == "" {
		return false
	}
	diag.cause = chosen
	diag.identity = []string{chosen}
	return true
}

// nameFailedPackage says in which package's build a fault occurred. One that no rule knows is then that package's.
func (d *document) nameFailedPackage(c candidate, diag *diagnosis) {
	l := d.lines[c.at]
	if l.column() == 0 && c.rank != rankWrapper || diag.kind.Infra() {
		return // a build's output is indented
	}
	start := d.buildStart(c.at)
	if start < 0 {
		return
	}
	if diag.kind == record.Unknown {
		diag.kind = record.DependencyResolution
		diag.hint = wheelHint
		diag.identity = diag.identity[:min(1, len(diag.identity))] // without the installer's last message
	}
	name := d.packageOfBuild(start, c.at)
	if name == "" {
		return
	}
	diag.cause = shorten(diag.cause, maxCause-100) + " (while building " + name + ")"
	if diag.kind == record.DependencyResolution && c.rank <= rankToolReason {
		diag.identity = append(diag.identity, strings.ToLower(name))
	}
}

// packageOfBuild names the package whose build is announced at line start and failed at line i, or returns "".
func (d *document) packageOfBuild(start, i int) string {
	j := d.find(i, 1, 60, poetryPackage)
	if j >= 0 {
		return poetryPackage.FindStringSubmatch(d.lines[j].text)[1]
	}
	j = d.findBefore(start+1, 25, builtPackage)
	if j < 0 {
		return ""
	}
	return builtPackage.FindStringSubmatch(d.lines[j].text)[1]
}

// buildStart returns the line that announces the failed build in whose output line i is, or -1.
func (d *document) buildStart(i int) int {
	for j := i; j >= max(0, i-5000); j-- {
		l := d.lines[j]
		switch {
		case containsAny(l.text, buildFailedTexts):
			return j
		case l.test > 0, l.column() == 0, l.text == "[end of output]":
			return -1
		}
	}
	return -1
}
