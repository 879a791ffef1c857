package credentials

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"faultline/internal/environ"
)

func TestVariablesStayText(t *testing.T) {
	text := "A= \"a=b\" $(c) <<d\r\n\n  EMPTY=\nKEY<<END\n-----BEGIN\n\nB=c\nEND\n"
	given, err := Read(environ.Env{Secrets + "=" + text})
	want := []variable{{"A", ` "a=b" $(c) <<d`}, {"KEY", "-----BEGIN\n\nB=c"}}
	if err != nil || !slices.Equal(given.variables, want) {
		t.Errorf("got %q, %v", given.variables, err)
	}
}

func TestAMistakeIsNamedWithoutItsValue(t *testing.T) {
	for entry, want := range map[string]string{
		Secrets + "=A=b\nhunter22":                  "line 2 is not NAME=value",
		Secrets + "=A<<END\nhunter22":               "line 1 lacks its closing line",
		RegistryLogins + "=ghcr.example hunter22 ":  "line 1 is not a registry, a user and a password",
		MavenSettings + "=<settings>\n<hunter22></": "see its line 2",
		MavenSettings + "=hunter22/settings.xml":    "is not the text of a settings.xml",
	} {
		if _, err := Read(environ.Env{entry}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%q: %v", entry, err)
		}
	}
}

func TestValues(t *testing.T) {
	given, err := Read(environ.Env{
		GitToken + "=token\n",
		RegistryLogins + "=registry.example me pass word",
		MavenSettings + `=<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><servers>
			<server><password>a&amp;b</password></server><server><password>${env.KEY}</password></server></servers>
			<mirrors><mirror><url>https://me:in-url@mirror.example</url></mirror></mirrors></settings>`,
	})
	if want := []string{"token", "pass word", "a&b", "in-url"}; err != nil || !slices.Equal(given.Values(), want) {
		t.Errorf("got %q, %v", given.Values(), err)
	}
}

func TestLoginsReachAClientAndLeaveTheUsersFilesAlone(t *testing.T) {
	own := t.TempDir()
	const config = `{"credsStore": "absent", "currentContext": "rootless"}`
	if err := os.CopyFS(own, fstest.MapFS{"config.json": {Data: []byte(config)}, "contexts/rootless": {}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOCKER_CONFIG", own)
	t.Setenv("REGISTRY_AUTH_FILE", "")
	given, _ := Read(environ.Env{RegistryLogins + "=docker.io me first\nregistry.example:5000 $oauthtoken se:cond"})
	remove, err := given.Install()
	if err != nil {
		t.Fatal(err)
	}
	for image, want := range map[string]string{"debian": "me first", "registry.example:5000/app": "$oauthtoken se:cond"} {
		repository, _ := name.NewRepository(image)
		found, err := authn.DefaultKeychain.Resolve(repository)
		if err != nil {
			t.Fatal(err)
		}
		if login, _ := found.Authorization(); login.Username+" "+login.Password != want {
			t.Errorf("%s has the login %+v", image, login)
		}
	}
	dir := os.Getenv("DOCKER_CONFIG")
	written, _ := os.ReadFile(filepath.Join(dir, "config.json"))
	if _, err := os.Stat(filepath.Join(dir, "contexts/rootless")); err != nil || !strings.Contains(string(written), "currentContext") {
		t.Errorf("the user's context is lost: %v", err)
	}
	remove()
	_, gone := os.Stat(dir)
	_, lost := os.Stat(filepath.Join(own, "contexts/rootless"))
	if after, _ := os.ReadFile(filepath.Join(own, "config.json")); gone == nil || lost != nil || string(after) != config {
		t.Errorf("afterwards: %v, %v, %s", gone, lost, after)
	}
}
