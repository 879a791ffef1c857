package container

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"faultline/pipelines/internal/engine"
)

// refresh pulls an image that is here already. If that fails, it returns the one that is here, and why.
func (c client) refresh(ctx context.Context, image engine.Image, here imageInfo) (info imageInfo, notPulled []error) {
	if strings.Contains(image.Ref, "sha256:") { // a digest cannot move
		return here, nil
	}
	// Podman gives such names to what is built here. A registry's image of the same short name is another image.
	fromRegistry := func(tag string) bool { return !strings.HasPrefix(tag, "localhost/") }
	if !slices.ContainsFunc(here.RepoTags, fromRegistry) {
		return here, []error{fmt.Errorf("the image %s is from no registry", image.Ref)}
	}
	ref, err := c.pull(ctx, image, nil)
	if err == nil {
		info, err = c.inspect(ctx, ref)
	}
	if err != nil {
		return here, []error{err}
	}
	return info, nil
}

// dockerfile returns the path of the Dockerfile to build. That of a pinned image is a copy in dir.
func dockerfile(image engine.Image, dir string) (string, error) {
	original := filepath.Join(image.Context, image.Dockerfile)
	if !image.IsPinned() {
		return original, nil
	}
	text, err := image.PinnedDockerfile()
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, filepath.Base(original))
	// A builder looks for these beside the Dockerfile.
	for _, suffix := range []string{".dockerignore", ".containerignore"} {
		rules, missing := os.ReadFile(original + suffix)
		if missing != nil {
			continue
		}
		if err := os.WriteFile(copied+suffix, rules, 0o666); err != nil {
			return "", err
		}
	}
	return copied, os.WriteFile(copied, []byte(text), 0o666)
}
