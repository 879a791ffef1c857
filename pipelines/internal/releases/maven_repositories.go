package releases

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"faultline/internal/environ"
	"faultline/internal/matrix"
)

// mavenRepositories are those that a cell got a package from.
type mavenRepositories struct {
	urls     []string
	settings mavenSettings
	env      environ.Env
	useMaven bool // for metadata, since only Maven knows all of its settings
}

func mavenRepositoriesOf(q PackageQuery) mavenRepositories {
	r := mavenRepositories{urls: q.From, settings: readMavenSettings(q.Env), env: q.Env}
	if len(r.urls) == 0 {
		_, err := exec.LookPath("mvn")
		r.useMaven = err == nil
		r.urls = r.settings.repositories()
	}
	return r
}

// metadata returns what each repository says of GROUP:ARTIFACT, or of one SNAPSHOT of it.
func (r mavenRepositories) metadata(ctx context.Context, name, snapshot string) ([]metadata, error) {
	if r.useMaven {
		all, err := Query{Source: &matrix.Source{Name: name}, Env: r.env}.metadata(ctx, snapshot)
		if errors.Is(err, errNotInSettings) {
			return nil, nil
		}
		return all, err
	}
	var documents [][]byte
	for _, repository := range r.urls {
		document, err := r.read(ctx, repository, mavenFolder(name, snapshot)+"/maven-metadata.xml")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return parseMetadata(documents)
}

// builds returns those of a SNAPSHOT. Unless a repository lists its folder, only the newest are known.
func (r mavenRepositories) builds(ctx context.Context, name, snapshot string) (builds []string, isWhole bool, err error) {
	all, err := r.metadata(ctx, name, snapshot)
	if err != nil {
		return nil, false, err
	}
	var listings []byte
	for _, repository := range r.urls {
		listing, err := r.read(ctx, repository, mavenFolder(name, snapshot)+"/")
		// Servers refuse a listing in many ways.
		var answer statusError
		isRefused := errors.Is(err, fs.ErrNotExist) || errors.As(err, &answer) && answer.code < http.StatusInternalServerError
		if err != nil && !isRefused {
			return nil, false, err
		}
		listings = append(listings, listing...)
	}
	for _, build := range buildsIn(snapshot, all, listings) {
		builds = append(builds, build.Name)
	}
	return builds, len(buildsIn(snapshot, nil, listings)) > 0, nil
}

// openArtifact opens a file of one version, such as its ".pom", in the first repository that has it.
func (r mavenRepositories) openArtifact(ctx context.Context, name, version, ending string) (io.ReadCloser, error) {
	if strings.HasSuffix(version, "SNAPSHOT") {
		all, err := r.metadata(ctx, name, version)
		if err != nil {
			return nil, err
		}
		if builds := buildsIn(version, all, nil); len(builds) > 0 {
			version = builds[0].Name
		}
	}
	_, artifact, _ := strings.Cut(name, ":")
	file := artifact + "-" + version + ending
	failure := fmt.Errorf("no repository has %s: %w", file, fs.ErrNotExist)
	for _, repository := range r.urls {
		content, err := r.open(ctx, repository, mavenFolder(name, mavenBase(version))+"/"+file)
		if err == nil {
			return content, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	return nil, failure
}

// read returns a repository's file, or the listing of a folder.
func (r mavenRepositories) read(ctx context.Context, repository, path string) ([]byte, error) {
	if strings.HasPrefix(repository, "file://") {
		return get(ctx, repository+"/"+path)
	}
	content, err := r.open(ctx, repository, path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return readAnswer(content)
}

func (r mavenRepositories) open(ctx context.Context, repository, path string) (io.ReadCloser, error) {
	url := strings.TrimSuffix(repository, "/") + "/" + path
	if file, isLocal := strings.CutPrefix(url, "file://"); isLocal {
		return os.Open(file)
	}
	response, err := request(ctx, url, func(request *http.Request) { r.settings.authorize(request, repository) })
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}
