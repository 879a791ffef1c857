package cell

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/version"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/sandbox"
)

// cellToolchain names the toolchain of the build and the test, beside those of the setup steps.
const cellToolchain = "cell"

// Conda takes a GPU build only if it sees a driver. No step but the test has one, and a builder has none at all, so conda
// is told of one with this variable.
const cudaOverride = "CONDA_OVERRIDE_CUDA"

// assumedCUDA is for a GPU cell of which nothing else is known. Builds for CUDA 12 run on the most drivers in use.
const assumedCUDA = "12.9"

var (
	// cudaEntry matches a `conda:` entry that chooses the version of CUDA.
	cudaEntry = regexp.MustCompile(`^(?:.*::)?(?:cuda|cuda-version|cuda-nvcc|cuda-toolkit|cudatoolkit) *(?:[>=~]?= *)?(\d+(?:\.\d+)?)`)
	condaWord = regexp.MustCompile(`(?i)conda(\b|_)|mamba|pixi`)
)

// condaCUDA returns the variable that tells conda of the cell's CUDA. It is nil if the cell has nothing to do with CUDA.
func (m *Machine) condaCUDA(spec *matrix.Spec) []matrix.Pair {
	if i := slices.IndexFunc(spec.Test.Env, func(v matrix.Pair) bool { return v.Name == cudaOverride }); i >= 0 {
		return []matrix.Pair{spec.Test.Env[i]}
	}
	if version.Is(spec.CUDA) {
		return []matrix.Pair{{Name: cudaOverride, Text: version.Series(spec.CUDA, 2)}}
	}
	if spec.GPU == 0 {
		return nil
	}
	cuda := cmp.Or(m.Env.Get(cudaOverride), m.Pool.CUDA(), assumedCUDA)
	for _, entry := range spec.Build.Conda {
		if named := cudaEntry.FindStringSubmatch(entry); named != nil {
			cuda = named[1]
		}
	}
	return []matrix.Pair{{Name: cudaOverride, Text: cuda}}
}

// setupCUDA is condaCUDA for a setup step, and nil for one that shows no sign of running conda. Cells of all CUDA versions
// can then still share that step.
func (t *Trial) setupCUDA(step matrix.Step) []matrix.Pair {
	cuda := t.machine.condaCUDA(t.spec)
	if cuda == nil || condaWord.MatchString(step.Script) {
		return cuda
	}
	inFiles, _ := t.source.namesConda.Do("", func() (bool, error) { return t.source.all.Contain(condaWord), nil })
	if !inFiles {
		return nil
	}
	return cuda
}

// setupInputs returns a hash of all that a setup step's own result depends on.
func (t *Trial) setupInputs(step matrix.Step, given inputs.Given) string {
	step.Env = slices.Concat(t.setupCUDA(step), step.Env)
	return t.machine.Inputs.Step(t.spec, step, t.source.all, given, !t.box.Engine.Traits().Images)
}

func (t *Trial) toolchain(ctx context.Context, base *sandbox.Layer, step string, specs []string) (_ *sandbox.Toolchain, err error) {
	if len(specs) == 0 {
		return nil, nil
	}
	request := t.machine.CondaRequest(t.spec, step, nil)
	request.Holds = t.holdsFor(step)
	if pin := t.pins.Env; pin != nil && slices.Equal(pin.Specs[step], specs) {
		request.Pins = t.stillHeld(pin.Packages[step])
	}
	ctx, end := t.begin(ctx, record.StageToolchain, "")
	defer end(&err)
	toolchain, err := t.box.Toolchain(ctx, base, request, t.log)
	if err != nil {
		return nil, t.explained(record.StageToolchain, err)
	}
	if t.env.Packages == nil {
		t.env.Packages = map[string][]string{}
		t.env.Specs = map[string][]string{}
	}
	t.env.Packages[step] = toolchain.Packages
	t.env.Specs[step] = specs
	t.seen.AddToolchain(step, toolchain.Found)
	if request.Pins != nil && t.isPlanned() && !slices.Equal(request.Pins, toolchain.Packages) {
		t.warn("the conda packages that the plan chose cannot be installed here, so they were solved again, and may differ between shards")
	}
	if request.ForGPU {
		for _, name := range sandbox.CPUBuilds(specs, toolchain.Packages) {
			t.warn("it needs a GPU, but got a CPU build of %s; the entry %q would rule that out", name, name+"=*=*cuda*")
		}
	}
	return toolchain, nil
}

// Toolchains returns a cell's `conda:` entries, by the step that they are for.
func Toolchains(spec *matrix.Spec) map[string][]string {
	all := map[string][]string{}
	if len(spec.Build.Conda) > 0 {
		all[cellToolchain] = spec.Build.Conda
	}
	for i, step := range spec.Setup {
		if len(step.Conda) > 0 {
			all["setup "+strconv.Itoa(i+1)] = step.Conda
		}
	}
	return all
}

// CondaRequest returns what one of Toolchains asks conda for, with these packages held beside the example's own.
func (m *Machine) CondaRequest(spec *matrix.Spec, step string, held []record.Hold) sandbox.CondaRequest {
	cuda := m.condaCUDA(spec)
	return sandbox.CondaRequest{
		Platform: spec.Platform,
		Specs:    Toolchains(spec)[step],
		Holds:    addUnnamed(slices.Clone(held), declaredHolds(spec)),
		Env:      cuda,
		ForGPU:   spec.GPU > 0 && step == cellToolchain && cuda[0].Text != "",
	}
}
