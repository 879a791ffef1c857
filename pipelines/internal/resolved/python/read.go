package python

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/manager"
)

// note is what one run of an installer gave, as notes.py writes it.
type note struct {
	Wanted        []string // the requirements that the installer was given
	Distributions []distribution
}

type distribution struct {
	Name     string
	Version  string
	Requires []string // as in Requires-Dist
	From     []string
	Local    bool // it came from a folder, a repository or a URL, and not from a registry
	// Repository is set if it came from git, but no clone of it was seen.
	Repository *repository
}

type repository struct {
	URL    string
	Commit string
	Asked  string // as the requirement has it
}

func (r repository) found() manager.Found {
	asked := strings.TrimPrefix(strings.TrimPrefix(r.Asked, "refs/heads/"), "refs/tags/")
	if record.IsHash(asked) && strings.HasPrefix(r.Commit, asked) {
		asked = ""
	}
	return manager.Found{Name: record.RepositoryName(r.URL), Version: r.Commit, From: []string{r.URL}, Asked: asked, Direct: true}
}

const defaultIndex = "https://pypi.org/simple"

func read(notes fs.FS) []manager.Found {
	found := readImage(notes)
	names, _ := fs.Glob(notes, "*.json") // only an invalid pattern fails
	for _, name := range names {
		var n note
		if text, err := fs.ReadFile(notes, name); err == nil && json.Unmarshal(text, &n) == nil {
			found = append(found, n.packages()...)
		}
	}
	return found
}

var metadataFolder = regexp.MustCompile(`(?m)^([^-\n]+)-([^-\n]+)(?:-py.*)?\.(?:dist|egg)-info$`)

func readImage(notes fs.FS) (found []manager.Found) {
	text, _ := fs.ReadFile(notes, "image") // only an image has it
	for _, m := range metadataFolder.FindAllStringSubmatch(string(text), -1) {
		found = append(found, manager.Found{Name: record.PyPI.Name(m[1]), Version: m[2]})
	}
	return found
}

func (n note) packages() (found []manager.Found) {
	needs := n.needs()
	direct := map[string]bool{}
	for _, r := range parseRequirements(n.Wanted) {
		direct[r.name] = true
	}
	for _, d := range n.Distributions {
		for _, need := range needs[record.PyPI.Name(d.Name)] {
			direct[need.Name] = direct[need.Name] || d.Local
		}
	}
	for _, d := range n.Distributions {
		if d.Repository != nil {
			found = append(found, d.Repository.found())
		}
		if d.Local {
			continue
		}
		name := record.PyPI.Name(d.Name)
		f := manager.Found{Name: name, Version: d.Version, Direct: direct[name], Needs: needs[name]}
		if slices.ContainsFunc(d.From, func(url string) bool { return strings.TrimSuffix(url, "/") != defaultIndex }) {
			f.From = d.From
		}
		found = append(found, f)
	}
	return found
}

// needs returns the requirements that are in effect, by the name of the distribution that has them.
func (n note) needs() map[string][]manager.Need {
	versions := map[string]string{}
	requires := map[string][]requirement{}
	type use struct{ name, extra string }
	var queue []use
	add := func(r requirement) {
		for _, extra := range r.extras {
			if !slices.Contains(queue, use{r.name, extra}) {
				queue = append(queue, use{r.name, extra})
			}
		}
	}
	for _, d := range n.Distributions {
		name := record.PyPI.Name(d.Name)
		versions[name] = d.Version
		requires[name] = parseRequirements(d.Requires)
		queue = append(queue, use{name, ""})
	}
	for _, r := range parseRequirements(n.Wanted) {
		add(r)
	}
	needs := map[string][]manager.Need{}
	for i := 0; i < len(queue); i++ {
		used := queue[i]
		for _, r := range requires[used.name] {
			if slices.Contains(r.forExtras, used.extra) && r.mayApplyTo(versions[r.name]) {
				needs[used.name] = append(needs[used.name], manager.Need{Name: r.name, Bound: r.bound()})
				add(r)
			}
		}
	}
	return needs
}

// requirement is a line such as `numpy[test]<2; python_version < "3.9" and extra == "all"`.
type requirement struct {
	name      string
	extras    []string
	specifier string
	marker    string
	forExtras []string // those that switch it on; "" stands for the distribution itself
}

var (
	requirementParts = regexp.MustCompile(`^\s*(\w[\w.-]*)\s*(?:\[([^\]]*)\])?\s*\(?([^;()]*)\)?\s*;?(.*)`)
	extraInMarker    = regexp.MustCompile(`extra\s*==\s*["']([^"']+)`)
)

func parseRequirements(lines []string) (all []requirement) {
	for _, line := range lines {
		m := requirementParts.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		r := requirement{name: record.PyPI.Name(m[1]), specifier: strings.ReplaceAll(m[3], " ", ""), marker: m[4]}
		// Extras are spelled like names.
		for extra := range strings.FieldsSeq(strings.ReplaceAll(m[2], ",", " ")) {
			r.extras = append(r.extras, record.PyPI.Name(extra))
		}
		for _, extra := range extraInMarker.FindAllStringSubmatch(r.marker, -1) {
			r.forExtras = append(r.forExtras, record.PyPI.Name(extra[1]))
		}
		if r.forExtras == nil {
			r.forExtras = []string{""}
		}
		all = append(all, r)
	}
	return all
}

// mayApplyTo stands in for evaluating the marker: a requirement that the installed version does not meet is for another
// Python or platform.
func (r requirement) mayApplyTo(installed string) bool {
	if r.marker == "" {
		return true
	}
	version, err := semver.PyPI.Parse(installed)
	if err != nil {
		return false
	}
	constraint, err := semver.PyPI.ParseConstraint(r.specifier)
	return r.specifier == "" || err != nil || constraint.MatchVersionPrerelease(version)
}

func (r requirement) bound() manager.Bound {
	bound := manager.Open
	for clause := range strings.SplitSeq(r.specifier, ",") {
		switch {
		case strings.HasPrefix(clause, "==") && !strings.HasSuffix(clause, "*"):
			return manager.Exact
		case strings.HasPrefix(clause, "=="), strings.HasPrefix(clause, "<"), strings.HasPrefix(clause, "~="):
			bound = manager.Capped
		}
	}
	return bound
}
