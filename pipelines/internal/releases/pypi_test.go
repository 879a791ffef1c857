package releases

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"faultline/internal/environ"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/python/pythontest"
)

func TestPyPIOrder(t *testing.T) {
	want := strings.Fields("0.9 1.0.dev1 1.0.dev10 1.0a1.dev1 1.0a1 1.0a10 1.0b2 1.0rc1 1.0 1.0+abc 1.0+5 1.0+12 " +
		"1.0.post1.dev1 1.0.post1 1.0.1 1.0.1.1 1.1.dev20240101 1.1.dev20240101120000 1.10 2024.1 1!0.1")
	for i, older := range want {
		for _, newer := range want[i+1:] {
			if Compare(record.PyPI, older, newer) >= 0 || Compare(record.PyPI, newer, older) <= 0 {
				t.Errorf("%s is not older than %s", older, newer)
			}
		}
	}
	if Compare(record.PyPI, "1.0", "1.0.0") != 0 {
		t.Error("1.0 is not 1.0.0")
	}
}

func TestPyPIReleasesBetween(t *testing.T) {
	index := pythontest.NewIndex(t,
		pythontest.Release{Name: "my-lib", Version: "1.1"},
		pythontest.Release{Name: "my-lib", Version: "1.2", Yanked: true},
		pythontest.Release{Name: "my-lib", Version: "1.3rc1"},
		pythontest.Release{Name: "my-lib", Version: "1.4+cpu"},
		pythontest.Release{Name: "my-lib", Version: "1.4+cu121"},
		pythontest.Release{Name: "my-lib", Version: "1.10", Sdist: true})
	folder := write(t, t.TempDir(), map[string]string{"My.Lib-1.5.tar.gz": "", "my_lib_extra-1.6-py3-none-any.whl": ""})
	mux := http.NewServeMux()
	mux.Handle("/html/", http.StripPrefix("/html", http.FileServer(http.Dir(index.Dir))))
	mux.HandleFunc("/links.html", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<A HREF='files/my_lib-1.7-py3-none-any.whl#sha256=0'>a wheel</A>`)
	})
	mux.HandleFunc("/private/simple/my-lib/", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"files": [{"url": "my_lib-1.8.zip", "yanked": false, "upload-time": "2024-05-06T07:08:09.1Z"},
			{"url": "my_lib-1.9.zip", "yanked": "broken"}]}`)
	})
	mux.HandleFunc("/down/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	server := serve(t, mux)
	private := strings.Replace(server, "://", "://me:hunter2@", 1)
	closed := httptest.NewServer(mux)
	closed.Close()

	for _, c := range []struct {
		from        []string
		older, want string
	}{
		{[]string{index.URL()}, "1.0", "1.1 1.10"},
		{[]string{server + "/html"}, "1.0a1", "1.1 1.3rc1 1.10"},
		{[]string{server + "/html/"}, "1.0+cu121", "1.1 1.4+cu121 1.10"},
		{[]string{"file://" + folder, server + "/links.html", server + "/empty/simple", private + "/private/simple"}, "1.0", "1.5 1.7 1.8"},
		{[]string{server + "/empty/simple"}, "1.0", "no index has it"},
		{[]string{index.URL(), server + "/private/simple"}, "1.0", "401 Unauthorized"},
		{[]string{index.URL(), private + "/down/simple?token=hunter2"}, "1.0", "502 Bad Gateway"},
		{[]string{index.URL(), closed.URL + "/simple?token=hunter2"}, "1.0", "connection refused"},
	} {
		versions, err := Between(t.Context(), record.PyPI, PackageQuery{Name: "my-lib", From: c.from, Env: environ.Env{}}, c.older, "2.0")
		if err != nil && (!strings.HasSuffix(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%v: %v, want %s", c.from, err, c.want)
		}
		if got := strings.Join(versions, " "); err == nil && got != c.want {
			t.Errorf("%v: got %s, want %s", c.from, got, c.want)
		}
	}

	home := write(t, t.TempDir(), map[string]string{
		".netrc":               "machine 127.0.0.1 login me password hunter2\n",
		".config/pip/pip.conf": "[global]\nindex-url = " + server + "/private/simple\nfind_links =\n  /nowhere\n  " + folder + "\n",
	})
	query := Query{Source: &matrix.Source{Name: "My_Lib"}, Env: environ.Env{"HOME=" + home}}
	if got := spell(fromPyPI(t.Context(), query)); got != "1.8@2024-05-06 1.5" {
		t.Errorf("with the user's settings: %s", got)
	}
	query.Dir = filepath.Dir(folder)
	query.URL = "./" + filepath.Base(folder)
	if got := spell(fromPyPI(t.Context(), query)); got != "1.5" {
		t.Errorf("with a folder beside the matrix file: %s", got)
	}
}

func TestPythonSettings(t *testing.T) {
	home := write(t, t.TempDir(), map[string]string{
		"uv/uv.toml": "find-links = ['links']\n[[index]]\nurl = 'main'\ndefault = true\n[[index]]\nurl = 'only-torch'\nexplicit = true\n",
	})
	for variables, want := range map[string]string{
		"":                                      defaultPythonIndex,
		"PIP_INDEX_URL=a,PIP_EXTRA_INDEX_URL=b": "a b",
		"PIP_NO_INDEX=true,PIP_FIND_LINKS=a b":  "a b",
		"UV_DEFAULT_INDEX=a,UV_INDEX=name=b c":  "a b c",
		"XDG_CONFIG_HOME=" + home:               "main links",
	} {
		env := append(strings.Split(variables, ","), "PIP_CONFIG_FILE="+os.DevNull)
		if got := pythonLocations(env); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", variables, got, want)
		}
	}
}

