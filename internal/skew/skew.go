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
	"path"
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

// Visible returns the skew that origins show by themselves.
func Visible(origins []record.Origin) []record.Finding {
	var findings []record.Finding
	for _, p := range pairs(slices.Concat(partsOf(origins)...)) {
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
	parts := partsOf(program.Origins)
	fetched := exampleUses(program)
	if len(parts)+len(fetched) < 2 {
		return nil, nil
	}
	for i, part := range parts {
		for j := range part {
			if program.Own[part[j].path] {
				part[j].namedBy = program.Project
			}
		}
		parts[i] = r.follow(ctx, part)
	}
	uses := slices.Concat(slices.Concat(parts...), r.resolve(ctx, fetched))
	compared := pairs(uses)
	compared = compared[:min(len(compared), maxPairs)]
	each(compared, func(p *pair) { r.measure(ctx, p) })

	// A repository that only leads to another, as rapids-cmake does, says less than the one that it leads to.
	slices.SortStableFunc(compared, func(a, b pair) int { return cmp.Compare(a.leadsTo(compared), b.leadsTo(compared)) })
	var findings []record.Finding
	for _, p := range compared {
		if p.between > 0 || p.sameAddress() {
			findings = append(findings, p.finding())
		}
	}
	return findings, r.problems
}

// partsOf returns the uses that each part names itself. Clones come last, so that a sentence begins with what was built.
func partsOf(origins []record.Origin) [][]use {
	var built, clones [][]use
	places := map[string]int{}
	for i, o := range origins {
		pin := pins.Pin{Name: o.Name, Address: pins.ParseAddress(o.Repository), Revision: o.Revision, File: o.File}
		u := use{Pin: pin, part: o.Path, path: o.Path, origin: &origins[i], via: []string{o.File}}
		if o.File == record.CloneFile {
			clones = append(clones, []use{u})
			continue
		}
		if _, seen := places[o.Path]; !seen {
			places[o.Path] = len(built)
			built = append(built, nil)
		}
		built[places[o.Path]] = append(built[places[o.Path]], u)
	}
	return append(built, clones...)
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

// maxPairs is how many pairs of commits are compared for one cell.
const maxPairs = 32

// pair is two uses that may be of one dependency, at different commits.
type pair struct {
	uses    [2]use
	paths   []string // of all the parts that have one of the two commits
	history pins.Address
	between int // in history
}

// forTests matches the frameworks that go into a project's tests, and not into what it ships.
var forTests = regexp.MustCompile(`(?i)^(googletest|gtest|(google)?benchmark|nvbench|catch2|doctest)$`)

// pairs returns each pair of commits once, with the first parts that have them.
func pairs(uses []use) []pair {
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool {
		return !record.IsHash(u.Revision) || slices.ContainsFunc(u.Names(), forTests.MatchString)
	})
	names := make([][]string, len(uses))
	for i, u := range uses {
		names[i] = u.Names()
	}
	var found []pair
	places := map[[2]string]int{}
	for i, a := range uses {
		for j := i + 1; j < len(uses); j++ {
			b := uses[j]
			if !alike(names[i], names[j]) || sameCommit(a.Revision, b.Revision) || mayDiffer(a, b) {
				continue
			}
			p := pair{uses: [2]use{a, b}}
			key := commitsKey(a.Revision, b.Revision)
			at, seen := places[key]
			if !seen {
				at = len(found)
				places[key] = at
				found = append(found, p)
			} else if p.sameAddress() && !found[at].sameAddress() {
				found[at].uses = p.uses
			}
			found[at].addPath(a.path)
			found[at].addPath(b.path)
		}
	}
	return found
}

// commitsKey is equal for two hashes in either order, however they are abbreviated.
func commitsKey(a, b string) [2]string {
	const shortest = 7
	return [2]string{min(a, b)[:shortest], max(a, b)[:shortest]}
}

// SameCommits reports whether two findings are about the same two commits.
func SameCommits(a, b record.Finding) bool {
	if a.Skew == nil || b.Skew == nil {
		return false
	}
	return commitsKey(a.Skew.Parts[0].Commit, a.Skew.Parts[1].Commit) == commitsKey(b.Skew.Parts[0].Commit, b.Skew.Parts[1].Commit)
}

func sameCommit(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// alike reports whether two repositories share a name, or one has the other's with a word added, as a mirror may.
func alike(these, those []string) bool {
	extends := func(long, short string) bool {
		before, after, found := strings.Cut(long, short)
		return found && (before == "" || strings.HasSuffix(before, "-")) && (after == "" || after[0] == '-')
	}
	for _, a := range these {
		if slices.ContainsFunc(those, func(b string) bool { return extends(a, b) || extends(b, a) }) {
			return true
		}
	}
	return false
}

// mayDiffer reports whether two uses have different commits in a sound program.
func mayDiffer(a, b use) bool {
	if a.path != "" && a.path == b.path && (!a.isStamp() || !b.isStamp()) {
		return true // a part's pins have been weighed against each other
	}
	if a.surrounds(b) || b.surrounds(a) {
		return true
	}
	if !a.isStamp() || !b.isStamp() {
		return false
	}
	// Modules of one repository may each have their own releases. The same version-info file is of the same module.
	sameModule := a.Name != "" && a.Name == b.Name
	haveVersions := a.origin.Version != "" && b.origin.Version != ""
	return !sameModule && haveVersions && a.origin.Version != b.origin.Version
}

// isStamp reports whether the part's build wrote the commit down as its own.
func (u use) isStamp() bool {
	return u.origin != nil && !u.origin.Pinned && u.File != record.CloneFile
}

// surrounds reports whether u is the checkout that the other part lies in. That is where the user works, and no input.
func (u use) surrounds(other use) bool {
	if u.File != record.CloneFile {
		return false
	}
	return u.path == "." || strings.HasPrefix(other.path, u.path+"/")
}

func (p *pair) addPath(name string) {
	if name != "" && !slices.Contains(p.paths, name) {
		p.paths = append(p.paths, name)
	}
}

func (p pair) sameAddress() bool {
	return p.uses[0].Address.Known() && p.uses[0].Address.Key() == p.uses[1].Address.Key()
}

// leadsTo counts the pairs with a commit that one of this pair's commits pins.
func (p pair) leadsTo(all []pair) (n int) {
	for _, other := range all {
		via := strings.Join(slices.Concat(other.uses[0].via, other.uses[1].via), " ")
		if strings.Contains(via, p.uses[0].label()) || strings.Contains(via, p.uses[1].label()) {
			n++
		}
	}
	return n
}

func (p pair) finding() record.Finding {
	address := cmp.Or(p.history, p.uses[0].Address)
	s := record.CommitSkew{Dependency: address.Name(), Repository: address.String(), Between: p.between}
	sameName := path.Base(p.uses[0].part) == path.Base(p.uses[1].part)
	for i, u := range p.uses {
		if strings.EqualFold(u.Name, s.Dependency) && u.Name != strings.ToLower(u.Name) {
			s.Dependency = u.Name // CCCL, as people write it
		}
		s.Parts[i] = record.SkewPart{Name: u.part, Commit: u.Revision, Via: u.via}
		switch {
		case u.path != "" && p.uses[0].path == p.uses[1].path:
			s.Parts[i].Name = path.Base(u.part) + "!/" + u.File
		case !sameName && u.File != record.CloneFile:
			s.Parts[i].Name = path.Base(u.part)
		}
	}
	return s.Finding(p.paths)
}
