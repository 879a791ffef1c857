package sandbox

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"faultline/pipelines/internal/resolved/conda"
)

// solution is the answer of `create --dry-run --json`, from mamba or from conda.
type solution struct {
	Actions struct {
		Link []struct {
			Name, Version, Subdir, Platform, SHA256 string
			Build                                   string `json:"build_string"`
			URL                                     string // only mamba gives this and the rest
			Depends, Constrains                     []string
		}
	}
	Problems  []string                   `json:"solver_problems"`
	Log       []struct{ Message string } `json:"log_history"`
	Exception string                     `json:"exception_name"`
	Error     string
}

func readSolution(text string) solution {
	var s solution
	if json.Unmarshal([]byte(text), &s) != nil {
		return solution{Error: text}
	}
	return s
}

func (s solution) toolchain() Toolchain {
	var t Toolchain
	var identity []string
	for _, p := range s.Actions.Link {
		exact := p.Name + "=" + p.Version + "=" + p.Build
		t.Packages = append(t.Packages, exact)
		identity = append(identity, exact+" "+p.Subdir+p.Platform+" "+p.SHA256)
	}
	slices.Sort(t.Packages)
	slices.Sort(identity)
	t.Key = Hash(identity)
	return t
}

// packageURL finds the channel in the URL of a package's file.
var packageURL = regexp.MustCompile(`^([^?]*)/[^/?]*/[^/?]*(\?|$)`)

// packages returns nil if only the installed prefix can say what they need, or where a kept build once came from.
func (s solution) packages() (packages []conda.Package) {
	for _, p := range s.Actions.Link {
		url := packageURL.FindStringSubmatch(p.URL)
		if url == nil || strings.Contains(p.URL, "/kept/conda/") {
			return nil
		}
		packages = append(packages, conda.Package{
			Name: p.Name, Version: p.Version, Build: p.Build, Channel: url[1], Depends: p.Depends, Constrains: p.Constrains,
		})
	}
	return packages
}

// words returns what the client said of a failure.
func (s solution) words() string {
	lines := []string{s.Error}
	for _, entry := range s.Log {
		lines = append(lines, entry.Message)
	}
	return strings.TrimSpace(strings.Join(slices.Concat(slices.Compact(lines), s.Problems), "\n"))
}

var (
	noSolution = regexp.MustCompile(`Unsatisfiable|PackagesNotFound|ResolvePackageNotFound|SpecsConfigurationConflict`)
	// When only one platform's index fails, micromamba says no more than that it tries again.
	channelDown = regexp.MustCompile(`Download error|Retrying in|not loaded|status: (401|403|408|429|5\d\d)`)
	// Some mambas warn that a folder lacks an index that it need not have.
	optionalIndex = regexp.MustCompile(`Download error \(37\).*(\.zst\]|/kept/conda/)`)
)

// unsatisfiable reports whether the solver saw every channel and found that the specs cannot be met. Only
// that is the cell's failure: a package that an outage hides must not be blamed on a version.
func (s solution) unsatisfiable() bool {
	isDown := channelDown.MatchString(optionalIndex.ReplaceAllString(s.words(), ""))
	return (len(s.Problems) > 0 || noSolution.MatchString(s.Exception)) && !isDown
}
