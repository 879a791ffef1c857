package skew

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// maxPairs is how many pairs of commits are compared for one cell.
const maxPairs = 32

// pair is two uses that may be of one dependency, at different commits.
type pair struct {
	uses    [2]use
	paths   []string // of all the parts that have one of the two commits
	history pins.Address
	between int // in history
}

// pairs returns each pair of commits once, with the first parts that have them.
func pairs(uses []use) []pair {
	uses = slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return !u.hasCommit() || u.isForTests() })
	called := make([][]string, len(uses))
	for i, u := range uses {
		called[i] = u.Names()
	}
	var found []pair
	places := map[[2]string]int{}
	for i, a := range uses {
		for j := i + 1; j < len(uses); j++ {
			b := uses[j]
			if !alike(called[i], called[j]) || sameCommit(a.Revision, b.Revision) || mayDiffer(a, b) {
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
