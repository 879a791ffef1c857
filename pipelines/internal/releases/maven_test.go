package releases

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"faultline/internal/environ"
	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/maven/maventest"
)

func TestMavenOrder(t *testing.T) {
	ordered := strings.Fields(`1.0-alpha-2 1.0-M1 1.0-rc1 1.0-20261228.101500-9 1.0-20261229.101500-1 1.0-20261229.101500-10
		1.0-SNAPSHOT 1.0 1.0-sp1 1.0.1 1.2 1.10 4.1.9.Final 4.1.93.Final 4.1.100.Final 9.4.9.v20180320 9.4.10.v20180503
		24.08.1 24.10.0-20240901.000000-1 24.10.0 32.1.3-jre 33.0.0-android 33.0.0-jre`)
	for i, a := range ordered {
		for _, b := range ordered[i+1:] {
			if compareMaven(a, b) >= 0 || compareMaven(b, a) <= 0 {
				t.Errorf("%s is not before %s", a, b)
			}
		}
	}
}

func publishVersions(r *maventest.Repository, name, versions string) {
	for version := range strings.FieldsSeq(versions) {
		r.Publish(maventest.Artifact{ID: name + ":" + version, Packaging: "pom"})
	}
}

func expectBetween(t *testing.T, q PackageQuery, older, newer, want string) {
	t.Helper()
	versions, err := Between(t.Context(), record.Maven, q, older, newer)
	got := strings.Join(versions, " ")
	if err != nil {
		got = "error: " + err.Error()
	}
	fragment, isError := strings.CutPrefix(want, "error: ")
	if got != want && (!isError || !strings.Contains(got, fragment)) || strings.Contains(got, "secret") {
		t.Errorf("%s between %s and %s: got %q, want %q", q.Name, older, newer, got, want)
	}
}

func TestMavenReleasesBetween(t *testing.T) {
	releases := maventest.New(t)
	nightly := maventest.New(t)
	publishVersions(releases, "x:lib", "1.0 1.1 1.2-rc1 1.2 1.10 2.0")
	publishVersions(nightly, "x:lib", `1.1-20260101.000000-1 1.1-20260102.000000-2 1.1-20260103.000000-3 1.1-20260104.000000-4
		1.2-20260201.000000-1 1.2-20260202.000000-2`)
	publishVersions(releases, "x:guava", "31.0-jre 31.1-android 31.1-jre 32.0-android 32.0-jre")
	publishVersions(releases, "x:jetty", "9.1.v20180320 9.2.v20180503 9.3.Final 9.4.v20190101")
	from := []string{releases.URL(), nightly.Serve()}
	for _, c := range []struct{ name, older, newer, want string }{
		{"x:lib", "1.0", "2.0", "1.1 1.2 1.10"},
		{"x:lib", "1.2", "", "1.10 2.0"},
		{"x:lib", "1.2-rc0", "1.10", "1.2-rc1 1.2"},
		{"x:lib", "1.1-20260101.000000-1", "1.1-20260104.000000-4", "1.1-20260102.000000-2 1.1-20260103.000000-3"},
		{"x:lib", "1.1-20260103.000000-3", "1.2-20260202.000000-2", "1.1-20260104.000000-4 1.1 1.2-rc1 1.2-20260201.000000-1"},
		{"x:guava", "31.0-jre", "32.0-jre", "31.1-jre"},
		{"x:jetty", "9.1.v20180320", "9.4.v20190101", "9.2.v20180503 9.3.Final"},
		{"x:absent", "1", "2", "error: no repository has"},
	} {
		expectBetween(t, PackageQuery{Name: c.name, From: from}, c.older, c.newer, c.want)
	}

	files := http.FileServer(http.Dir(nightly.Dir))
	unlisted := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	q := PackageQuery{Name: "x:lib", From: []string{unlisted}}
	expectBetween(t, q, "1.1-20260103.000000-3", "1.1-20260104.000000-4", "")
	expectBetween(t, q, "1.1-20260101.000000-1", "1.1-20260104.000000-4", "error: no repository lists the builds of 1.1-SNAPSHOT")
}

func TestMavenReleasesBehindAPassword(t *testing.T) {
	repository := maventest.New(t)
	publishVersions(repository, "x:lib", "1 2 3")
	files := http.FileServer(http.Dir(repository.Dir))
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret&" {
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	with := func(password string) string { return strings.Replace(url, "//", "//me:"+password+"@", 1) }
	t.Setenv("HOME", t.TempDir())
	expectBetween(t, PackageQuery{Name: "x:lib", From: []string{with("secret%26")}}, "1", "3", "2")
	// The first repository's list is not passed off as the whole.
	expectBetween(t, PackageQuery{Name: "x:lib", From: []string{repository.URL(), with("old-secret")}}, "1", "3", "error: 401")

	home := write(t, t.TempDir(), map[string]string{".m2/settings.xml": `<settings>
<servers><server><id>m</id><username>me</username><password>${env.REPOSITORY_WORD}</password></server></servers>
<mirrors><mirror><id>m</id><mirrorOf>*</mirrorOf><url>` + url + `/</url></mirror></mirrors></settings>`})
	t.Setenv("HOME", home)
	t.Setenv("REPOSITORY_WORD", "secret&")
	expectBetween(t, PackageQuery{Name: "x:lib", From: []string{url}}, "1", "3", "2")
	if got := readMavenSettings(environ.Env(nil)).repositories(); !slices.Equal(got, []string{url + "/"}) {
		t.Errorf("without Maven, the repositories are %v", got)
	}

	testenv.NeedProgram(t, "maven", "mvn")
	t.Setenv("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Duser.home="+home)
	expectBetween(t, PackageQuery{Name: "x:lib"}, "1", "3", "2")
}

