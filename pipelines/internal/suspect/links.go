package suspect

import (
	"regexp"
	"strings"
)

var (
	// A squashed pull request ends its subject with the number, and a merged one starts with it.
	pullNumber = regexp.MustCompile(`\(#(\d+)\)\s*$|^Merge pull request #(\d+)`)
	remote     = regexp.MustCompile(`^(?:https?://([^/]+)|(?:ssh|git)://(?:[^/@]*@)?([^/:]+)(?::\d+)?|[^/@]+@([^/:]+):)/?(.+?)(?:\.git)?/*$`)
)

// links returns the pages of a commit and of its pull request, as far as the host is known.
func links(url, hash, subject string) (commit, pull string) {
	var number string
	if m := pullNumber.FindStringSubmatch(subject); m != nil {
		number = m[1] + m[2]
		pull = "#" + number
	}
	m := remote.FindStringSubmatch(url)
	if m == nil {
		return "", pull
	}
	host := m[1] + m[2] + m[3]
	site := "https://" + host + "/" + m[4]
	switch {
	case strings.Contains(host, "github") && number != "":
		return site + "/commit/" + hash, site + "/pull/" + number
	case strings.Contains(host, "github"):
		return site + "/commit/" + hash, ""
	case strings.Contains(host, "gitlab"):
		return site + "/-/commit/" + hash, pull
	}
	return "", pull
}
