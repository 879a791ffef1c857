package container

import (
	"strings"
	"testing"

	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
)

// The conformance suite checks these on a machine that has a GPU.
func TestDeviceArguments(t *testing.T) {
	leased := engine.Step{Devices: []gpu.Device{{UUID: "GPU-a", Index: "2"}, {UUID: "MIG-b", Index: "3:1"}}}
	for _, c := range []struct {
		client string
		step   engine.Step
		want   string
	}{
		{Docker, leased, `--gpus "device=GPU-a,MIG-b" --env NVIDIA_VISIBLE_DEVICES=GPU-a,MIG-b`},
		{Podman, leased, "--device nvidia.com/gpu=2 --device nvidia.com/gpu=3:1 --env NVIDIA_VISIBLE_DEVICES=void"},
		{Docker, engine.Step{}, "--env NVIDIA_VISIBLE_DEVICES=void"},
	} {
		if got := strings.Join((&runtime{client: client{name: c.client}}).resourceArgs(c.step), " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.client, got, c.want)
		}
	}
}
