package credentials

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Install gives this process the variables and the registry logins. The caller removes the logins' file with remove.
// Maven's settings and git's token need no installing, since they are read where they are used.
func (g Given) Install() (remove func(), err error) {
	remove = func() {}
	for _, v := range g.variables {
		if err := os.Setenv(v.name, v.value); err != nil {
			return remove, fmt.Errorf("%s: %s: %w", Secrets, v.name, err)
		}
	}
	if len(g.logins) == 0 {
		return remove, nil
	}
	// GitHub's runner empties RUNNER_TEMP after a job, also if this process was killed.
	dir, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "faultline-logins-")
	if err != nil {
		return remove, fmt.Errorf("cannot store the registry logins: %w", err)
	}
	remove = func() { _ = os.RemoveAll(dir) }
	if err := writeDockerConfig(dir, g.logins); err != nil {
		return remove, fmt.Errorf("cannot store the registry logins: %w", err)
	}
	return remove, errors.Join(os.Setenv("DOCKER_CONFIG", dir), os.Setenv("REGISTRY_AUTH_FILE", filepath.Join(dir, "config.json")))
}
