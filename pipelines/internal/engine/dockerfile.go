package engine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"faultline/internal/dockerfile"
	"faultline/internal/record"
)

// parse returns nil for a Dockerfile that is missing or does not parse, which the build reports.
func (i Image) parse() *dockerfile.File {
	text, _ := os.ReadFile(filepath.Join(i.Context, i.Dockerfile))
	file, _ := dockerfile.Parse(string(text))
	return file
}

// Refs returns the images that this one needs: itself, or what its Dockerfile starts from.
func (i Image) Refs() []string {
	if i.Dockerfile == "" {
		return []string{i.Ref}
	}
	if file := i.parse(); file != nil {
		return file.Images(i.Args)
	}
	return nil
}

// Parents returns the images that the build of a Dockerfile reads.
func (i Image) Parents() (parents []Image) {
	file := i.parse()
	if file == nil {
		return nil
	}
	for _, p := range file.Parents(i.Args, i.Platform) {
		parents = append(parents, Image{Ref: p.Ref, Platform: p.Platform, Pull: i.Pull, Parent: true})
	}
	return parents
}

// BuiltName names a Dockerfile's image by its inputs, so that every machine gives it the same name. The recipe is a hash
// of the Dockerfile, its context, its arguments and its platform, and from has the digests of its Parents.
func BuiltName(recipe string, from map[string]string) string {
	hashes := map[string]string{}
	for ref, digest := range from {
		hashes[ref] = record.ImageHash(digest)
	}
	return fmt.Sprintf("inputs:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", recipe, hashes)))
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

// IsPinned reports whether the builder must get PinnedDockerfile in place of the user's file.
func (i Image) IsPinned() bool { return i.Generation != "" || len(i.From) > 0 }

// PinnedDockerfile returns the Dockerfile's text with the digests of From, and with the Generation as an argument of each
// stage, which makes it part of every layer's cache key. --no-cache would not do: Dagger lacks it, and Podman's next
// build may take the older of two layers.
func (i Image) PinnedDockerfile() (string, error) {
	file := i.parse()
	if file == nil {
		text, err := os.ReadFile(filepath.Join(i.Context, i.Dockerfile))
		return string(text), err
	}
	generation := ""
	if i.Generation != "" {
		generation = "ARG FAULTLINE_GENERATION=" + i.Generation
	}
	return file.Rewrite(i.Args, i.From, generation), nil
}
