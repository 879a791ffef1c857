package inspect

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
)

var older, newer = strings.Repeat("a1", 20), strings.Repeat("b2", 20)

func versionInfo(name, version, revision string) files {
	return files{name + "-version-info.properties": fmt.Appendf(nil, "version=%s\nrevision=%s\nurl=https://me:secret@h.org/o/lib.git\n", version, revision)}
}

func gitProperties(revision string) files {
	return files{"git.properties": []byte("git.commit.id.abbrev=" + revision[:7] + "\ngit.remote.origin.url=git@h.org\\:o/lib.git\n")}
}

func clone(revision string) files {
	return files{
		".git/HEAD":        []byte("ref: refs/heads/main\n"),
		".git/packed-refs": []byte(revision + " refs/heads/main\n"),
		".git/config":      []byte("[remote \"fork\"]\n\turl = /fork\n[remote \"origin\"]\n\turl = https://token@h.org/o/lib\n"),
	}
}

func TestOrigins(t *testing.T) {
	dir := merge(versionInfo("lib", "1", older).under("native/"), files{
		"native/liblib.so":   exporting(t, "f"),
		"native/libother.so": exporting(t, "g"),
		"app.jar": jar(t, manifest("Git-Commit-Id: "+older[:20]+"\r\n "+older[20:]+"\r\nurl: https://h.org/home"), files{
			"lib/inner-2.0.jar": jar(t, gitProperties(older)),
			"versions.json":     []byte(`{"CCCL": {"git_url": "https://h.org/o/cccl", "git_tag": "v2"}}`),
		}),
		"svn.jar": jar(t, manifest("Implementation-Build: 1714131; 2015-11-13")),
	}).write(t)
	paths := []string{filepath.Join(dir, "app.jar"), filepath.Join(dir, "svn.jar"), filepath.Join(dir, "native/liblib.so")}
	want := []record.Origin{
		{Path: "app.jar", File: "META-INF/MANIFEST.MF", Revision: older},
		{Path: "app.jar", File: "versions.json", Name: "CCCL", Repository: "https://h.org/o/cccl", Revision: "v2", Pinned: true},
		{Path: "app.jar!/lib/inner-2.0.jar", File: "git.properties", Repository: "git@h.org:o/lib.git", Revision: older[:7], Version: "2.0"},
		{Path: "native/liblib.so", File: "lib-version-info.properties", Name: "lib", Repository: "https://h.org/o/lib.git", Revision: older, Version: "1"},
	}
	report, err := Paths(t.Context(), paths, Options{Base: dir})
	must(t, err)
	if diff := cmp.Diff(Report{Origins: want}, report) + cmp.Diff(want, Origins(t.Context(), paths, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestCommitSkew(t *testing.T) {
	const kind = record.CommitSkewKind
	old := jar(t, versionInfo("lib", "1.0", older))
	finds(t, files{"a.jar": old, "b.jar": jar(t, versionInfo("lib", "2.0", newer))}, Options{}, kind,
		"a.jar was built on lib a1a1a1a1, b.jar on b2b2b2b2")
	finds(t, files{"a.jar": old, "b.jar": jar(t, gitProperties(newer))}, Options{}, kind, "b.jar on b2b2b2b")
	finds(t, files{"a.jar": jar(t, versionInfo("java", "1.0", older), versionInfo("native", "1.0", newer))}, Options{}, kind,
		"a.jar!/java-version-info.properties was built", "a.jar!/native-version-info.properties on")
	finds(t, merge(files{"a.jar": old}, clone(newer).under("build/_deps/lib-src/")), Options{}, kind, "build/_deps/lib-src on b2b2b2b2")
	pinning := files{"versions.json": []byte(`{"lib": {"url": "https://h.org/o/lib/archive/` + newer + `.zip"}}`)}
	finds(t, files{"a.jar": old, "b.jar": jar(t, pinning)}, Options{}, kind, "b.jar on b2b2b2b2")

	silent(t, "one commit, abbreviated", files{"a.jar": old, "b.jar": jar(t, gitProperties(older))}, Options{})
	silent(t, "modules with their own releases", files{"a-1.0.jar": jar(t, gitProperties(older)), "b-2.1.jar": jar(t, gitProperties(newer))}, Options{})
	silent(t, "the checkout around the jar", merge(files{"target/a.jar": old}, clone(newer)), Options{})
	silent(t, "a namesake", files{"a.jar": old, "b.jar": jar(t, manifest("SCM-Revision: "+newer+"\r\nSCM-URL: https://h.org/other/lib"))}, Options{})
	silent(t, "a test's data", merge(files{"a.jar": old}, gitProperties(newer).under("src/test/resources/")), Options{})
}
