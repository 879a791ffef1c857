package git

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"faultline/internal/environ"
)

func TestATokenGoesOnlyWhereItIsMeantFor(t *testing.T) {
	sent := make(chan string, 1)
	record := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, _ := r.BasicAuth()
		sent <- token
		http.NotFound(w, r)
	})
	github := httptest.NewServer(record)
	defer github.Close()
	elsewhere := httptest.NewServer(record)
	defer elsewhere.Close()
	for _, c := range []struct{ given, url, want string }{
		{"", github.URL + "/acme/widgets", "the-jobs"},
		{"", github.URL + "/acme/widgets.git", "the-jobs"},
		{"", github.URL + "/acme/widgets-private", ""},
		{"given", github.URL + "/acme/widgets-private", "given"},
		{"given", elsewhere.URL + "/acme/widgets", ""},
	} {
		env := environ.Env{
			"PATH=" + os.Getenv("PATH"), "GITHUB_SERVER_URL=" + github.URL, "GITHUB_REPOSITORY=acme/widgets",
			"GITHUB_TOKEN=the-jobs", "FAULTLINE_GIT_TOKEN=" + c.given,
		}
		_, err := command{env: env}.run(t.Context(), "ls-remote", c.url)
		if len(sent) == 0 {
			t.Fatal(err)
		}
		if got := <-sent; got != c.want {
			t.Errorf("%s got the token %q, want %q", c.url, got, c.want)
		}
	}
}
