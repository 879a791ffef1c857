package releases

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/conda/condatest"
)

func TestOrderOfCondaAndSystemPackages(t *testing.T) {
	// Versions in one group are equal.
	for ecosystem, groups := range map[record.Ecosystem]string{
		record.Conda: "0.4,0.4.0 0.4.1.rc,0.4.1.RC 0.4.1 0.5a1 0.5b3 0.5C1 0.5 0.9.6 0.960923 1.0 1.1dev1 1.1_ 1.1a1 1.1.0dev1,1.1.dev1 1.1.a1 " +
			"1.1.0rc1 1.1,1_1 1.1+2 1.1.0post1,1.1.post1 1.1post1 2=hff_2 2=haa_10 3=9_hff_mkl 3=10_haa_mkl 4,4=h1_5 " +
			"25.02.00a9 25.02.00a123,25.2.0a123 25.02.00 99999999999999999999 1!0.4.1",
		record.Deb: "1.0~rc1-1 1.0-1,0:1.0-1 1.0-1+deb12u2 1.0-1+deb12u10 1.10-1 1:0.1-1",
		record.RPM: "1.0~rc1-1 1.0-1.el9,0:1.0-1.el9 1.0-1.el9_2 1.0-10.el9 1.10-1 1:0.1-1",
	} {
		for i, group := range strings.Fields(groups) {
			for j, other := range strings.Fields(groups) {
				a, _, _ := strings.Cut(group, ",")
				b := other[strings.Index(other, ",")+1:]
				if got := Compare(ecosystem, a, b); cmp.Compare(got, 0) != cmp.Compare(i, j) {
					t.Errorf("%s: %s against %s gives %d", ecosystem, a, b, got)
				}
			}
		}
	}
}

func TestCondaReleases(t *testing.T) {
	testenv.NeedProgram(t, "conda", "micromamba")
	builds := func(texts string) (packages []condatest.Package) {
		for text := range strings.FieldsSeq(texts) {
			version, build, _ := strings.Cut(text, "=")
			packages = append(packages, condatest.Package{Name: "lib", Version: version, Build: build, Subdir: condatest.Subdir()})
		}
		return packages
	}
	dir := t.TempDir()
	served := builds("1.0=py311h0000000_0 1.0=py311h0000001_1 1.0=py312h0000000_1 1.1=py311h0000000_0 1.1=py311h0000000_2 1.1=py312h0000000_3 " +
		"1.2=py312h0000000_0 1.3rc1=py311h0000000_0 1.3=pyh0000000_0 2.0=py311h0000000_0 2.0=py311h0000000_1 2.0=py311h0000000_2")
	served[0].Files = map[string]string{condaRecipe: "source: {git_url: 'https://example.org/lib.git', git_rev: 1.0}"}
	condatest.Write(t, dir, served...)
	var isHalfDown atomic.Bool
	files := http.StripPrefix("/t/hunter3/lib", http.FileServer(http.Dir(dir)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if isHalfDown.Load() && !strings.Contains(r.URL.Path, "noarch") {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	from := []string{
		strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/t/hunter3/lib",
		condatest.Write(t, t.TempDir(), builds("1.10=py311h0000000_0")...),
	}
	q := PackageQuery{Name: "lib", From: from, Env: append(os.Environ(), condatest.Environ(t, from[1])...)}

	for _, c := range []struct{ older, newer, want string }{
		{"1.0=py311h0000000_0", "2.0=py311h0000000_2", "1.0=py311h0000001_1 1.1=py311h0000000_2 1.3=pyh0000000_0 1.10=py311h0000000_0 2.0=py311h0000000_0 2.0=py311h0000000_1"},
		{"1.1=py311h0000000_2", "1.3rc2=py311h0000000_0", "1.3rc1=py311h0000000_0"},
		{"1.0", "1.3", "1.1 1.2=py312h0000000_0"},
		{"1.10=py311h0000000_0", "", "2.0=py311h0000000_2"},
	} {
		if got, err := Between(t.Context(), record.Conda, q, c.older, c.newer); err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("from %s to %s: got %v and %v, want %s", c.older, c.newer, got, err, c.want)
		}
	}
	if got, err := OriginOf(t.Context(), record.Conda, q, "1.0=py311h0000000_0"); got != (Origin{"https://example.org/lib.git", "1.0"}) {
		t.Errorf("the origin is %v: %v", got, err)
	}
	isHalfDown.Store(true)
	q.Env = append(q.Env, "MAMBA_REMOTE_MAX_RETRIES=0")
	if got, err := Between(t.Context(), record.Conda, q, "1.0", "2.0"); err == nil || strings.Contains(err.Error(), "hunter") {
		t.Errorf("a channel that is half down gave %v and %v", got, err)
	}
}

func TestOriginInCondaInfo(t *testing.T) {
	const repository = "https://github.com/o/r"
	for _, c := range []struct {
		file, text, build string
		want              Origin
	}{
		{condaRecipe, "source: {url: " + repository + "/archive/refs/tags/v1.2.tar.gz}", "0", Origin{repository, "v1.2"}},
		{condaRecipe, "source: [{url: [https://example.org/r.zip, " + repository + "/releases/download/v1/r.zip]}]", "0", Origin{repository, "v1"}},
		{condaRecipe, "source: {url: https://gitlab.com/o/r/-/archive/v4.0/r-v4.0.tar.bz2}", "0", Origin{"https://gitlab.com/o/r", "v4.0"}},
		{condaRecipe, "source: {git_url: " + repository + ", git_rev: main}", "0", Origin{repository, ""}},
		{condaRecipe, "source: [{url: https://example.org/r.zip}, {url: " + repository + "/archive/v1.zip}]", "0", Origin{}},
		{condaRecipe, "source: {git_url: ../../..}", "0", Origin{}},
		{rattlerRecipe, "recipe: {source: [{git: x, tag: v1}]}\nfinalized_sources: [{git: " + repository + ", rev: 1a2b3c4}]", "0", Origin{repository, "1a2b3c4"}},
		{condaAbout, `{"dev_url": "` + repository + `/tree/main", "home": "https://example.org"}`, "0", Origin{repository, ""}},
		{condaAbout, `{"home": "` + repository + `"}`, "cuda12_py311_250101_g1a2b3c4d5e_12", Origin{repository, "1a2b3c4d5e"}},
	} {
		if got := originInCondaInfo(map[string][]byte{c.file: []byte(c.text)}, c.build); got != c.want {
			t.Errorf("%s gives %v, want %v", c.text, got, c.want)
		}
	}
}
