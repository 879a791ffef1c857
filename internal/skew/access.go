package skew

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/pins"
)

// access decides which repositories may be read. A jar from a registry is a stranger's text, and so is all that it
// leads to. It must not point git at this machine's files, at its private network, or at a server that would get the
// user's ssh key. The list has the places that the project itself takes things from.
type access []pins.Address

var (
	domainName  = regexp.MustCompile(`\.[a-z][a-z-]+$`) // which no spelling of an IP address is
	privateName = regexp.MustCompile(`\.(localhost|localdomain|local|internal|lan|home|corp|arpa|svc)$`)
)

// allows reports whether a repository may be read, given the one that named it.
func (a access) allows(at, namedBy pins.Address) bool {
	switch {
	case !at.Known():
		return false
	case namedBy.IsLocal(), isPublic(at):
		return true
	}
	return isBeside(at, namedBy) || slices.ContainsFunc(a, func(trusted pins.Address) bool { return isBeside(at, trusted) })
}

func isPublic(at pins.Address) bool {
	if at.IsLocal() || at.Scheme == "ssh" {
		return false
	}
	hasPort := at.Host != at.Hostname()
	return !hasPort && domainName.MatchString(at.Host) && !privateName.MatchString(at.Host)
}

// isBeside reports whether a repository is on the same server as a trusted place, or below the folder that has it.
func isBeside(at, trusted pins.Address) bool {
	if !trusted.Known() || at.IsLocal() != trusted.IsLocal() {
		return false
	}
	if at.IsLocal() {
		// Nothing is beside a folder at the root, since no path begins with two slashes.
		return at.Key() == trusted.Key() || strings.HasPrefix(at.Path, path.Dir(trusted.Key())+"/")
	}
	return at.Host == trusted.Host && (at.Scheme == trusted.Scheme || at.Scheme == "https")
}
