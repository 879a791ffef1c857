package matrix

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultTimeout bounds each step of an example that sets no `timeout`.
const DefaultTimeout = 2 * time.Hour

// Cache is a tool whose downloads or objects cells share.
type Cache string

// The caches.
const (
	MavenCache Cache = "maven"
	SbtCache   Cache = "sbt"
	CCache     Cache = "ccache"
)

var allCaches = []Cache{MavenCache, SbtCache, CCache}

// Pair is a name with its text.
type Pair struct{ Name, Text string }

// Spec is an example's settings with one cell's values filled in. Its paths are absolute.
type Spec struct {
	Dir        string
	Files      []string // from elsewhere in the repository
	Image      string
	ImageAxes  []string // the axes on which Image depends
	Dockerfile string
	Args       []Pair
	Platform   string
	Shell      []string
	Secrets    []string
	Caches     []Cache
	Holds      []Pair // packages, each with its exact version
	Setup      []Step
	Build      Step // its Script may be empty, as may Test's
	Test       Step
	Record     []Pair
	GPU        int
	GPUShare   int    // how many tests may use a device at once
	CUDA       string // the version that the driver must support
	RunsOn     string // labels, joined by commas
	Timeout    time.Duration
	Memory     int64
	Shm        int64
	Reports    []string // globs, relative to Dir, as are Artifacts and Inspect
	Artifacts  []string
	Inspect    []string
}

// Step is a script with all that it may see of the matrix.
type Step struct {
	Script string
	Values []Binding
	Env    []Pair
	Conda  []string
	// Narrow gives a setup step only the files that match Files.
	Narrow bool
	Files  []string
}

type specTemplate struct {
	dir, image, dockerfile, platform, shell, cuda template
	runsOn                                        []template
	gpu, gpuShare, timeout, memory, shm           template
	files, conda, reports, artifacts, inspect     []template
	args, env                                     []variable
	secrets                                       []string
	caches                                        []Cache
	setup                                         []setupTemplate
	holds, record                                 []Pair
	build, test                                   string
}

type setupTemplate struct {
	axes         []string
	conda, files []template
	narrow       bool
	run          string
}

type variable struct {
	name  string
	value template
}

// Expand returns the cell with its Spec filled in once and for all. Its values must be resolved.
func (c Cell) Expand() Cell {
	if spec, err := c.Spec(); err == nil {
		c.spec = spec
	}
	return c
}

// Spec fills in the example's settings for the cell. Callers do not change the result.
func (c Cell) Spec() (*Spec, error) {
	if c.spec != nil {
		return c.spec, nil
	}
	t := &c.Example.spec
	x := &expander{cell: c}
	s := &Spec{
		Dir:       x.path(x.text(t.dir)),
		Image:     x.text(t.image),
		Platform:  x.text(t.platform),
		Shell:     strings.Fields(cmp.Or(x.text(t.shell), "sh")),
		Secrets:   t.secrets,
		Caches:    t.caches,
		Holds:     t.holds,
		Record:    t.record,
		GPU:       int(x.quantity(t.gpu, parseCount)),
		GPUShare:  max(1, int(x.quantity(t.gpuShare, parseCount))),
		CUDA:      x.text(t.cuda),
		RunsOn:    x.labels(t.runsOn),
		Timeout:   cmp.Or(time.Duration(x.quantity(t.timeout, parseDuration)), DefaultTimeout),
		Memory:    x.quantity(t.memory, parseSize),
		Shm:       x.quantity(t.shm, parseSize),
		Reports:   x.globs(t.reports),
		Artifacts: x.globs(t.artifacts),
		Inspect:   x.globs(t.inspect),
		Build:     x.step(t.build, c.Values, t.conda),
		Test:      x.step(t.test, c.Values, t.conda),
	}
	if len(s.Shell) == 1 {
		s.Shell = append(s.Shell, "-e")
	}
	if s.Caches == nil {
		s.Caches = allCaches
	}
	if v := c.Value("cuda"); v != nil && t.cuda.text == "" && v.Rank() != newest {
		s.CUDA = v.Rank()
	}
	for _, file := range x.texts(t.files) {
		s.Files = append(s.Files, x.path(file))
	}
	if file := x.text(t.dockerfile); file != "" {
		s.Dockerfile = file
		if !filepath.IsAbs(file) {
			s.Dockerfile = filepath.Join(s.Dir, file)
		}
	}
	for _, arg := range t.args {
		s.Args = append(s.Args, Pair{arg.name, x.text(arg.value)})
	}
	for _, ref := range t.image.refs {
		s.ImageAxes = append(s.ImageAxes, ref.key)
	}
	for _, setup := range t.setup {
		own := slices.DeleteFunc(slices.Clone(c.Values), func(b Binding) bool { return !slices.Contains(setup.axes, b.Axis.Name) })
		step := x.step(setup.run, own, setup.conda)
		step.Narrow = setup.narrow
		step.Files = x.globs(setup.files)
		s.Setup = append(s.Setup, step)
	}
	return s, x.err
}

// step gives a script the values, and the example's `env` entries that need no other value.
func (x *expander) step(script string, values []Binding, conda []template) Step {
	step := Step{Script: script, Values: values}
	hidden := func(key string) bool {
		return x.cell.Value(key) != nil && !slices.ContainsFunc(values, func(b Binding) bool { return b.Axis.Name == key })
	}
	isCommit := func(key string) bool {
		v := x.cell.Value(key)
		return v != nil && v.IsCommit()
	}
	for _, b := range values {
		own := b.variables()
		// A key such as cuda_major keeps its variable, which the version of cuda would otherwise fill too.
		derived := slices.DeleteFunc(own[1:], func(v Pair) bool {
			return slices.ContainsFunc(values, func(other Binding) bool { return Variable(other.Axis.Name) == v.Name })
		})
		step.Env = append(append(step.Env, own[0]), derived...)
	}
	for _, v := range x.cell.Example.spec.env {
		if !v.value.names(hidden) {
			step.Env = append(step.Env, Pair{v.name, x.text(v.value)})
		}
	}
	// A commit is built from its files, so no package stands in for it.
	step.Conda = x.texts(slices.DeleteFunc(slices.Clone(conda), func(t template) bool { return t.names(isCommit) }))
	return step
}

func (x *expander) path(relative string) string {
	if filepath.IsAbs(relative) {
		return filepath.Clean(relative)
	}
	return filepath.Join(x.cell.Example.file.Dir, relative)
}

// labels joins a runner's labels. GitHub allows no comma in one.
func (x *expander) labels(list []template) string { return strings.Join(x.texts(list), ",") }

func (x *expander) globs(list []template) []string {
	var globs []string
	for _, t := range list {
		glob := x.text(t)
		if err := checkGlob(glob); err != nil {
			x.fail(t, "%v", err)
		}
		globs = append(globs, path.Clean(glob))
	}
	return globs
}

func (x *expander) quantity(t template, parse func(string) (int64, error)) int64 {
	text := x.text(t)
	if text == "" {
		return 0
	}
	n, err := parse(text)
	if err != nil {
		x.fail(t, "%v", err)
	}
	return n
}
