package engine

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"faultline/internal/dockerfile"
)

// Refs returns the images that this one needs: itself, or what its Dockerfile starts from.
func (i Image) Refs() []string {
	if i.Dockerfile == "" {
		return []string{i.Ref}
	}
	text, _ := os.ReadFile(filepath.Join(i.Context, i.Dockerfile))
	file, err := dockerfile.Parse(string(text))
	if err != nil {
		return nil // the build reports a file that is missing or does not parse
	}
	return file.Images(i.Args)
}

// BuildFiles returns the files in the host configuration's folder that a Dockerfile may mount as secrets, by their IDs.
func BuildFiles(hostConfig string) map[string]string {
	files := map[string]string{
		"ca-bundle":      filepath.Join(hostConfig, "ca.pem"),
		"maven-settings": filepath.Join(hostConfig, "private", "settings.xml"),
	}
	maps.DeleteFunc(files, func(_, path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	return files
}

// RefreshedDockerfile returns the Dockerfile's text with the image's Generation as an argument of each stage, which
// makes it part of every layer's cache key. --no-cache would not do: Dagger lacks it, and Podman's next build may take
// the older of two layers.
func (i Image) RefreshedDockerfile() (string, error) {
	text, err := os.ReadFile(filepath.Join(i.Context, i.Dockerfile))
	if err != nil {
		return "", err
	}
	tree, err := parser.Parse(bytes.NewReader(text))
	if err != nil {
		return string(text), nil //nolint:nilerr // the build reports it
	}
	lines := strings.Split(string(text), "\n")
	for _, instruction := range tree.AST.Children {
		if strings.EqualFold(instruction.Value, "FROM") {
			lines[instruction.EndLine-1] += "\nARG FAULTLINE_GENERATION=" + i.Generation
		}
	}
	return strings.Join(lines, "\n"), nil
}
