package releases

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"faultline/internal/credentials"
)

var errNotInSettings = errors.New("no repository in Maven's settings has it")

type metadata struct {
	Versions  []string `xml:"versioning>versions>version"`
	Builds    []string `xml:"versioning>snapshotVersions>snapshotVersion>value"`
	Timestamp string   `xml:"versioning>snapshot>timestamp"`
	Number    string   `xml:"versioning>snapshot>buildNumber"`
}

func fromMaven(ctx context.Context, q Query) ([]Release, error) {
	all, err := q.metadata(ctx, "")
	var list []Release
	for _, m := range all {
		for _, name := range m.Versions {
			list = append(list, Release{Name: strings.TrimSpace(name)})
		}
	}
	return list, err
}

// Snapshots returns the timestamped builds of a Maven SNAPSHOT, oldest first. The metadata names only the
// newest; the others come from the repository's listing, if the source has a URL and that has one.
func Snapshots(ctx context.Context, q Query, snapshot string) ([]Release, error) {
	return q.ask(ctx, func(ctx context.Context) ([]Release, error) {
		all, err := q.metadata(ctx, snapshot)
		if err != nil {
			return nil, err
		}
		var listing []byte
		if q.URL != "" {
			listing, _ = get(ctx, q.folderURL(snapshot)+"/")
		}
		return buildsIn(snapshot, all, listing), nil
	})
}

// buildsIn returns the builds of a SNAPSHOT that its metadata or the listing of its folder names, with repeats.
func buildsIn(snapshot string, all []metadata, listing []byte) (list []Release) {
	base := strings.TrimSuffix(snapshot, "SNAPSHOT")
	names := []string{string(listing)}
	for _, m := range all {
		names = append(append(names, m.Builds...), base+m.Timestamp+"-"+m.Number)
	}
	build := regexp.MustCompile(regexp.QuoteMeta(base) + `(\d{8}\.\d{6})-\d+`)
	for _, m := range build.FindAllStringSubmatch(strings.Join(names, "\n"), -1) {
		if date, err := time.Parse("20060102.150405", m[1]); err == nil {
			list = append(list, Release{m[0], date})
		}
	}
	return list
}

// mavenFolder returns where a repository has GROUP:ARTIFACT, or one version of it.
func mavenFolder(name, version string) string {
	group, artifact, _ := strings.Cut(name, ":")
	return path.Join(strings.ReplaceAll(group, ".", "/"), artifact, version)
}

func (q Query) folderURL(snapshot string) string {
	return strings.TrimSuffix(q.URL, "/") + "/" + mavenFolder(q.Name, snapshot)
}

// metadata returns what each repository says of the artifact, or of one SNAPSHOT of it.
func (q Query) metadata(ctx context.Context, snapshot string) ([]metadata, error) {
	var documents [][]byte
	var err error
	if q.URL == "" {
		documents, err = q.askMaven(ctx, snapshot)
	} else {
		documents = make([][]byte, 1)
		documents[0], err = get(ctx, q.folderURL(snapshot)+"/maven-metadata.xml")
	}
	if err != nil {
		return nil, err
	}
	return parseMetadata(documents)
}

func parseMetadata(documents [][]byte) ([]metadata, error) {
	all := make([]metadata, len(documents))
	for i, document := range documents {
		if err := parseXML(document, &all[i]); err != nil {
			return nil, fmt.Errorf("cannot read maven-metadata.xml: %w", err)
		}
	}
	return all, nil
}

// parseXML reads as leniently as Maven does. Many POMs are in Latin-1, or have HTML's entities.
func parseXML(document []byte, into any) error {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder.Decode(into)
}

// askMaven has mvn look for a parent in a range that holds no version. That needs no plugin, and fails
// only after it has fetched the metadata from each repository in the user's settings.
func (q Query) askMaven(ctx context.Context, snapshot string) ([][]byte, error) {
	dir, err := os.MkdirTemp("", "faultline-maven-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	group, artifact, _ := strings.Cut(html.EscapeString(q.Name), ":")
	wanted := "[0-none,0-none1)"
	if snapshot != "" {
		wanted = html.EscapeString(snapshot)
	}
	pom := fmt.Sprintf(`<project><modelVersion>4.0.0</modelVersion><artifactId>probe</artifactId><version>0</version>
<parent><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><relativePath/></parent></project>`, group, artifact, wanted)
	if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o666); err != nil {
		return nil, err
	}
	repository := filepath.Join(dir, "repository")
	args := []string{"--batch-mode", "-Dmaven.repo.local=" + repository, "validate"}
	if given := credentials.Settings(q.Env); given != nil {
		args = append(args, "--settings", "settings.xml")
		if err := os.WriteFile(filepath.Join(dir, "settings.xml"), given, 0o600); err != nil {
			return nil, err
		}
	}
	out, err := q.output(ctx, dir, "mvn", args...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("mvn was not found; install Maven, or give the source the repository's `url`")
	}
	// One repository's outage would leave a list that looks whole and lacks the newest release.
	for _, outage := range regexp.MustCompile(`Could not transfer metadata.*`).FindAll(out, -1) {
		// Maven 4 also asks for this optional file, for which many repositories answer 403.
		if !bytes.Contains(outage, []byte(".meta/prefixes.txt")) {
			return nil, fmt.Errorf("%.500s", outage)
		}
	}
	var documents [][]byte
	entries, _ := os.ReadDir(filepath.Join(repository, mavenFolder(q.Name, snapshot)))
	for _, entry := range entries {
		if matched, _ := path.Match("maven-metadata-*.xml", entry.Name()); matched {
			document, err := os.ReadFile(filepath.Join(repository, mavenFolder(q.Name, snapshot), entry.Name()))
			if err != nil {
				return nil, err
			}
			documents = append(documents, document)
		}
	}
	if documents == nil {
		return nil, fmt.Errorf("%w; give the source the repository's `url` (mvn: %w)", errNotInSettings, err)
	}
	return documents, nil
}
