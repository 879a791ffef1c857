package cell

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/sandbox"
)

// admit returns where the cell runs, or why this machine cannot run it.
func (m *Machine) admit(c matrix.Cell, spec *matrix.Spec) (in *sandbox.Sandbox, refusal string) {
	in = m.sandboxFor(spec)
	if in == nil {
		return nil, fmt.Sprintf("the example has no image for %s to run; give it `image`, or use --engine host", m.Main.Engine.Traits().Name)
	}
	traits := in.Engine.Traits()
	if !traits.Images {
		if refusal := m.HostRefuses(c, spec); refusal != "" {
			return nil, refusal
		}
	}
	if lack := m.lacksSecret(spec); lack != "" {
		return nil, lack
	}
	if spec.Memory > 0 && !traits.Memory {
		m.Note("the %s engine cannot enforce `memory`", traits.Name)
	}
	if spec.GPU > 0 && !m.BuildOnly {
		need := GPUNeed(spec)
		need.ImagePending = traits.Images
		refusal = m.Pool.Unfit(need)
	}
	return in, refusal
}

// lacksSecret says which of a cell's secrets is not set, or "".
func (m *Machine) lacksSecret(spec *matrix.Spec) string {
	for _, name := range spec.Secrets {
		if m.Env.Get(name) == "" {
			return fmt.Sprintf("the secret %s is not set", name)
		}
	}
	return ""
}

// sandboxFor returns where a cell would run, or nil if the engine has no place for it.
func (m *Machine) sandboxFor(spec *matrix.Spec) *sandbox.Sandbox {
	if spec.Image == "" && spec.Dockerfile == "" && m.Main.Engine.Traits().Images {
		return m.Local
	}
	return m.Main
}

// GPUNeed returns what a cell's test asks of the pool.
func GPUNeed(spec *matrix.Spec) gpu.Need {
	return gpu.Need{Count: spec.GPU, Share: spec.GPUShare, CUDA: spec.CUDA}
}

// gpuNeed is GPUNeed once the image is known.
func (t *Trial) gpuNeed() gpu.Need {
	need := GPUNeed(t.spec)
	need.Requirement = t.requirement
	return need
}

// admitImage ends a cell whose image the devices cannot run, before anything is built on it.
func (t *Trial) admitImage(base *engine.Base) error {
	t.requirement = gpu.Requirement(base.Env)
	if t.spec.GPU == 0 || t.machine.BuildOnly {
		return nil
	}
	refusal := t.machine.Pool.Unfit(t.gpuNeed())
	if refusal == "" {
		return nil
	}
	t.env = record.Env{} // which is how a result shows that its machine could not run the cell
	return t.machine.cannot(record.Skipped, refusal)
}

// HostRefuses says why the host, which has no images, cannot stand in for the cell's, or "".
func (m *Machine) HostRefuses(c matrix.Cell, spec *matrix.Spec) string {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	switch {
	case spec.Dockerfile != "":
		return "the host engine cannot build a Dockerfile; install Docker, Podman or Dagger"
	case spec.Platform != "" && !strings.HasPrefix(spec.Platform+"/", platform+"/"):
		return fmt.Sprintf("it is for %s, and this machine is %s", spec.Platform, platform)
	case m.AnyOS, isForThisOS(c, spec):
		return ""
	}
	return fmt.Sprintf("it needs the image %s, and the host engine has only this machine's %s", spec.Image, host.ThisOS())
}

// isForThisOS reports whether the cell names the host's system, or does not choose among systems.
func isForThisOS(c matrix.Cell, spec *matrix.Spec) bool {
	this := host.ThisOS()
	namesThisOS := func(axis string) bool { return c.Value(axis) != nil && this.NamedBy(c.Value(axis).Name) }
	return len(spec.ImageAxes) == 0 || this.NamedBy(spec.Image) || slices.ContainsFunc(spec.ImageAxes, namesThisOS)
}

// lacksGPU says why the test cannot have its devices here, or "".
func (t *Trial) lacksGPU() string {
	switch have := t.machine.Pool.Size(); {
	case t.spec.GPU == 0:
		return ""
	case have == 0:
		return fmt.Sprintf("the test needs a GPU, and none is here (%v)", t.machine.NoGPU)
	case have < t.spec.GPU:
		return fmt.Sprintf("the test needs %d GPUs, and this machine has %d", t.spec.GPU, have)
	}
	return t.box.Engine.Traits().NoGPU
}
