package engine

import (
	"maps"
	"os"
	"path/filepath"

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
