// Package pins reads which commits of other repositories a project's files name. It runs nothing: of CMake, it
// understands the calls that declare a download, and variables that are set to one value.
package pins

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Pin is one repository as a file names it.
type Pin struct {
	Name    string  // what the file calls it
	Address Address // unknown if the files give only its name
	// Revision is a hash, a tag or a branch. It is empty if only running the build would tell.
	Revision string
	File     string

	format format
}

// format is a kind of file. Where two files pin one repository, the earlier format wins: a project keeps such a
// file in order to overrule what its CMake says.
type format int

const (
	submodule format = iota
	shaFile
	jsonFile
	cmakeFile
)

// Names returns what the repository may be called in another file, in lower case.
func (p Pin) Names() []string {
	names := []string{strings.ToLower(p.Name), strings.ToLower(p.Address.Name())}
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// Submodule is a commit that a tree has in place of a folder.
type Submodule struct{ Path, URL, Commit string }

// Tree is what Read needs of one commit.
type Tree struct {
	Files      map[string]string // the texts of those that Choose chose
	Submodules []Submodule
}

// Limits on what is read of one tree.
const (
	MaxFiles    = 400
	MaxFileSize = 1 << 20
)

var (
	// aside matches the folders whose pins are not those of the product.
	aside       = regexp.MustCompile(`(?i)(^|/)(\.[^/]+|tests?|testing|testdata|docs?|examples?|samples?|benchmarks?|node_modules)/`)
	cmakeName   = regexp.MustCompile(`(^|/)CMakeLists\.txt(\.in)?$|\.cmake(\.in)?$`)
	listsPins   = regexp.MustCompile(`(?i)^([^/]+/)?[^/]+$|version|pin|dep|lock|override|third|extern|cmake|cpm`)
	plainName   = regexp.MustCompile(`^\w[\w.+-]*$`)
	fullHash    = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	mentionedAt = regexp.MustCompile(`(?:(?:https?|ssh|git|file)://|git@)[^\s"'()]+`)
)

func formatOf(file string) (f format, ok bool) {
	switch {
	case path.Ext(file) == ".sha":
		return shaFile, true
	case path.Ext(file) == ".json":
		return jsonFile, listsPins.MatchString(file) && path.Base(file) != "package-lock.json"
	}
	return cmakeFile, cmakeName.MatchString(file)
}

// Choose returns the files that may hold pins. Past MaxFiles, those nearest the root are kept.
func Choose(files []string) []string {
	chosen := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, ok := formatOf(file)
		return !ok || aside.MatchString(file)
	})
	slices.SortStableFunc(chosen, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return chosen[:min(len(chosen), MaxFiles)]
}

// Read returns the pins of a tree, one for each repository.
func Read(tree Tree) []Pin {
	var all []Pin
	for _, m := range tree.Submodules {
		if address := ParseAddress(m.URL); address.Known() && !aside.MatchString(m.Path) {
			all = append(all, Pin{Name: address.Name(), Address: address, Revision: m.Commit, File: m.Path, format: submodule})
		}
	}
	cmake := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(tree.Files)) {
		switch f, _ := formatOf(file); f {
		case shaFile:
			all = append(all, inSHAFile(file, tree.Files[file])...)
		case jsonFile:
			all = append(all, inJSON(file, tree.Files[file])...)
		default:
			cmake[file] = tree.Files[file]
		}
	}
	all = append(all, inCMake(cmake)...)
	for i := range all {
		all[i].tidy()
		if !all[i].Address.Known() {
			all[i].Address = addressOf(all[i].Name, all, tree)
		}
	}
	return Decide(all)
}

// tidy drops what is no name or no revision, since both are shown and given to git.
func (p *Pin) tidy() {
	if !plainName.MatchString(p.Name) {
		p.Name = p.Address.Name()
	}
	if record.CheckPackageVersion(record.Git.Name(p.Name), p.Revision) != nil {
		p.Revision = ""
	}
}

// inSHAFile reads a file such as rapids-cmake.sha. One such as data.tar.sha is a checksum.
func inSHAFile(file, text string) []Pin {
	name := strings.TrimSuffix(path.Base(file), ".sha")
	hash := strings.TrimSpace(text)
	isChecksum := slices.Contains([]string{".jar", ".zip", ".gz", ".tgz", ".tar", ".so"}, path.Ext(name))
	if isChecksum || !record.IsHash(hash) {
		return nil
	}
	return []Pin{{Name: name, Revision: hash, File: file, format: shaFile}}
}

// addressOf looks for a repository's address among the other pins, and then anywhere in the files.
func addressOf(name string, others []Pin, tree Tree) Address {
	for _, other := range others {
		if other.Address.Known() && slices.Contains(other.Names(), strings.ToLower(name)) {
			return other.Address
		}
	}
	for _, file := range slices.Sorted(maps.Keys(tree.Files)) {
		for _, url := range mentionedAt.FindAllString(tree.Files[file], -1) {
			if address := ParseAddress(url); strings.EqualFold(address.Name(), name) {
				return address
			}
		}
	}
	return Address{}
}

// Decide returns one pin for each repository, among pins that are equally near the artifact. If two of one format
// disagree, as in the branches of an if(), the revision is unknown.
func Decide(all []Pin) []Pin {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b Pin) int { return cmp.Compare(a.format, b.format) })
	var decided []Pin
	formats := map[string]format{} // by name
	places := map[string]int{}     // in decided
	for _, p := range all {
		isOverruled := slices.ContainsFunc(p.Names(), func(name string) bool {
			earlier, pinned := formats[name]
			return pinned && earlier != p.format
		})
		if isOverruled || p.Name == "" {
			continue
		}
		for _, name := range p.Names() {
			formats[name] = p.format
		}
		key := cmp.Or(p.Address.Key(), strings.ToLower(p.Name))
		if i, seen := places[key]; !seen {
			places[key] = len(decided)
			decided = append(decided, p)
		} else if decided[i].Revision != p.Revision {
			decided[i].Revision = ""
		}
	}
	return decided
}
