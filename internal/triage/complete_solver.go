package triage

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// A solver's first line says that it failed, and the later ones say which packages conflict.

var (
	pipConflict    = regexp.MustCompile(`^The conflict is caused by:`)
	pipRequirement = regexp.MustCompile(`^(?:The user requested (?:\(constraint\) )?|([\w.-]+)\S* \S+ depends on )([\w.-]+)`)
)

func completePipConflict(d *document, c candidate, diag *diagnosis) bool {
	if !containsAny(c.text, []string{"have conflicting dependencies", "ResolutionImpossible"}) {
		return false
	}
	head := d.find(c.at, 1, 2, pipConflict)
	if head < 0 {
		head = d.findBefore(c.at, 60, pipConflict)
	}
	if head < 0 {
		return false
	}
	var reasons, pairs []string
	for _, text := range d.following(head, 200, func(l line) bool { return pipRequirement.MatchString(l.text) }) {
		// pip repeats a requirement for each version that it tried.
		pair := strings.Join(namesIn(text, pipRequirement), " ")
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
			reasons = append(reasons, text)
		}
	}
	if reasons == nil {
		return false
	}
	slices.Sort(pairs)
	diag.cause = oneLine(shorten(c.text, maxCause/3), d.lines[head].text, strings.Join(reasons, "; "))
	diag.identity = pairs
	return true
}

var (
	condaHeadline = regexp.MustCompile(`Could not solve for environment|Encountered problems while solving|UnsatisfiableError|PackagesNotFoundError|` +
		`ResolvePackageNotFound|The following packages? (?:are incompatible|could not be installed)`)
	condaItem = regexp.MustCompile(`^(?:[├└│]|- |Package \S+ conflicts for)`)
	// The package that an item is about, without the version and build that may be joined to its name.
	condaName = regexp.MustCompile(`^(?:[├└]─|- (?:package )?|Package) ?([A-Za-z_][\w.+]*(?:-[A-Za-z_][\w.+]*)*)`)
)

// completeCondaConflict reads conda's list or mamba's tree. Of a tree it takes the roots, and the last leaf.
func completeCondaConflict(d *document, c candidate, diag *diagnosis) bool {
	if c.kind != record.DependencyResolution || !condaHeadline.MatchString(c.text) {
		return false
	}
	first := d.find(c.at, 1, 4, condaItem)
	if first < 0 {
		return false
	}
	items := d.following(first-1, 400, func(l line) bool { return condaItem.MatchString(l.text) })
	var shown, names []string
	for n, text := range items {
		isRoot := d.lines[first+n].column() == d.lines[first].column() && !strings.HasPrefix(text, "│")
		if isRoot {
			names = append(names, namesIn(text, condaName)...)
		}
		if isRoot || n == len(items)-1 || len(items) <= 5 {
			shown = append(shown, strings.TrimLeft(text, "├└│─- "))
		}
	}
	if names == nil {
		return false
	}
	slices.Sort(names)
	diag.cause = oneLine(strings.TrimSuffix(c.text, ":")+":", strings.Join(shown, "; "))
	diag.identity = slices.Compact(names)
	return true
}

var (
	// A package in uv's or Poetry's prose: "a>=1", "a (1.0)", "a was not found", "no version of a".
	solverName = regexp.MustCompile(`([A-Za-z][\w.-]*)(?:\[[^\]]*\])?(?:[=~!]=|[<>{]| \([\d<>=^~*]| was not found)|versions? of ([\w.-]+)`)
	solverStep = regexp.MustCompile(`^(?:\(\d+\) )?(?:And b|B)ecause |^Thus, `)
)

// withUVReasons reads the indented lines under uv's "No solution found".
func withUVReasons(d *document, c candidate, diag *diagnosis) bool {
	margin := d.lines[c.at].column()
	reasons := d.following(c.at, 60, func(l line) bool {
		return (l.column() > margin || strings.HasPrefix(l.text, "╰─▶")) && !strings.HasPrefix(l.text, "hint:")
	})
	return withSolverProse(diag, shorten(c.text, maxCause/5), oneLine(reasons...))
}

// withPoetryReasons reads the steps that lead to Poetry's "version solving failed".
func withPoetryReasons(d *document, c candidate, diag *diagnosis) bool {
	steps := []string{c.text}
	for j := c.at - 1; j >= max(0, c.at-20); j-- {
		text := d.lines[j].text
		if !solverStep.MatchString(text) && !strings.HasPrefix(text, "and ") {
			break
		}
		steps = append(steps, text)
	}
	slices.Reverse(steps)
	return withSolverProse(diag, "", oneLine(steps...))
}

func withSolverProse(diag *diagnosis, headline, prose string) bool {
	if prose == "" {
		return false
	}
	diag.identity = namesIn(prose, solverName)
	if diag.identity == nil {
		diag.identity = []string{prose}
	}
	// The first step and the conclusion say most.
	const half = maxCause * 3 / 8
	if len(prose) > 2*half {
		prose = shorten(prose, half) + strings.ToValidUTF8(prose[len(prose)-half:], "")
	}
	diag.cause = oneLine(headline, prose)
	return true
}

var sbtConflict = regexp.MustCompile(`^\* ([\w.-]+:[\w.-]+):.* is selected over`)

// completeVersionConflict names the library that sbt would not evict.
func completeVersionConflict(d *document, c candidate, diag *diagnosis) bool {
	if !strings.Contains(c.text, "found version conflict(s)") {
		return false
	}
	j := d.find(c.at, 1, 3, sbtConflict)
	if j < 0 {
		return false
	}
	diag.cause = oneLine(c.text, d.lines[j].text)
	diag.identity = append(diag.identity, namesIn(d.lines[j].text, sbtConflict)...)
	return true
}
