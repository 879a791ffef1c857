// Package reprolock packs what a cell ran on into one word of a command line, so that `repro --lock` needs no state
// folder and no result file.
//
// A lock has the cell's values, image, project commit and holds, and lists each package that could be another
// tomorrow. The packages that come with the image, or whose versions the project's files fix, are only hashed, step by
// step. A reproduction can so tell that one of them differs, but not which.
//
// It leaves out all that is the runner's own or free text: paths, the names of runners and devices, the indexes' URLs,
// failures' messages and the output of `record` commands.
package reprolock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"

	"faultline/internal/record"
)

const (
	// format is raised only when an older release would misread a lock. Locks live on in issues and pages.
	format = 1
	// maxFailures is how many of a cell's failures a reproduction looks for.
	maxFailures = 3
	// maxTestName keeps a test whose parameters are a whole document from filling the command line.
	maxTestName = 300
)

// Lock is the part of a cell's record that a reproduction needs.
type Lock struct {
	Format    int               `json:"v"`
	ID        string            `json:"id"`
	Example   string            `json:"example"`
	Values    map[string]string `json:"values,omitempty"`
	Requested map[string]string `json:"requested,omitempty"`
	Commits   map[string]string `json:"commits,omitempty"`
	HeldAxes  []string          `json:"held,omitempty"`
	Status    record.Status     `json:"status,omitempty"`
	Failures  []failure         `json:"failures,omitempty"`

	Env *record.Env `json:"env,omitempty"` // without its packages
	// Listed has each step's packages as name, version, and where they are not empty Asked and the repository.
	Listed map[string][][]string `json:"listed,omitempty"`
	// Hashed has a hash of each step's other packages.
	Hashed map[string]string `json:"hashed,omitempty"`
	// Omitted is how many packages are hashed only because there was no room to list them.
	Omitted int `json:"omitted,omitempty"`
	// Partial says that the record did not have all packages, as the first release's do not.
	Partial bool `json:"partial,omitempty"`
}

// failure is enough of a record.Failure to know it again.
type failure struct {
	Kind      record.Kind  `json:"kind"`
	Signature string       `json:"signature"`
	Stage     record.Stage `json:"stage,omitempty"`
	Test      string       `json:"test,omitempty"` // only if the runner reported it as failed
}

// New returns the lock of a cell.
func New(c *record.Cell) *Lock { return newLock(c, canMove) }

// NewShort returns a lock that lists no package but those that were held.
func NewShort(c *record.Cell) *Lock {
	l := newLock(c, func(p record.Package) bool { return p.Held })
	for _, p := range packagesOf(c.Env) {
		if canMove(p) && !p.Held {
			l.Omitted++
		}
	}
	return l
}

// canMove reports whether the same image and files could get another version of a package.
func canMove(p record.Package) bool {
	switch ecosystem, _ := record.SplitName(p.Name); {
	case p.Held:
		return true
	case p.Step == record.ImageStep:
		return false
	case ecosystem == record.Maven, ecosystem == record.Git:
		return p.Asked != ""
	}
	return true
}

func newLock(c *record.Cell, isListed func(record.Package) bool) *Lock {
	l := &Lock{
		Format:    format,
		ID:        c.ID,
		Example:   c.Example,
		Values:    c.Values,
		Requested: c.Requested,
		Commits:   c.Commits,
		HeldAxes:  c.HeldAxes,
		Status:    c.Status,
	}
	for _, f := range c.AllFailures() {
		if len(l.Failures) == maxFailures {
			break
		}
		known := failure{Kind: f.Kind, Signature: f.Signature, Stage: f.Stage}
		if f.InTest && len(f.Test) <= maxTestName {
			known.Test = f.Test
		}
		l.Failures = append(l.Failures, known)
	}
	if c.Env != nil {
		l.Env = portableEnv(c.Env)
		l.Partial = c.Env.Resolved == nil
		l.addPackages(packagesOf(c.Env), isListed)
	}
	return l
}

// portableEnv names each field that it keeps, so that a field that is added to Env stays out until someone decides.
func portableEnv(e *record.Env) *record.Env {
	kept := &record.Env{
		Engine:      e.Engine,
		OS:          e.OS,
		Image:       e.Image,
		Digest:      e.Digest,
		Commit:      e.Commit,
		Source:      e.Source,
		Driver:      e.Driver,
		GPUs:        slices.Compact(slices.Clone(e.GPUs)),
		Built:       e.Built,
		RunnerImage: e.RunnerImage,
		Indexes:     e.Indexes,
		Records:     map[string]string{},
	}
	for name, output := range e.Records {
		kept.Records[name] = hash(output)
	}
	for _, h := range e.Held {
		h.From = publicURL(h.From)
		kept.Held = append(kept.Held, h)
	}
	return kept
}

func packagesOf(e *record.Env) []record.Package {
	if e == nil {
		return nil
	}
	packages, _ := record.PackageLists(e, e)
	return packages
}

func (l *Lock) addPackages(packages []record.Package, isListed func(record.Package) bool) {
	l.Listed = map[string][][]string{}
	others := map[string][]string{}
	for _, p := range packages {
		step := p.Step
		if step == "cell" { // as the first release's toolchains have it
			step = string(record.StageBuild)
		}
		if isListed(p) {
			l.Listed[step] = append(l.Listed[step], fieldsOf(p))
		} else {
			others[step] = append(others[step], p.Name+" "+p.Version)
		}
	}
	l.Hashed = map[string]string{}
	for step, versions := range others {
		slices.Sort(versions)
		l.Hashed[step] = hash(strings.Join(versions, "\n"))
	}
}

func fieldsOf(p record.Package) []string {
	fields := []string{p.Name, p.Version, p.Asked, ""}
	if record.IsRepository(p.Name) {
		fields[3] = publicURL(p.Repository())
	}
	for len(fields) > 2 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// publicURL returns "" for a path, and for a URL that may hold a secret. A hold with no URL counts for every
// repository of its name.
func publicURL(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	if strings.ContainsAny(address, "@?#*") {
		return ""
	}
	return address
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// Cell returns the record as far as the lock has it. Compare a reproduction with Diff, and not with this.
func (l *Lock) Cell() record.Cell {
	c := record.Cell{
		ID:        l.ID,
		Example:   l.Example,
		Values:    l.Values,
		Requested: l.Requested,
		Commits:   l.Commits,
		HeldAxes:  l.HeldAxes,
		Status:    l.Status,
	}
	var failures []record.Failure
	for _, f := range l.Failures {
		failures = append(failures, record.Failure{
			Kind:      f.Kind,
			Signature: f.Signature,
			Stage:     f.Stage,
			Test:      f.Test,
			InTest:    f.Test != "",
			Cause:     "a failure of the kind " + string(cmp.Or(f.Kind, record.Unknown)),
		})
	}
	c.SetFailures(failures)
	if l.Env != nil {
		c.Env = new(*l.Env)
		c.Env.Resolved = l.packages()
	}
	return c
}

func (l *Lock) packages() []record.Package {
	packages := []record.Package{}
	for _, step := range slices.Sorted(maps.Keys(l.Listed)) {
		for _, fields := range l.Listed[step] {
			fields = slices.Concat(fields, make([]string, 4))
			p := record.Package{Name: fields[0], Version: fields[1], Asked: fields[2], Step: step}
			if fields[3] != "" {
				p.From = []string{fields[3]}
			}
			packages = append(packages, p)
		}
	}
	return packages
}
