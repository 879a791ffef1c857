// Package skew finds two parts of one program that were built on different commits of one dependency.
//
// A part is a jar or a library that names its origin, a clone, or the example with what its cell fetched. Each part
// has a list of uses: a dependency and its commit. For the plugin of a native Spark job:
//
//	plugin.jar   spark-rapids-jni 706afe35   from its version-info.properties
//	             rapids-cmake     7e3122c5   from a .sha file of spark-rapids-jni
//	             CCCL             05e019af   from a versions.json of spark-rapids-jni, which overrules rapids-cmake's
//	the example  CCCL             e21d6071   as it was fetched
//
// Two uses are of one dependency if their addresses are the same but for spelling, or if their names are alike and
// one of the two repositories has both commits in one history.
package skew

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// use is a dependency that a part was built on. Its Revision is a hash, unless it is yet to be resolved.
type use struct {
	pins.Pin
	part    string
	path    string         // the part's file; "" for the example
	origin  *record.Origin // set if the part itself says so
	namedBy pins.Address   // the repository or the project that gave Address; unknown for a stranger's jar
	via     []string
}

// hasCommit reports whether Revision is a hash. Digits alone are likelier a tag, such as 20240116.
func (u use) hasCommit() bool {
	return record.IsHash(u.Revision) && strings.ContainsAny(u.Revision, "abcdef")
}

var testFramework = regexp.MustCompile(`^(googletest|gtest|(google)?benchmark|nvbench|catch2|doctest)$`)

// isForTests reports whether the dependency goes into a project's tests, and not into what it ships.
func (u use) isForTests() bool { return slices.ContainsFunc(u.Names(), testFramework.MatchString) }

// isStamp reports whether the part's build wrote the commit down as its own.
func (u use) isStamp() bool {
	return u.origin != nil && !u.origin.Pinned && u.File != record.CloneFile
}

// Visible returns the skew that origins show by themselves.
func Visible(origins []record.Origin) []record.Finding {
	var findings []record.Finding
	built, clones := partsOf(origins)
	for _, p := range pairs(append(slices.Concat(built...), clones...)) {
		if p.sameAddress() {
			findings = append(findings, p.finding())
		}
	}
	return findings
}

// Program is what is known of a failed cell's parts.
type Program struct {
	Origins []record.Origin
	Own     map[string]bool  // the Paths of the origins that are files of the project, and so no stranger's
	Fetched []record.Package // the repositories that the cell got, in the order of its steps
	Project pins.Address     // the project's folder
	Sources []pins.Address   // wherever else the project takes things from
}

// Find follows the pins of a program's parts, and returns their skew. It passes over the repositories that it may
// not or cannot read, and returns an error for each.
func Find(ctx context.Context, repositories Repositories, program Program) ([]record.Finding, []error) {
	r := newReader(repositories, program)
	built, clones := partsOf(program.Origins)
	fetched := exampleUses(program)
	if len(built)+len(fetched) < 2 {
		return Visible(program.Origins), nil
	}
	// What the example and its clones pin is not followed, since the cell has seen what they really got.
	example := append(r.resolve(ctx, fetched), clones...)
	isEnough := func(decided names) bool {
		isOpen := func(u use) bool { return !decided.has(u.Pin) }
		return len(built) == 1 && !slices.ContainsFunc(example, isOpen)
	}
	var uses []use
	for _, part := range built {
		for i := range part {
			if program.Own[part[i].path] {
				part[i].namedBy = program.Project
			}
		}
		uses = append(uses, r.follow(ctx, part, isEnough)...)
	}
	compared := pairs(append(uses, example...))
	compared = compared[:min(len(compared), maxPairs)]
	each(compared, func(p *pair) { r.measure(ctx, p) })

	// The further two commits are apart, the likelier they are to disagree.
	slices.SortStableFunc(compared, func(a, b pair) int { return cmp.Compare(b.between, a.between) })
	var findings []record.Finding
	for _, p := range compared {
		// A history with nothing between two hashes has shown that one is of an annotated tag.
		if p.between > 0 || p.sameAddress() && !p.history.Known() {
			findings = append(findings, p.finding())
		}
	}
	return findings, r.problems
}

// partsOf returns the uses that each jar or library names itself, and those that are clones.
func partsOf(origins []record.Origin) (built [][]use, clones []use) {
	places := map[string]int{}
	for i, o := range origins {
		pin := pins.Pin{Name: o.Name, Address: pins.ParseAddress(o.Repository), Revision: o.Revision, File: o.File}
		u := use{Pin: pin, part: o.Path, path: o.Path, origin: &origins[i], via: []string{o.File}}
		if o.File == record.CloneFile {
			clones = append(clones, u)
			continue
		}
		if _, seen := places[o.Path]; !seen {
			places[o.Path] = len(built)
			built = append(built, nil)
		}
		built[places[o.Path]] = append(built[places[o.Path]], u)
	}
	return built, clones
}

// exampleUses returns what the cell fetched, the last step's first. Where it has one repository at several commits,
// the earlier ones are named by their steps.
func exampleUses(program Program) []use {
	var uses []use
	lastStep := map[string]string{}
	for _, p := range slices.Backward(program.Fetched) {
		_, name := record.SplitName(p.Name)
		pin := pins.Pin{Name: name, Address: pins.ParseAddress(p.Repository()), Revision: p.Version}
		u := use{Pin: pin, part: "the example", namedBy: program.Project}
		key := cmp.Or(pin.Address.Key(), name)
		switch step, seen := lastStep[key]; {
		case !seen:
			lastStep[key] = p.Step
		case step == p.Step || p.Step == "":
			u.part = "another part of the example"
		default:
			u.part = "the example's " + p.Step + " step"
		}
		uses = append(uses, u)
	}
	return uses
}
