package container

import (
	"strings"

	"faultline/pipelines/internal/gpu"
)

// deviceArgs gives a container the devices, and no others.
func (r *runtime) deviceArgs(devices []gpu.Device) (args []string) {
	// CUDA images ask for every device, which a runtime that defaults to NVIDIA's would give them.
	visible := "void"
	uuids := strings.Join(gpu.UUIDs(devices), ",")
	switch {
	case len(devices) == 0:
	case r.wsl && r.name == Podman: // under WSL a container gets all or none, so CUDA itself must choose
		args = []string{"--device", "nvidia.com/gpu=all", "--env", "CUDA_VISIBLE_DEVICES=" + uuids}
	case r.wsl:
		args = []string{"--gpus", "all", "--env", "CUDA_VISIBLE_DEVICES=" + uuids}
		visible = "all"
	case r.name == Podman:
		for _, d := range devices {
			args = append(args, "--device", "nvidia.com/gpu="+d.Index)
		}
	default:
		args = []string{"--gpus", `"device=` + uuids + `"`}
		visible = uuids
	}
	return append(args, "--env", "NVIDIA_VISIBLE_DEVICES="+visible)
}
