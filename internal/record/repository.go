package record

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxChain is how many repositories are followed along one chain of pins.
const MaxChain = 5

var (
	hash         = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	revision     = regexp.MustCompile(`^\w[\w.+/-]*$`)
	unfitForName = regexp.MustCompile(`^\W|[^\w.+-]`)
)

// IsRepository reports whether a package's name is that of a git repository.
func IsRepository(name string) bool { return strings.HasPrefix(name, string(Git)+":") }

// IsHash reports whether a revision looks like a commit's hash, whole or abbreviated.
func IsHash(revision string) bool { return hash.MatchString(revision) }

// RepositoryName returns the package name of the repository at a URL or a path: git:cccl for https://host/NVIDIA/cccl.git.
func RepositoryName(url string) string {
	url = TrimRepository(url)
	last := url[strings.LastIndexAny(url, "/:")+1:]
	return Git.Name(unfitForName.ReplaceAllString(last, "_"))
}

// TrimRepository returns a URL without the endings that make no difference to git.
func TrimRepository(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
	return strings.TrimRight(url, "/")
}

func checkRevision(name, text string) error {
	if !revision.MatchString(text) || strings.Contains(text, "..") {
		return fmt.Errorf("%q is not a commit, a tag or a branch of %s", text, name)
	}
	return nil
}

// Repository returns the URL of a package of the ecosystem Git.
func (p Package) Repository() string {
	if len(p.From) == 0 {
		return ""
	}
	return p.From[0]
}

// Stays reports whether a hold only says that one of a package's several versions is to be left alone.
func (h Hold) Stays() bool { return slices.Contains(h.Replaces, h.Version) }

// HoldFor returns the hold that decides one checkout of a repository, if any does. The checkout would otherwise have
// the package's Version. The steps' scripts follow the same rules:
//
//  1. A hold with a From counts only for that URL.
//  2. A hold with an Asked decides the checkouts of that branch or tag, and no others.
//  3. Any other checkout is left alone if it has the commit of a hold that Stays.
//  4. Or else the first hold that has no Asked and does not stay decides it.
func HoldFor(holds []Hold, p Package) (Hold, bool) {
	holds = slices.DeleteFunc(slices.Clone(holds), func(h Hold) bool {
		return h.Name != p.Name || h.From != "" && TrimRepository(h.From) != TrimRepository(p.Repository())
	})
	rules := []func(Hold) bool{
		func(h Hold) bool { return h.Asked != "" && h.Asked == p.Asked },
		func(h Hold) bool { return h.Asked == "" && h.Stays() && h.Version == p.Version },
		func(h Hold) bool { return h.Asked == "" && !h.Stays() },
	}
	for _, decides := range rules {
		if i := slices.IndexFunc(holds, decides); i >= 0 {
			return holds[i], true
		}
	}
	return Hold{}, false
}
