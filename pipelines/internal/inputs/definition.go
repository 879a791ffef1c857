package inputs

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"faultline/internal/matrix"
)

// definition is a matrix.Spec in a form that is the same in every folder, and in every order of the file's keys.
// Its hash is stored, so its JSON names never change, and a new field is left out where it is empty.
type definition struct {
	Dir        string            `json:"dir"`
	Files      []string          `json:"files,omitempty"`
	Image      string            `json:"image,omitempty"`
	ImageAxes  []string          `json:"image_axes,omitempty"`
	Dockerfile string            `json:"dockerfile,omitempty"`
	Args       map[string]string `json:"args,omitempty"`
	Platform   string            `json:"platform,omitempty"`
	Shell      []string          `json:"shell,omitempty"`
	Secrets    []string          `json:"secrets,omitempty"`
	Caches     []matrix.Cache    `json:"caches,omitempty"`
	Channels   []string          `json:"channels,omitempty"`
	Holds      map[string]string `json:"holds,omitempty"`
	Steps      []stepDefinition  `json:"steps"`
	Record     map[string]string `json:"record,omitempty"`
	GPU        int               `json:"gpu,omitempty"`
	GPUShare   int               `json:"gpu_share,omitempty"`
	CUDA       string            `json:"cuda,omitempty"`
	RunsOn     string            `json:"runs_on,omitempty"`
	Timeout    time.Duration     `json:"timeout,omitempty"`
	Memory     int64             `json:"memory,omitempty"`
	Shm        int64             `json:"shm,omitempty"`
	Reports    []string          `json:"reports,omitempty"`
	Artifacts  []string          `json:"artifacts,omitempty"`
	Inspect    []string          `json:"inspect,omitempty"`
}

type stepDefinition struct {
	Script script   `json:"script"`
	Conda  []string `json:"conda,omitempty"`
	Narrow bool     `json:"narrow,omitempty"`
	Files  []string `json:"files,omitempty"`
}

// script is a step's text with what it sees of the matrix.
type script struct {
	Text    string            `json:"text,omitempty"`
	Env     map[string]string `json:"env,omitempty"`     // holds the values and their attributes
	Commits []string          `json:"commits,omitempty"` // the axes whose files it gets
}

func define(file *matrix.File, spec *matrix.Spec) definition {
	d := definition{
		Dir:        relative(file, spec.Dir),
		Image:      spec.Image,
		ImageAxes:  sorted(spec.ImageAxes),
		Dockerfile: relative(file, spec.Dockerfile),
		Args:       byName(spec.Args),
		Platform:   spec.Platform,
		Shell:      spec.Shell,
		Secrets:    sorted(spec.Secrets),
		Caches:     sorted(spec.Caches),
		Holds:      byName(spec.Holds),
		Record:     byName(spec.Record),
		GPU:        spec.GPU,
		GPUShare:   spec.GPUShare,
		CUDA:       spec.CUDA,
		RunsOn:     spec.RunsOn,
		Timeout:    spec.Timeout,
		Memory:     spec.Memory,
		Shm:        spec.Shm,
		Reports:    sorted(spec.Reports),
		Artifacts:  sorted(spec.Artifacts),
		Inspect:    sorted(spec.Inspect),
	}
	for _, path := range spec.Files {
		d.Files = append(d.Files, relative(file, path))
	}
	d.Files = sorted(d.Files)
	if usesConda(spec) {
		d.Channels = file.Channels // their order is their priority
	}
	for _, step := range steps(spec) {
		d.Steps = append(d.Steps, stepDefinition{
			Script: defineScript(step),
			Conda:  sorted(step.Conda),
			Narrow: step.Narrow,
			Files:  sorted(step.Files),
		})
	}
	return d
}

func defineScript(step matrix.Step) script {
	s := script{Text: step.Script, Env: byName(step.Env)}
	for _, b := range step.Values {
		if b.Value.IsCommit() {
			s.Commits = append(s.Commits, b.Axis.Name)
		}
	}
	slices.Sort(s.Commits)
	return s
}

// triageRules leaves out the hints, which change no verdict.
func triageRules(file *matrix.File) string {
	if len(file.Triage) == 0 {
		return ""
	}
	var rules []string
	for _, rule := range file.Triage {
		rules = append(rules, rule.Match.String(), string(rule.Kind))
	}
	return hash(rules)
}

// allowRules leaves out the reasons, which change no verdict, and each `when`, which has matched.
func allowRules(c matrix.Cell) string {
	var rules []string
	for _, rule := range c.Allowances() {
		rules = append(rules, hash([]any{rule.Kind, rule.Signature, rule.Test, rule.Until}))
	}
	if len(rules) == 0 {
		return ""
	}
	return hash(sorted(rules))
}

func steps(spec *matrix.Spec) []matrix.Step {
	return append(slices.Clip(spec.Setup), spec.Build, spec.Test)
}

func usesConda(spec *matrix.Spec) bool {
	return slices.ContainsFunc(steps(spec), func(step matrix.Step) bool { return len(step.Conda) > 0 })
}

func relative(file *matrix.File, path string) string {
	if rel, err := filepath.Rel(file.Dir, path); err == nil {
		return rel
	}
	return path
}

// byName keeps the last text of each name, as a script's environment does.
func byName(pairs []matrix.Pair) map[string]string {
	texts := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		texts[pair.Name] = pair.Text
	}
	return texts
}

func sorted[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
