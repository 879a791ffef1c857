package inspect

import (
	"archive/zip"
	"cmp"
	"io"
	"path"
	"regexp"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
)

// A stamp is a file in which a build says which commit it was of.
var (
	stampFile     = regexp.MustCompile(`version-info\.properties$|(^|/)git\.properties$|^META-INF/MANIFEST\.MF$`)
	stampRevision = stampField(`revision|git\.commit\.id(?:\.full|\.abbrev)?|implementation-build|change|` +
		`(?:x-|build-|implementation-)*(?:scm|git|build|vcs)-(?:revision|commit|commit-id|commit-hash|head-rev|sha|sha-1|hash)`)
	stampURL = stampField(`git\.remote\.origin\.url|git-remote-origin-url|module-origin|` +
		`(?:x-|build-|implementation-)*(?:scm|git|vcs)-(?:url|repository|repo|remote|connection)`)
	plainURL     = stampField(`url`)
	stampVersion = stampField(`version|git\.build\.version`)
	// OSGi's header: Bundle-SCM: url="…",connection="scm:git:…",tag="…"
	bundleURL      = regexp.MustCompile(`(?im)^bundle-scm:(?:.*[ ,])?connection="?([^",\s]+)`)
	bundleRevision = regexp.MustCompile(`(?im)^bundle-scm:(?:.*[ ,])?tag="?(\w+)`)
	// A number is a date, a build's or Subversion's. A build may add to a hash, as in "16abfe5; 2016-03-17" or "16abfe5-dirty".
	leadingHash = regexp.MustCompile(`^[0-9a-f]{7,64}\b`)
	// unfold undoes a manifest's folded lines, and the escapes of properties.
	unfold = strings.NewReplacer("\r\n ", "", "\n ", "", `\`, "")
)

const (
	manifestFile = "META-INF/MANIFEST.MF"
	maxStamp     = 1 << 20
)

// stampField matches the lines of properties or of a manifest that have one of some names.
func stampField(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(?:` + names + `) *[=:] *(\S[^\r\n]*)`)
}

// Stamps returns what a jar says of the commits that it was built from, without a Path. A jar may have the stamps
// of the libraries that were merged into it.
func Stamps(jar *zip.Reader) []record.Origin {
	var origins []record.Origin
	for _, entry := range jar.File {
		if !stampFile.MatchString(entry.Name) {
			continue
		}
		if origin, ok := parseStamp(entry.Name, readText(entry)); ok {
			origins = append(origins, origin)
		}
	}
	return origins
}

// readText returns as much of a small entry as can be read.
func readText(entry *zip.File) string {
	content, err := entry.Open()
	if err != nil {
		return ""
	}
	defer content.Close()
	text, _ := io.ReadAll(io.LimitReader(content, maxStamp))
	return string(text)
}

// parseStamp reports false if the text names no commit.
func parseStamp(file, text string) (origin record.Origin, ok bool) {
	text = unfold.Replace(text)
	if file == manifestFile {
		text, _, _ = strings.Cut(text, "\nName: ") // the main section ends
	}
	for _, m := range append(stampRevision.FindAllStringSubmatch(text, -1), bundleRevision.FindAllStringSubmatch(text, -1)...) {
		hash := leadingHash.FindString(m[1])
		if strings.ContainsAny(hash, "abcdef") && len(hash) > len(origin.Revision) {
			origin.Revision = hash
		}
	}
	first := func(field *regexp.Regexp) string {
		if m := field.FindStringSubmatch(text); m != nil {
			return strings.TrimSpace(m[1])
		}
		return ""
	}
	url := cmp.Or(first(stampURL), first(bundleURL))
	if url == "" && file != manifestFile { // in a manifest it is a home page, which many projects may share
		url = first(plainURL)
	}
	origin.File = printable(file)
	origin.Repository = pins.ParseAddress(url).String()
	origin.Version = printable(first(stampVersion))
	if name, isNamed := strings.CutSuffix(path.Base(origin.File), "-version-info.properties"); isNamed {
		origin.Name = name
	}
	return origin, origin.Revision != ""
}
