// Package pythontest makes Python packages and an index of them, for tests with the real pip and uv.
package pythontest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/record"
)

// Release is one version of a project. Its module has the project's name, with underscores, and sets `version`.
type Release struct {
	Name     string
	Version  string
	Requires []string // as in Requires-Dist
	Metadata []string // more lines, such as "Project-URL: Source, file:///repository"
	Code     string   // the rest of the module
	Script   string   // a program with the project's name
	Yanked   bool
	// Sdist publishes the source in the place of a wheel. Its build imports each of BuildRequires, which are plain names.
	Sdist         bool
	BuildRequires []string
}

func (r Release) module() string { return strings.ReplaceAll(r.Name, "-", "_") }

func (r Release) stem() string { return r.module() + "-" + r.Version }

func (r Release) metadata() string {
	lines := []string{"Metadata-Version: 2.1", "Name: " + r.Name, "Version: " + r.Version}
	for _, requirement := range r.Requires {
		lines = append(lines, "Requires-Dist: "+requirement)
	}
	return strings.Join(append(lines, r.Metadata...), "\n") + "\n"
}

func (r Release) wheelFiles() map[string]string {
	info := r.stem() + ".dist-info/"
	files := map[string]string{
		r.module() + ".py": fmt.Sprintf("version = %q\n%s\n", r.Version, r.Code),
		info + "METADATA":  r.metadata(),
		info + "WHEEL":     "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":    "",
	}
	if r.Script != "" {
		files[r.stem()+".data/scripts/"+r.Name] = r.Script
	}
	files[info+"RECORD"] = strings.Join(slices.Sorted(maps.Keys(files)), ",,\n") + ",,\n"
	return files
}

const backend = `import os, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    for name in %q.split():
        __import__(name.replace("-", "_"))
    with zipfile.ZipFile(os.path.join(wheel_directory, %q), "w") as wheel:
        for folder, _, names in os.walk("src"):
            for name in names:
                path = os.path.join(folder, name)
                wheel.write(path, os.path.relpath(path, "src"))
    return %[2]q

build_editable = build_wheel
`

// Source returns the files of a project that builds the release, without setuptools. Its module is in src/.
func (r Release) Source() map[string]string {
	var requires []string
	for _, name := range r.BuildRequires {
		requires = append(requires, fmt.Sprintf("%q", name))
	}
	files := map[string]string{
		"pyproject.toml": "[build-system]\nrequires = [" + strings.Join(requires, ", ") + "]\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n",
		"backend.py":     fmt.Sprintf(backend, strings.Join(r.BuildRequires, " "), r.stem()+"-py3-none-any.whl"),
	}
	for name, text := range r.wheelFiles() {
		files["src/"+name] = text
	}
	return files
}

// File returns the name and the content of the wheel or the source distribution. Writing to memory cannot fail.
func (r Release) File() (name string, content []byte) {
	var out bytes.Buffer
	if !r.Sdist {
		wheel := zip.NewWriter(&out)
		files := r.wheelFiles()
		for _, name := range slices.Sorted(maps.Keys(files)) {
			header := &zip.FileHeader{Name: name}
			header.SetMode(0o755)
			file, _ := wheel.CreateHeader(header)
			_, _ = file.Write([]byte(files[name]))
		}
		_ = wheel.Close()
		return r.stem() + "-py3-none-any.whl", out.Bytes()
	}
	files := r.Source()
	files["PKG-INFO"] = r.metadata()
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		const modified = 1e9 // a zip file has no date before 1980
		_ = archive.WriteHeader(&tar.Header{Name: r.stem() + "/" + name, Mode: 0o644, Size: int64(len(files[name])), ModTime: time.Unix(modified, 0)})
		_, _ = archive.Write([]byte(files[name]))
	}
	_ = archive.Close()
	_ = compressed.Close()
	return r.stem() + ".tar.gz", out.Bytes()
}

// Index is a simple index in a folder. To have it on a server, give Dir to http.FileServer.
type Index struct {
	Dir      string
	releases []Release
	t        testing.TB
}

// NewIndex returns an index with some releases.
func NewIndex(t testing.TB, releases ...Release) *Index {
	t.Helper()
	index := &Index{Dir: t.TempDir(), t: t}
	index.Add(releases...)
	return index
}

// URL returns the index's file URL.
func (i *Index) URL() string { return (&url.URL{Scheme: "file", Path: i.Dir}).String() }

// Environ returns variables with which pip and uv use only the index at a URL, whatever this machine's settings are.
func Environ(t testing.TB, indexURL string) []string {
	return []string{
		"PIP_CONFIG_FILE=" + os.DevNull, "PIP_INDEX_URL=" + indexURL, "PIP_EXTRA_INDEX_URL=", "PIP_FIND_LINKS=",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_ROOT_USER_ACTION=ignore", "PIP_CACHE_DIR=" + t.TempDir(),
		"UV_DEFAULT_INDEX=" + indexURL, "UV_PYTHON_DOWNLOADS=never", "UV_CACHE_DIR=" + t.TempDir(),
	}
}

// Add publishes releases.
func (i *Index) Add(releases ...Release) {
	i.t.Helper()
	for _, r := range releases {
		name, content := r.File()
		i.write(r.Name, name, content)
		i.releases = append(i.releases, r)
		i.writePage(r.Name)
	}
}

// Drop takes a release off the index's page, as a nightly index does.
func (i *Index) Drop(name, version string) {
	i.t.Helper()
	i.releases = slices.DeleteFunc(i.releases, func(r Release) bool { return r.Name == name && r.Version == version })
	i.writePage(name)
}

func (i *Index) writePage(project string) {
	i.t.Helper()
	page := "<!DOCTYPE html>\n"
	for _, r := range i.releases {
		if r.Name != project {
			continue
		}
		name, _ := r.File()
		yanked := ""
		if r.Yanked {
			yanked = ` data-yanked=""`
		}
		page += fmt.Sprintf("<a href=%q%s>%s</a>\n", url.QueryEscape(name), yanked, name)
	}
	i.write(project, "index.html", []byte(page))
}

func (i *Index) write(project, name string, content []byte) {
	i.t.Helper()
	_, folder := record.SplitName(record.PyPI.Name(project))
	if err := os.MkdirAll(filepath.Join(i.Dir, folder), 0o777); err != nil {
		i.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(i.Dir, folder, name), content, 0o666); err != nil {
		i.t.Fatal(err)
	}
}
