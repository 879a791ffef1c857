package container

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"faultline/internal/environ"
	"faultline/internal/state"
)

// cleanupTimeout leaves time to write a report before a CI runner's kill follows its interrupt.
const cleanupTimeout = 3 * time.Second

// tidy runs a command that must also run after a cancellation, and whose failure changes no result. Close makes up for that.
func (r *runtime) tidy(args ...string) {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	if _, err := r.output(ctx, args...); err != nil {
		r.untidy.Store(true)
	}
}

func (r *runtime) removeContainer(name string) { r.tidy(r.removal(name)...) }

// noteUse tells a later Sweep which runtime the session used, and an image with which to hand files back.
func (r *runtime) noteUse(image imageInfo) {
	r.markUsed(image)
	r.noted.Do(func() {
		_ = os.WriteFile(filepath.Join(r.Session.Dir, r.name), []byte(image.base+" "+r.owner()), 0o666)
	})
}

// Sweep removes the containers and the private images of a session, and hands back its files. It fails if a container may be left.
func Sweep(ctx context.Context, s *state.Session, env environ.Env) error {
	for _, c := range clients(env) {
		note, err := os.ReadFile(filepath.Join(s.Dir, c.name))
		if err != nil {
			continue
		}
		if err := c.removeContainersOf(ctx, s); err != nil {
			return err
		}
		if tags := c.tags(ctx, privateImages, s.ID); len(tags) > 0 {
			_, _ = c.output(ctx, append([]string{"rmi"}, tags...)...) // an image that is left only takes room
		}
		if image, owner, _ := strings.Cut(string(note), " "); os.Getuid() != 0 {
			c.handBack(ctx, image, owner, s.Dir, filepath.Join(s.Dir, "..", "..", "cache", "setup"))
		}
	}
	return nil
}

func (c client) removeContainersOf(ctx context.Context, s *state.Session) error {
	names, err := c.output(ctx, "ps", "--all", "--quiet", "--filter", "label="+sessionLabel+"="+s.ID)
	if errors.Is(err, exec.ErrNotFound) { // the runtime is gone, and its containers with it
		return nil
	}
	if err != nil || names == "" {
		return err
	}
	_, err = c.output(ctx, c.removal(strings.Fields(names)...)...)
	return err
}

// handBack returns to their owner the session's files, and those of the setup steps that were cut short.
func (c client) handBack(ctx context.Context, image, owner, session, setups string) {
	args := []string{"run", "--rm", "--user", "0:0", "--entrypoint", "/bin/sh", "--security-opt", "label=disable", "--mount", bind(session, "/session")}
	if _, err := os.Stat(setups); err == nil {
		args = append(args, "--mount", bind(setups, "/setup"))
	}
	const script = `chown -hR "$1" /session; for d in /setup/"$2"-*; do [ -e "$d/done" ] || chown -hR "$1" "$d"; done`
	_, _ = c.output(ctx, append(args, image, "-c", script, "sh", owner, c.name)...) // removing the files reports what this missed
}

// Stored is an image or a volume that a runtime keeps for Faultline.
type Stored struct {
	Runtime string
	Name    string
	Size    string // as the runtime prints it
	Volume  bool
}

// CachedImage returns the image in which a runtime keeps the result of a step with that key.
func CachedImage(dir state.Dir, runtime, key string) Stored {
	return Stored{Runtime: runtime, Name: cachedImages + ":" + dir.ID() + "-" + key}
}

// List returns the cached images of a state folder, or of all, and the shared volumes.
func List(ctx context.Context, dir state.Dir, all bool) []Stored {
	prefix := cachedImages + ":" + dir.ID()
	if all {
		prefix = cachedImages
	}
	var list []Stored
	for _, c := range clients(nil) {
		if _, err := exec.LookPath(c.name); err != nil {
			continue
		}
		images, _ := c.output(ctx, "images", "--format", "{{.Repository}}:{{.Tag}} {{.Size}}", cachedImages)
		for line := range strings.Lines(images) {
			if ref, size, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(ref, prefix) {
				list = append(list, Stored{Runtime: c.name, Name: ref, Size: size})
			}
		}
		volumes, _ := c.output(ctx, "volume", "ls", "--quiet")
		usage := ""
		for _, name := range strings.Fields(volumes) {
			if !strings.HasPrefix(name, volumePrefix) {
				continue
			}
			if usage == "" {
				usage, _ = c.output(ctx, "system", "df", "--verbose")
			}
			list = append(list, Stored{c.name, name, sizeIn(usage, name), true})
		}
	}
	return list
}

// sizeIn finds a volume's row, "NAME LINKS SIZE", in the output of `system df`.
func sizeIn(usage, volume string) string {
	for line := range strings.Lines(usage) {
		if fields := strings.Fields(line); len(fields) >= 3 && fields[0] == volume {
			return strings.Join(fields[2:], "")
		}
	}
	return ""
}

// Remove deletes the image or the volume. The runtime refuses one that a container is using.
func (s Stored) Remove(ctx context.Context) error {
	args := []string{"rmi", s.Name}
	if s.Volume {
		args = []string{"volume", "rm", s.Name}
	}
	_, err := client{name: s.Runtime}.output(ctx, args...)
	return err
}
