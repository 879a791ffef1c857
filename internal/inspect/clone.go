package inspect

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
)

var originURL = regexp.MustCompile(`(?m)^\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)`)

// cloneOrigins reads where each clone is from and which commit it has. It reads git's files itself, since git would
// obey the clone's configuration.
func cloneOrigins(clones []source) []record.Origin {
	var origins []record.Origin
	for _, clone := range clones {
		// A submodule's or a work tree's .git is a file that says where the folder is.
		own := pointedTo(clone.onDisk, ".git", "gitdir:")
		own = cmp.Or(own, filepath.Join(clone.onDisk, ".git"))
		shared := cmp.Or(pointedTo(own, "commondir", ""), own)
		m := originURL.FindStringSubmatch(readSmall(filepath.Join(shared, "config")))
		commit := headOf(own, shared)
		if m != nil && record.IsHash(commit) {
			url := pins.ParseAddress(m[1]).String()
			origins = append(origins, record.Origin{Path: printable(clone.name), File: record.CloneFile, Repository: url, Revision: commit})
		}
	}
	return origins
}

// pointedTo returns the path that a file in dir has after a prefix, or "".
func pointedTo(dir, file, prefix string) string {
	target := strings.TrimSpace(strings.TrimPrefix(readSmall(filepath.Join(dir, file)), prefix))
	if target == "" || filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

func headOf(own, shared string) string {
	head := strings.TrimSpace(readSmall(filepath.Join(own, "HEAD")))
	ref, onBranch := strings.CutPrefix(head, "ref: ")
	if !onBranch || !filepath.IsLocal(ref) {
		return head
	}
	if loose := readSmall(filepath.Join(shared, ref)); loose != "" {
		return strings.TrimSpace(loose)
	}
	for line := range strings.Lines(readSmall(filepath.Join(shared, "packed-refs"))) {
		if commit, found := strings.CutSuffix(line, " "+ref+"\n"); found {
			return commit
		}
	}
	return ""
}