func TestMavenOrigin(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	const other = "fedcba9876543210fedcba9876543210fedcba98"
	const scm = "<scm><connection>scm:git:git@github.com:o/lib.git</connection><tag>HEAD</tag></scm>"
	repository := maventest.New(t)
	repository.Publish(
		maventest.Artifact{ID: "shared:parent:30", Packaging: "pom", XML: "<scm><url>https://github.com/shared/parent</url></scm>"},
		maventest.Artifact{ID: "x:parent:1-20260101.000000-1", Packaging: "pom", XML: scm},
		maventest.Artifact{ID: "x:parent:1", Packaging: "pom", XML: `<properties><repo>o/lib</repo></properties>
<scm><url>https://github.com/${repo}/tree/main</url><tag>v${project.version}</tag></scm>`})
	for _, c := range []struct {
		artifact maventest.Artifact
		want     Origin
	}{
		{maventest.Artifact{ID: "x:own:1", XML: scm}, Origin{URL: "https://github.com/o/lib"}},
		{maventest.Artifact{ID: "x:child:1", Parent: "x:parent:1"}, Origin{"https://github.com/o/lib", "v1"}},
		{maventest.Artifact{ID: "x:child:2", Parent: "x:parent:1"}, Origin{URL: "https://github.com/o/lib"}},
		{maventest.Artifact{ID: "x:stranger:1", Parent: "shared:parent:30"}, Origin{}},
		{maventest.Artifact{ID: "x:jni:1-20260102.000000-2", Parent: "x:parent:1-SNAPSHOT", Files: map[string]string{
			"cudf-version-info.properties": "version=1-SNAPSHOT\nrevision=" + other + "\nurl=https://github.com/o/cudf.git\n",
			"jni-version-info.properties":  "version=1-SNAPSHOT\nrevision=" + commit + "\nurl=https://github.com/o/jni.git\n",
		}}, Origin{"https://github.com/o/jni", commit}},
		{maventest.Artifact{ID: "x:stamped:1", Files: map[string]string{
			"git.properties": "git.commit.id.abbrev=0123456\ngit.commit.id=" + commit + "\ngit.remote.origin.url=https\\://me\\:secret@example.invalid/lib\n",
		}}, Origin{"https://example.invalid/lib", commit}},
		{maventest.Artifact{ID: "x:shaded:1", XML: scm, Files: map[string]string{
			"git.properties":       "git.build.version=7\ngit.commit.id=" + other + "\n",
			"META-INF/MANIFEST.MF": "Manifest-Version: 1.0\r\nSCM-Revision: " + commit[:20] + "\r\n " + commit[20:] + "\r\n",
		}}, Origin{"https://github.com/o/lib", commit}},
	} {
		repository.Publish(c.artifact)
		at := strings.LastIndex(c.artifact.ID, ":")
		q := PackageQuery{Name: c.artifact.ID[:at], From: []string{repository.Serve()}}
		if got, err := OriginOf(t.Context(), record.Maven, q, c.artifact.ID[at+1:]); got != c.want || err != nil {
			t.Errorf("%s: got %v (%v), want %v", c.artifact.ID, got, err, c.want)
		}
	}
}

func TestGitAddress(t *testing.T) {
	for scm, want := range map[string]string{
		"scm:git:git://github.com/netty/netty.git/netty-buffer":  "https://github.com/netty/netty",
		"scm:git:ssh://git@github.com:o/r.git":                   "https://github.com/o/r",
		"scm:git@github.com:o/r.git":                             "https://github.com/o/r",
		"scm:git://github.com/o/r.git":                           "https://github.com/o/r",
		"scm:git:https://gitbox.apache.org/repos/asf/x.git/core": "https://gitbox.apache.org/repos/asf/x.git",
		"scm:git:git@example.invalid:team/r.git":                 "git@example.invalid:team/r.git",
		"scm:git:file:///srv/lib":                                "file:///srv/lib",
		"scm:svn:https://svn.apache.org/repos/asf/x":             "",
		"https://example.invalid/browse":                         "",
		"scm:git:--help":                                         "",
	} {
		if got := gitAddress(scm); got != want {
			t.Errorf("%s: got %q, want %q", scm, got, want)
		}
	}
}
