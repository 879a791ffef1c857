package releases

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// buildStamp is a file in a jar that says what was built.
type buildStamp struct {
	Origin
	file string
}

// originInJar returns what a jar says of its source. It is zero if the jar cannot be read, as when there is none.
func originInJar(ctx context.Context, repositories mavenRepositories, name, version, urlInPOM string) Origin {
	content, err := repositories.openArtifact(ctx, name, version, ".jar")
	if err != nil {
		return Origin{}
	}
	defer content.Close()
	// A jar with native libraries may have hundreds of megabytes.
	copied, err := os.CreateTemp("", "faultline-jar-")
	if err != nil {
		return Origin{}
	}
	defer os.Remove(copied.Name())
	defer copied.Close()
	size, err := io.Copy(copied, content)
	if err != nil {
		return Origin{}
	}
	jar, err := zip.NewReader(copied, size)
	if err != nil {
		return Origin{}
	}
	_, artifact, _ := strings.Cut(name, ":")
	return ownStamp(stampsIn(jar, mavenBase(version)), artifact, urlInPOM)
}

// ownStamp chooses among the stamps of a jar, which may have those of the libraries that were merged into it.
func ownStamp(stamps []buildStamp, artifact, urlInPOM string) Origin {
	for _, isOwn := range []func(buildStamp) bool{
		func(s buildStamp) bool { return strings.HasPrefix(s.file, artifact+"-") },
		func(s buildStamp) bool { return s.URL != "" && s.URL == urlInPOM },
	} {
		if i := slices.IndexFunc(stamps, isOwn); i >= 0 {
			return stamps[i].Origin
		}
	}
	var origin Origin
	for _, stamp := range stamps {
		if !strings.HasPrefix(stamp.Revision, origin.Revision) && !strings.HasPrefix(origin.Revision, stamp.Revision) {
			return Origin{}
		}
		origin = Origin{URL: cmp.Or(origin.URL, stamp.URL), Revision: max(origin.Revision, stamp.Revision)}
	}
	return origin
}

var (
	stampFile     = regexp.MustCompile(`version-info\.properties$|(^|/)git\.properties$|^META-INF/MANIFEST\.MF$`)
	stampRevision = stampField(`revision|git\.commit\.id(?:\.full|\.abbrev)?|(?:x-|build-|implementation-)*(?:scm|git|build)-(?:revision|commit|commit-id|sha|hash)|implementation-build`)
	stampURL      = stampField(`url|git\.remote\.origin\.url|(?:x-|build-)*(?:scm|git)-(?:url|repository|connection)`)
	stampVersion  = stampField(`version|git\.build\.version`)
)

// stampField matches the lines of properties or of a manifest that have one of some names.
func stampField(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(?:` + names + `) *[=:] *(\S+)`)
}

// stampsIn returns those that name a commit, and no other version.
func stampsIn(jar *zip.Reader, version string) (stamps []buildStamp) {
	for _, file := range jar.File {
		if !stampFile.MatchString(file.Name) {
			continue
		}
		text := readStamp(file)
		if m := stampVersion.FindStringSubmatch(text); m != nil && mavenBase(m[1]) != version {
			continue
		}
		stamp := buildStamp{file: path.Base(file.Name)}
		for _, m := range stampRevision.FindAllStringSubmatch(text, -1) {
			// A number is a date, a build's or Subversion's.
			if isCommitHash.MatchString(m[1]) && strings.ContainsAny(m[1], "abcdef") && len(m[1]) > len(stamp.Revision) {
				stamp.Revision = m[1]
			}
		}
		if m := stampURL.FindStringSubmatch(text); m != nil {
			stamp.URL = gitAddress("scm:git:" + strings.TrimPrefix(m[1], "scm:git:"))
		}
		if stamp.Revision != "" {
			stamps = append(stamps, stamp)
		}
	}
	return stamps
}

// readStamp undoes a manifest's folded lines, and the escapes of properties.
func readStamp(file *zip.File) string {
	content, err := file.Open()
	if err != nil {
		return ""
	}
	defer content.Close()
	const maxStamp = 1 << 20
	text, _ := io.ReadAll(io.LimitReader(content, maxStamp))
	return strings.NewReplacer("\r\n ", "", "\n ", "", `\`, "").Replace(string(text))
}
