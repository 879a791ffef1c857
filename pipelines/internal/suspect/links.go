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
	host, site := siteOf(url)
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

// siteOf returns a repository's host and its page, or nothing for a local one.
func siteOf(url string) (host, site string) {
	m := remote.FindStringSubmatch(url)
	if m == nil {
		return "", ""
	}
	host = m[1] + m[2] + m[3]
	return host, "https://" + host + "/" + m[4]
}

// compareLink returns the page with the commits between two revisions, if both and the host are known.
func compareLink(url, good, bad string, goodIsNewer bool) string {
	revisions := good + "..." + bad
	if goodIsNewer {
		revisions = bad + "..." + good
	}
	switch host, site := siteOf(url); {
	case good == "" || bad == "" || good == bad:
	case strings.Contains(host, "github"):
		return site + "/compare/" + revisions
	case strings.Contains(host, "gitlab"):
		return site + "/-/compare/" + revisions
	}
	return ""
}
