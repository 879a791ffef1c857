package releases

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/jdx/go-netrc"
	"golang.org/x/net/html"

	"faultline/internal/environ"
	"faultline/internal/record"
)

// pythonFile is a wheel or a source distribution.
type pythonFile struct {
	url      *url.URL
	location *url.URL // the index or the find-links that has it
	version  string
	yanked   bool
	uploaded time.Time
}

// pythonFiles returns a project's files in all its locations. Some of them may lack it, but all must answer.
func pythonFiles(ctx context.Context, q PackageQuery) ([]pythonFile, error) {
	locations := q.From
	if len(locations) == 0 {
		locations = pythonLocations(q.Env)
	}
	var all []pythonFile
	for _, text := range locations {
		location, err := parseLocation(text)
		if err != nil {
			return nil, err
		}
		files, err := filesAt(ctx, q, location)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, file := range files {
			file.location = location
			file.version = versionInFileName(path.Base(file.url.Path), q.Name)
			if file.version != "" {
				all = append(all, file)
			}
		}
	}
	if len(all) == 0 {
		return nil, errors.New("no index has it")
	}
	return all, nil
}

func parseLocation(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		absolute, err := filepath.Abs(strings.TrimPrefix(text, "file:"))
		return &url.URL{Scheme: "file", Path: absolute}, err
	}
	location, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("an index's URL is not valid") // the parser's error would show its password
	}
	return location, nil
}

// filesAt reads a location as an index, or else as find-links: nothing in its URL says which it is.
func filesAt(ctx context.Context, q PackageQuery, location *url.URL) ([]pythonFile, error) {
	_, name := record.SplitName(record.PyPI.Name(q.Name))
	files, err := filesOnPage(ctx, q.Env, location.JoinPath(name+"/"))
	// An index in a storage bucket forbids what it does not have.
	isAbsent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || err == nil && len(files) == 0
	// The top page of a full index is huge, and links to no files.
	isIndex := location.Scheme != "file" && strings.HasSuffix(path.Base(location.Path), "simple")
	if !isAbsent || isIndex {
		return files, err
	}
	files, topErr := filesOnPage(ctx, q.Env, location)
	if errors.Is(topErr, fs.ErrNotExist) || errors.Is(topErr, fs.ErrPermission) {
		return nil, err
	}
	return files, topErr
}

// filesOnPage returns all that a page links to, or that a folder has.
func filesOnPage(ctx context.Context, env environ.Env, page *url.URL) (files []pythonFile, err error) {
	if page.Scheme == "file" {
		if _, err := os.Stat(page.Path); err != nil {
			return nil, fs.ErrNotExist
		}
		entries, err := os.ReadDir(page.Path)
		for _, entry := range entries {
			if entry.Name() == "index.html" {
				return filesOnPage(ctx, env, page.JoinPath(entry.Name()))
			}
			files = append(files, pythonFile{url: &url.URL{Scheme: "file", Path: path.Join(page.Path, entry.Name())}})
		}
		if err == nil {
			return files, nil
		}
	}
	text, base, err := getPython(ctx, env, page)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return filesInJSON(text, base)
	}
	return filesInHTML(text, base), nil
}

func filesInJSON(text []byte, base *url.URL) (files []pythonFile, err error) {
	var page struct {
		Files []struct {
			URL      string
			Yanked   any    // true, or the reason
			Uploaded string `json:"upload-time"`
		}
	}
	if err := json.Unmarshal(text, &page); err != nil {
		return nil, fmt.Errorf("cannot read the answer of %s: %w", withoutSecrets(base), err)
	}
	for _, file := range page.Files {
		if link, err := base.Parse(file.URL); err == nil {
			uploaded, _ := time.Parse(time.RFC3339, file.Uploaded) // it is optional
			files = append(files, pythonFile{url: link, yanked: file.Yanked != nil && file.Yanked != false, uploaded: uploaded})
		}
	}
	return files, nil
}

func filesInHTML(text []byte, base *url.URL) (files []pythonFile) {
	tokens := html.NewTokenizer(bytes.NewReader(text))
	for tokens.Next() != html.ErrorToken {
		tag := tokens.Token()
		if tag.Data != "a" {
			continue
		}
		var file pythonFile
		for _, attribute := range tag.Attr {
			switch attribute.Key {
			case "href":
				file.url, _ = base.Parse(attribute.Val) // a broken link is passed over
			case "data-yanked":
				file.yanked = true
			}
		}
		if file.url != nil {
			files = append(files, file)
		}
	}
	return files
}

var pythonFileName = regexp.MustCompile(`^([^-]+)-([^-]+)-.+\.whl$|^(.+)-([^-]+)\.(?:tar\.gz|tar\.bz2|tgz|zip)$`)

// versionInFileName returns "" unless the file is a release of the project.
func versionInFileName(file, project string) string {
	m := pythonFileName.FindStringSubmatch(file)
	if m == nil || record.PyPI.Name(m[1]+m[3]) != record.PyPI.Name(project) {
		return ""
	}
	version := m[2] + m[4]
	if _, err := semver.PyPI.Parse(version); err != nil {
		return ""
	}
	return version
}

// getPython reads a URL, and returns where redirects led. What is missing is fs.ErrNotExist, also on a server.
func getPython(ctx context.Context, env environ.Env, link *url.URL) ([]byte, *url.URL, error) {
	if link.Scheme == "file" {
		text, err := os.ReadFile(link.Path)
		return text, link, err
	}
	response, err := request(ctx, withoutUser(link).String(), func(r *http.Request) {
		r.Header.Set("Accept", "application/vnd.pypi.simple.v1+json, text/html;q=0.5, */*;q=0.1")
		if user := cmp.Or(link.User, netrcUser(env, link.Hostname())); user != nil {
			password, _ := user.Password()
			r.SetBasicAuth(user.Username(), password)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	base := withoutUser(response.Request.URL)
	if base.Host == link.Host {
		base.User = link.User
	}
	text, err := readAnswer(response.Body)
	return text, base, err
}

func netrcUser(env environ.Env, host string) *url.Userinfo {
	file, err := netrc.Parse(cmp.Or(env.Get("NETRC"), filepath.Join(env.Get("HOME"), ".netrc")))
	if err != nil {
		return nil
	}
	machine := file.Machine(host)
	if machine == nil {
		return nil
	}
	return url.UserPassword(machine.Get("login"), machine.Get("password"))
}

func withoutUser(link *url.URL) *url.URL {
	plain := *link
	plain.User = nil
	return &plain
}
