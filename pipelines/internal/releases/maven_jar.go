package releases

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"faultline/internal/inspect"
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

// stampsIn returns those that name no other version.
func stampsIn(jar *zip.Reader, version string) (stamps []buildStamp) {
	for _, stamp := range inspect.Stamps(jar) {
		if stamp.Version == "" || mavenBase(stamp.Version) == version {
			origin := Origin{URL: gitAddress("scm:git:" + stamp.Repository), Revision: stamp.Revision}
			stamps = append(stamps, buildStamp{origin, path.Base(stamp.File)})
		}
	}
	return stamps
}
