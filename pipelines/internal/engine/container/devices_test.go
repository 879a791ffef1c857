package container

import (
	"strings"
	"testing"

	"faultline/pipelines/internal/gpu"
)

func TestDevicesUnderWSL(t *testing.T) {
	leased := []gpu.Device{{UUID: "GPU-b", Index: "1"}}
	for name, want := range map[string]string{
		Podman: "--device nvidia.com/gpu=all --env CUDA_VISIBLE_DEVICES=GPU-b --env NVIDIA_VISIBLE_DEVICES=void",
		Docker: "--gpus all --env CUDA_VISIBLE_DEVICES=GPU-b --env NVIDIA_VISIBLE_DEVICES=all",
	} {
		r := &runtime{client: client{name: name}, wsl: true}
		if got := strings.Join(r.deviceArgs(leased), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		if got := strings.Join(r.deviceArgs(nil), " "); got != "--env NVIDIA_VISIBLE_DEVICES=void" {
			t.Errorf("%s gives a build %q", name, got)
		}
	}
}
