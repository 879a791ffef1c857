package container

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
)

// A runtime does not say when an image or a part of a volume was last used. So the state folder has an empty file for
// each image that steps ran in, and a toolchain has a mark, whose times say it.

const usedImages = "used-images"

func (r *runtime) markUsed(image imageInfo) {
	if dir, err := r.State.Make("cache", usedImages); err == nil {
		_ = os.WriteFile(path.Join(dir, r.name+"-"+strings.TrimPrefix(image.base, "sha256:")), nil, 0o666)
	}
}

// Dated is something that a runtime keeps, and that may be removed once it has not been used for a while.
type Dated struct {
	Runtime string
	Name    string
	Bytes   uint64
	Used    time.Time
	Remove  func() error
}

// ListDated returns the toolchains in the shared volumes, and the images that a state folder has used and that have no tag:
// those that a newer pull has replaced, or that were pulled by digest. Toolchains must be removed first, since that takes
// an image.
func ListDated(ctx context.Context, dir state.Dir) (toolchains, images []Dated) {
	marks, _ := os.ReadDir(dir.Path("cache", usedImages))
	searched := map[string]bool{}
	for _, mark := range marks {
		name, id, _ := strings.Cut(mark.Name(), "-")
		marked, err := mark.Info()
		if err != nil || !slices.Contains([]string{Docker, Podman}, name) {
			continue
		}
		c := client{name: name}
		image, err := c.inspect(ctx, "sha256:"+id)
		if err != nil {
			continue
		}
		if volume := name + " " + image.volume(); !searched[volume] {
			searched[volume] = true
			toolchains = append(toolchains, c.toolchains(ctx, image)...)
		}
		if len(image.RepoTags) > 0 {
			continue
		}
		remove := func() error {
			if _, err := c.output(ctx, "rmi", image.ID); err != nil {
				return err
			}
			return os.Remove(dir.Path("cache", usedImages, mark.Name()))
		}
		images = append(images, Dated{Runtime: name, Name: image.digest(""), Bytes: image.Size, Used: marked.ModTime().UTC(), Remove: remove})
	}
	return toolchains, images
}

const listToolchains = `
for mark in conda/envs/*/.faultline-ready; do
  [ ! -f "$mark" ] || echo "$(date -r "$mark" +%s) $(du -sk "${mark%/*}")"
done`

// The package cache has a hard link to each of a toolchain's files, so it has to go too. The locks are conda.sh's.
const removeToolchain = `
exec 8>>conda/solve.lock 9>>conda/install.lock
if command -v flock >/dev/null; then flock 8 && flock 9; fi
rm -f "$1/.faultline-ready"
rm -rf "$1" conda/pkgs`

// toolchains lists those in the volume of an image's user.
func (c client) toolchains(ctx context.Context, image imageInfo) (list []Dated) {
	inVolume := func(script string, args ...string) (string, error) {
		return c.output(ctx, append([]string{
			"run", "--rm", "--network", "none", "--user", "0:0", "--entrypoint", "/bin/sh", "--security-opt", "label=disable",
			"--mount", "type=volume,source=" + image.volume() + ",target=" + engine.CachePath, "--workdir", engine.CachePath,
			image.ID, "-ec", script, "sh",
		}, args...)...)
	}
	out, _ := inVolume(listToolchains)
	for line := range strings.Lines(out) {
		var seconds int64
		var kibibytes uint64
		var folder string
		if _, err := fmt.Sscan(line, &seconds, &kibibytes, &folder); err != nil {
			continue
		}
		remove := func() error {
			_, err := inVolume(removeToolchain, folder)
			return err
		}
		list = append(list, Dated{
			Runtime: c.name, Name: image.volume() + "/" + folder, Bytes: kibibytes << 10, Used: time.Unix(seconds, 0).UTC(), Remove: remove,
		})
	}
	return list
}
