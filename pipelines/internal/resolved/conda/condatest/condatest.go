// Package condatest makes local conda channels for tests.
package condatest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/md5" //nolint:gosec // conda's index has it
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Package is one build. It installs share/NAME/version, which has VERSION=BUILD.
type Package struct {
	Name    string
	Version string
	Build   string // "0" unless it is given. The digits at its end are the build number
	Subdir  string // "noarch" unless it is given
	Depends []string
	Files   map[string]string // more files, which may all be run. Those in info/ are metadata
}

// Write makes a folder a channel that has these packages and no others, and returns its URL.
func Write(t testing.TB, dir string, packages ...Package) string {
	t.Helper()
	indexes := map[string]map[string]any{"noarch": {}, "linux-64": {}, "linux-aarch64": {}}
	indexes[Subdir()] = map[string]any{}
	for subdir := range indexes {
		check(t, os.RemoveAll(filepath.Join(dir, subdir)))
		check(t, os.MkdirAll(filepath.Join(dir, subdir), 0o777))
	}
	for _, p := range packages {
		p.Build = cmp.Or(p.Build, "0")
		p.Subdir = cmp.Or(p.Subdir, "noarch")
		file := p.archive(t)
		check(t, os.WriteFile(filepath.Join(dir, p.Subdir, p.stem()+".conda"), file, 0o666))
		entry := p.index()
		entry["size"] = len(file)
		entry["md5"] = fmt.Sprintf("%x", md5.Sum(file)) //nolint:gosec // as above
		entry["sha256"] = fmt.Sprintf("%x", sha256.Sum256(file))
		indexes[p.Subdir][p.stem()+".conda"] = entry
	}
	for subdir, entries := range indexes {
		index := map[string]any{"info": map[string]string{"subdir": subdir}, "packages": struct{}{}, "packages.conda": entries}
		check(t, os.WriteFile(filepath.Join(dir, subdir, "repodata.json"), []byte(asJSON(t, index)), 0o666))
	}
	return "file://" + dir
}

// Environ keeps a client on the host away from the user's settings, caches and channels. Give it at least one.
func Environ(t testing.TB, channels ...string) []string {
	t.Helper()
	home := t.TempDir()
	settings := map[string]any{"channels": append([]string{}, channels...), "register_envs": false, "number_channel_notices": 0}
	check(t, os.WriteFile(filepath.Join(home, ".condarc"), []byte(asJSON(t, settings)), 0o666))
	return []string{
		"CONDARC=" + filepath.Join(home, ".condarc"),
		"CONDA_PKGS_DIRS=" + filepath.Join(home, "pkgs"),
		"MAMBA_ROOT_PREFIX=" + filepath.Join(home, "root"),
		"XDG_CACHE_HOME=" + filepath.Join(home, "cache"),
	}
}

// Subdir returns this machine's, for a package that is not noarch.
func Subdir() string {
	return map[string]string{
		"linux/amd64": "linux-64", "linux/arm64": "linux-aarch64", "darwin/amd64": "osx-64", "darwin/arm64": "osx-arm64",
	}[runtime.GOOS+"/"+runtime.GOARCH]
}

func (p Package) stem() string { return p.Name + "-" + p.Version + "-" + p.Build }

func (p Package) index() map[string]any {
	number, _ := strconv.Atoi(p.Build[len(strings.TrimRight(p.Build, "0123456789")):]) // or else 0
	index := map[string]any{
		"name": p.Name, "version": p.Version, "build": p.Build, "build_number": number,
		"subdir": p.Subdir, "depends": append([]string{}, p.Depends...),
	}
	if p.Subdir == "noarch" {
		index["noarch"] = "generic"
	}
	return index
}

// archive returns the package's .conda file.
func (p Package) archive(t testing.TB) []byte {
	info := map[string]string{"info/index.json": asJSON(t, p.index())}
	content := map[string]string{"share/" + p.Name + "/version": p.Version + "=" + p.Build + "\n"}
	for name, text := range p.Files {
		if strings.HasPrefix(name, "info/") {
			info[name] = text
		} else {
			content[name] = text
		}
	}
	var paths []map[string]any
	for _, name := range slices.Sorted(maps.Keys(content)) {
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content[name])))
		paths = append(paths, map[string]any{"_path": name, "path_type": "hardlink", "sha256": sum, "size_in_bytes": len(content[name])})
		info["info/files"] += name + "\n"
	}
	info["info/paths.json"] = asJSON(t, map[string]any{"paths": paths, "paths_version": 1})

	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, data []byte) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		check(t, err)
		_, err = member.Write(data)
		check(t, err)
	}
	add("metadata.json", []byte(`{"conda_pkg_format_version": 2}`))
	add("pkg-"+p.stem()+".tar.zst", packed(t, content))
	add("info-"+p.stem()+".tar.zst", packed(t, info))
	check(t, archive.Close())
	return file.Bytes()
}

// packed returns files as a .tar.zst.
func packed(t testing.TB, files map[string]string) []byte {
	var plain bytes.Buffer
	archive := tar.NewWriter(&plain)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		check(t, err)
	}
	check(t, archive.Close())
	return zstd.EncodeTo(nil, plain.Bytes())
}

func asJSON(t testing.TB, value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // as in real indexes, where > is common
	check(t, encoder.Encode(value))
	return text.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