func TestPyPIOrigin(t *testing.T) {
	const repository = "https://github.com/org/lib"
	for _, c := range []struct {
		version, metadata string
		want              Origin
	}{
		{"1.0", "Home-page: https://lib.example.org", Origin{}},
		{"1.1", "Project-URL: Funding, https://github.com/sponsors/me\nProject-URL: Bugs, " + repository + "/issues", Origin{URL: repository}},
		{"1.2", "Home-page: https://github.com/org/site\nProject-URL: Source Code, " + repository + "/tree/v1.2", Origin{repository, "v1.2"}},
		{"1.3", "Project-URL: Source, " + repository + "/tree/main/python", Origin{URL: repository}},
		{"1.4.dev3+g1a2b3c4.d20240101", "Project-URL: Repository, git+" + repository + ".git", Origin{repository, "1a2b3c4"}},
		{"1.5.dev0+git20240101.1a2b3c4", "Home-page: https://gitlab.com/a/b/c/-/wikis", Origin{"https://gitlab.com/a/b/c", "1a2b3c4"}},
		{"1.6+20240101", "Project-URL: Source, file:///srv/lib", Origin{URL: "file:///srv/lib"}},
	} {
		for _, sdist := range []bool{false, true} {
			index := pythontest.NewIndex(t, pythontest.Release{Name: "lib", Version: c.version, Metadata: []string{c.metadata}, Sdist: sdist})
			got, err := OriginOf(t.Context(), record.PyPI, PackageQuery{Name: "lib", From: []string{index.URL()}}, c.version)
			if got != c.want || err != nil {
				t.Errorf("%s: got %+v, %v, want %+v", c.version, got, err, c.want)
			}
		}
	}

	server := serve(t, http.FileServer(http.Dir(write(t, t.TempDir(), map[string]string{
		"simple/lib/index.html":                      `<a href="lib-1-py3-none-any.whl"></a> <a href="lib-2-py3-none-any.whl"></a>`,
		"simple/lib/lib-1-py3-none-any.whl.metadata": "Metadata-Version: 2.1\nHome-page: " + repository,
		"pypi/lib/2/json":                            `{"info": {"home_page": null, "project_urls": {"Source": "` + repository + `"}}}`,
	}))))
	for _, version := range []string{"1", "2"} {
		got, err := OriginOf(t.Context(), record.PyPI, PackageQuery{Name: "lib", From: []string{server + "/simple/"}}, version)
		if got.URL != repository || err != nil {
			t.Errorf("%s, without its wheel: got %+v, %v", version, got, err)
		}
	}
}
