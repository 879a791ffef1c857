package credentials

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type login struct{ registry, user, password string }

var loginLine = regexp.MustCompile(`^(\S+)\s+(\S+)\s+(.+)$`)

func parseLogins(text string) (logins []login, err error) {
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		m := loginLine.FindStringSubmatch(line)
		if m == nil {
			return logins, fmt.Errorf("%s: line %d is not a registry, a user and a password; is a secret missing?", RegistryLogins, i+1)
		}
		logins = append(logins, login{m[1], m[2], m[3]})
	}
	return logins, nil
}

// key returns the name under which clients look for the login.
func (l login) key() string {
	if l.registry == "docker.io" {
		return "https://index.docker.io/v1/"
	}
	return l.registry
}

// writeDockerConfig fills dir with the user's Docker configuration, with the given logins in place of its own.
// Docker, Podman, Dagger and the release lookups all read that format.
func writeDockerConfig(dir string, logins []login) error {
	const file = "config.json"
	own, err := filepath.Abs(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(os.Getenv("HOME"), ".docker")))
	if err != nil {
		return err
	}
	config := map[string]any{}
	entries, _ := os.ReadDir(own) // most runners have none
	for _, entry := range entries {
		path := filepath.Join(own, entry.Name())
		if entry.Name() == file {
			err = readJSON(path, &config)
		} else { // contexts and plugins
			err = os.Symlink(path, filepath.Join(dir, entry.Name()))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	// A client that has a credential helper does not look at "auths".
	delete(config, "credsStore")
	delete(config, "credHelpers")
	auths := map[string]any{}
	for _, l := range logins {
		auths[l.key()] = map[string]string{"auth": base64.StdEncoding.EncodeToString([]byte(l.user + ":" + l.password))}
	}
	config["auths"] = auths
	data, err := json.Marshal(config)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, file), data, 0o600))
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
