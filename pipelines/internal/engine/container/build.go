package container

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"faultline/pipelines/internal/engine"
)

// build returns the built image's ID, or "" if the Dockerfile failed.
func (r *runtime) build(ctx context.Context, image engine.Image, log io.Writer) (string, error) {
	dir, err := r.Scratch()
	if err != nil {
		return "", err
	}
	file, err := dockerfile(image, dir)
	if err != nil {
		return "", err
	}
	idFile := filepath.Join(dir, ".id")
	args := []string{"build", "--force-rm", "--iidfile", idFile, "--file", file}
	if image.Platform != "" {
		args = append(args, "--platform", image.Platform)
	}
	if image.Pull {
		args = append(args, "--pull")
	}
	if r.proxyOnLoopback() {
		args = append(args, "--network", "host")
	}
	for _, key := range slices.Sorted(maps.Keys(image.Args)) {
		args = append(args, "--build-arg", key+"="+image.Args[key])
	}
	for _, variable := range r.Passed(nil) {
		args = append(args, "--build-arg", variable) // the runtimes keep these out of layers and cache keys
	}
	secrets, err := r.buildSecrets(image)
	if err != nil {
		return "", err
	}
	cmd := r.command(ctx, slices.Concat(args, secrets, []string{image.Context})...)
	cmd.Stdout = buildLog{log, image.Context}
	cmd.Stderr = cmd.Stdout
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.As(err, new(*exec.ExitError)):
		return "", nil
	case err != nil:
		return "", err
	}
	id, err := os.ReadFile(idFile)
	return strings.TrimSpace(string(id)), err
}

// buildLog leaves out the path of the context, which is new in each run and would be part of a failure's signature.
type buildLog struct {
	to      io.Writer
	context string
}

func (l buildLog) Write(p []byte) (int, error) {
	_, err := io.WriteString(l.to, strings.ReplaceAll(string(p), l.context, "."))
	return len(p), err
}

// buildSecrets offers only what the Dockerfile mounts, since a builder without BuildKit takes no secrets.
func (r *runtime) buildSecrets(image engine.Image) ([]string, error) {
	if text, _ := os.ReadFile(filepath.Join(image.Context, image.Dockerfile)); !strings.Contains(string(text), "type=secret") {
		return nil, nil
	}
	hostConfig, err := r.HostConfig()
	if err != nil {
		return nil, err
	}
	var args []string
	for id, path := range engine.BuildFiles(hostConfig) {
		args = append(args, "--secret", "id="+id+",src="+path)
	}
	for _, variable := range image.Secrets {
		args = append(args, "--secret", "id="+variable+",env="+variable)
	}
	return args, nil
}
