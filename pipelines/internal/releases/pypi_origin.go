package releases

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"
)

// projectLink is a URL in a release's metadata.
type projectLink struct{ label, url string }

func originOnPyPI(ctx context.Context, q PackageQuery, version string) (Origin, error) {
	files, err := pythonFiles(ctx, q)
	if err != nil {
		return Origin{}, err
	}
	origin := originInLinks(projectLinks(ctx, q, fileWithMetadata(files, version)), version)
	if m := commitInVersion.FindStringSubmatch(version); m != nil && !isDateStamp.MatchString(m[1]+m[2]) {
		origin.Revision = m[1] + m[2]
	}
	return origin, nil
}

// fileWithMetadata returns a file of the version, a wheel if there is one. If the index has dropped that version, any
// other still names the repository.
func fileWithMetadata(files []pythonFile, version string) pythonFile {
	best := files[len(files)-1]
	for _, file := range files {
		if semver.PyPI.Compare(file.version, version) != 0 {
			continue
		}
		if strings.HasSuffix(file.url.Path, ".whl") {
			return file
		}
		best = file
	}
	return best
}

// projectLinks tries the cheapest way first. An index need not offer either of the first two.
func projectLinks(ctx context.Context, q PackageQuery, file pythonFile) []projectLink {
	metadata := *file.url
	metadata.Path += ".metadata"
	metadata.RawPath = ""
	if text, _, err := getPython(ctx, q.Env, &metadata); err == nil && bytes.Contains(text, []byte("Metadata-Version:")) {
		return linksInMetadata(string(text))
	}
	if links := linksInAPI(ctx, q, file); links != nil {
		return links
	}
	archive, _, _ := getPython(ctx, q.Env, file.url) // without it, the origin is unknown
	return linksInMetadata(cmp.Or(metadataInZip(archive), metadataInTar(archive)))
}

func linksInAPI(ctx context.Context, q PackageQuery, file pythonFile) (links []projectLink) {
	if path.Base(file.location.Path) != "simple" {
		return nil
	}
	var answer struct {
		Info struct {
			HomePage string            `json:"home_page"`
			URLs     map[string]string `json:"project_urls"`
		}
	}
	text, _, err := getPython(ctx, q.Env, file.location.JoinPath("../pypi", q.Name, file.version, "json"))
	if err != nil || json.Unmarshal(text, &answer) != nil {
		return nil
	}
	for _, label := range slices.Sorted(maps.Keys(answer.Info.URLs)) {
		links = append(links, projectLink{label, answer.Info.URLs[label]})
	}
	return append(links, projectLink{"Home-page", answer.Info.HomePage})
}

func metadataInZip(archive []byte) string {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return ""
	}
	for _, pattern := range []string{"*.dist-info/METADATA", "*/PKG-INFO"} {
		if names, _ := fs.Glob(files, pattern); len(names) > 0 {
			text, _ := fs.ReadFile(files, names[0])
			return string(text)
		}
	}
	return ""
}

func metadataInTar(archive []byte) string {
	plain, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return ""
	}
	files := tar.NewReader(plain)
	for {
		header, err := files.Next()
		if err != nil {
			return ""
		}
		if matches, _ := path.Match("*/PKG-INFO", header.Name); matches {
			text, _ := io.ReadAll(io.LimitReader(files, maxAnswer))
			return string(text)
		}
	}
}

var linkInMetadata = regexp.MustCompile(`(?im)^(?:Project-URL: *([^,\n]*),|(Home-page|Download-URL):) *(\S+)`)

func linksInMetadata(text string) (links []projectLink) {
	header, _, _ := strings.Cut(strings.ReplaceAll(text, "\r", ""), "\n\n")
	for _, m := range linkInMetadata.FindAllStringSubmatch(header, -1) {
		links = append(links, projectLink{m[1] + m[2], m[3]})
	}
	return links
}

var (
	sourceLabel = regexp.MustCompile(`(?i)^(source|repo|code$|git|vcs|scm)`)
	homeLabel   = regexp.MustCompile(`(?i)^home`)
	otherLabel  = regexp.MustCompile(`(?i)fund|sponsor|donat|conduct`)
	// onForge matches the repository in a URL of any of its pages. GitLab's groups nest, so its pages begin with /-/.
	onForge = regexp.MustCompile(`^https?://(?:www\.)?(?:((?:github\.com|bitbucket\.org|codeberg\.org)/[^/#?]+/[^/#?]+)|` +
		`(gitlab\.[^/]+/[^/#?]+/[^#?]+?)(?:/-/|/(?:issues|tree|blob)\b|/?$|[#?]))`)
	revisionInLink = regexp.MustCompile(`/(?:tree|commit|releases/tag)/([^/#?]+)|\.git@([^/#?]+)`)
	isCommitHash   = regexp.MustCompile(`^[0-9a-f]{7,40}$`)
	isDateStamp    = regexp.MustCompile(`^20\d{6,12}$`)
)

// originInLinks trusts a link to the source most, then the home page, and then one such as the issue tracker's.
func originInLinks(links []projectLink, version string) (origin Origin) {
	rank := func(link projectLink) int {
		switch {
		case sourceLabel.MatchString(link.label):
			return 0
		case homeLabel.MatchString(link.label):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(links, func(a, b projectLink) int { return cmp.Compare(rank(a), rank(b)) })
	for _, link := range links {
		repository := repositoryInLink(link)
		origin.URL = cmp.Or(origin.URL, repository)
		m := revisionInLink.FindStringSubmatch(link.url)
		if m == nil || repository == "" || repository != origin.URL {
			continue
		}
		// A branch says nothing of this release.
		revision, _ := url.PathUnescape(m[1] + m[2])
		isTag := strings.HasSuffix(revision, version) && !strings.ContainsAny(strings.TrimSuffix(revision, version), "0123456789")
		if isTag || isCommitHash.MatchString(revision) {
			origin.Revision = cmp.Or(origin.Revision, revision)
		}
	}
	return origin
}

// repositoryInLink returns "" unless the link is to a git repository, or to a page of one.
func repositoryInLink(link projectLink) string {
	address := strings.TrimPrefix(link.url, "git+")
	if before, _, found := strings.Cut(address, ".git@"); found {
		address = before + ".git"
	}
	if otherLabel.MatchString(link.label) || strings.Contains(address, "github.com/sponsors/") {
		return ""
	}
	if m := onForge.FindStringSubmatch(address); m != nil {
		return "https://" + strings.TrimSuffix(m[1]+m[2], ".git")
	}
	isRepository := sourceLabel.MatchString(link.label) || strings.HasSuffix(address, ".git") || strings.HasPrefix(address, "file://")
	if !isRepository {
		return ""
	}
	if page := revisionInLink.FindStringIndex(address); page != nil {
		address = address[:page[0]]
	}
	return strings.TrimSuffix(address, "/")
}
