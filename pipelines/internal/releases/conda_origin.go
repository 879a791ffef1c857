package releases

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// The files of a package that may name its source.
const (
	condaAbout    = "info/about.json"
	condaRecipe   = "info/recipe/meta.yaml"
	rattlerRecipe = "info/recipe/rendered_recipe.yaml"
)

func originInConda(ctx context.Context, q PackageQuery, version string) (Origin, error) {
	builds, err := searchConda(ctx, q, version)
	if err != nil {
		return Origin{}, err
	}
	builds = slices.DeleteFunc(builds, func(b condaBuild) bool { return !b.is(version) })
	if len(builds) == 0 {
		return Origin{}, fmt.Errorf("the channels no longer have %s %s", q.Name, version)
	}
	build := newestBuild(builds)
	files, err := readCondaInfo(ctx, withCondaCredentials(build.URL, q.From), build.Size)
	if err != nil {
		return Origin{}, fmt.Errorf("cannot read %s %s: %s", q.Name, version, condaToken.ReplaceAllString(err.Error(), "/"))
	}
	return originInCondaInfo(files, build.Build), nil
}

var condaUser = regexp.MustCompile(`//[^/]*@`)

// withCondaCredentials gives a file's URL those of its channel, which a client may have hidden.
func withCondaCredentials(url string, channels []string) string {
	bare := func(url string) string {
		return condaToken.ReplaceAllString(condaUser.ReplaceAllString(url, "//"), "/")
	}
	for _, channel := range channels {
		channel = strings.TrimSuffix(channel, "/") + "/"
		if file, isIn := strings.CutPrefix(bare(url), bare(channel)); isIn {
			return channel + file
		}
	}
	return url
}

var (
	// revisionInArchive matches the archives of GitHub and GitLab, and the files of a release.
	revisionInArchive = regexp.MustCompile(`/archive/refs/tags/(.+)\.(?:tar\.\w+|zip)$|/(?:archive|releases/download)/([^/]+)/[^/]+$|/archive/([^/]+)\.(?:tar\.\w+|zip)$`)
	// commitInBuild matches cuda12_py311_250101_g1a2b3c4d5e_12, and the same with no g.
	commitInBuild = regexp.MustCompile(`(?:^|_)g([0-9a-f]{7,40})(?:_|$)|_\d{6}_([0-9a-f]{8,40})(?:_|$)`)
)

func originInCondaInfo(files map[string][]byte, build string) (origin Origin) {
	source := mainSource(files)
	if repository := cmp.Or(source.GitURL, source.Git); isReachable(repository) {
		origin.URL = repository
		origin.Revision = cmp.Or(source.GitRev, source.GitTag, source.Rev, source.Tag)
	}
	for _, archive := range source.URL {
		m := revisionInArchive.FindStringSubmatch(archive)
		if m != nil && origin.URL == "" && onForge.MatchString(archive) {
			origin.URL = repositoryInLink(projectLink{url: archive})
			origin.Revision = m[1] + m[2] + m[3]
		}
	}
	// A branch says nothing of this release.
	if !strings.ContainsAny(origin.Revision, "0123456789") || strings.Contains(origin.Revision, "branch") {
		origin.Revision = ""
	}

	var about map[string]any
	_ = json.Unmarshal(files[condaAbout], &about) // it may be missing
	for _, key := range []string{"dev_url", "repository", "source_url", "home"} {
		if link, _ := about[key].(string); link != "" && origin.URL == "" {
			origin.URL = repositoryInLink(projectLink{url: link})
		}
	}
	if m := commitInBuild.FindStringSubmatch(build); m != nil && origin.URL != "" {
		origin.Revision = m[1] + m[2]
	}
	return origin
}

// isReachable is false for a folder of the machine that built the package.
func isReachable(repository string) bool {
	if filepath.IsAbs(repository) {
		_, err := os.Stat(repository)
		return err == nil
	}
	return strings.Contains(repository, ":")
}

// condaSource is a source in the words of conda-build, and then of rattler-build.
type condaSource struct {
	URL    oneOrMore[string]
	GitURL string `yaml:"git_url"`
	GitRev string `yaml:"git_rev"`
	GitTag string `yaml:"git_tag"`
	Git    string
	Rev    string
	Tag    string
}

// mainSource returns a recipe's first. Later ones are licences and vendored libraries.
func mainSource(files map[string][]byte) condaSource {
	var recipe struct {
		Finalized []condaSource `yaml:"finalized_sources"`
		Recipe    struct{ Source oneOrMore[condaSource] }
		Source    oneOrMore[condaSource]
	}
	// What cannot be read leaves the links in about.json.
	_ = yaml.Unmarshal(files[condaRecipe], &recipe)
	_ = yaml.Unmarshal(files[rattlerRecipe], &recipe)
	sources := slices.Concat(recipe.Finalized, recipe.Recipe.Source, recipe.Source)
	if len(sources) == 0 {
		return condaSource{}
	}
	return sources[0]
}

// oneOrMore is a YAML list, or one item in its place.
type oneOrMore[T any] []T

func (list *oneOrMore[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(list))
	}
	*list = make([]T, 1)
	return node.Decode(&(*list)[0])
}
