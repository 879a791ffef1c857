package workflow

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/ini.v1"
)

// repository is the folder of the checkout that a workflow belongs to.
type repository string

// findRepository returns the nearest folder above the workflow that has .git or .github, or else the current one.
func findRepository(workflowPath string) repository {
	dir, err := filepath.Abs(filepath.Dir(workflowPath))
	for err == nil && dir != filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) || exists(filepath.Join(dir, ".github")) {
			return repository(dir)
		}
		dir = filepath.Dir(dir)
	}
	return "."
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// read refuses a path that leaves the repository, also through a link.
func (r repository) read(path string) ([]byte, error) {
	const enough = 8 << 20 // the YAML parser names its own limit, which is below this
	file, err := os.OpenInRoot(string(r), filepath.FromSlash(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, enough))
}

var remoteName = regexp.MustCompile(`^(?:\w+://[^/]+/|[^/]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?$`)

// name returns OWNER/NAME from the remote called origin, or "".
func (r repository) name() string {
	data, _ := r.read(".git/config")
	config, err := ini.LoadSources(ini.LoadOptions{AllowBooleanKeys: true}, data)
	if err != nil {
		return ""
	}
	match := remoteName.FindStringSubmatch(config.Section(`remote "origin"`).Key("url").String())
	if match == nil {
		return ""
	}
	return match[1]
}

// defaultBranch returns that of the remote called origin, or "".
func (r repository) defaultBranch() string {
	data, _ := r.read(".git/refs/remotes/origin/HEAD")
	branch, found := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: refs/remotes/origin/")
	if !found {
		return ""
	}
	return branch
}
