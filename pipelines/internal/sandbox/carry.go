package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"faultline/internal/memo"
	"faultline/internal/shell"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// A CI job on a new machine starts with an empty cache. Parts of it can be carried there as archives in a folder, which
// the CI system stores. Steps pack and unpack them, so it works alike in every engine.

// ArchiveSuffix ends the name of each archive.
const ArchiveSuffix = ".carried.tar.gz"

const carryTimeout = 20 * time.Minute

// downloads are the cache's folders that are worth carrying. The most valuable come first: a nightly build that was
// kept may be gone from its registry.
var downloads = []string{"kept", "maven", "coursier", "sbt-boot", "ccache"}

const toolchainFolder = "conda/envs/"

// ErrTooLarge is of a part that does not fit the room that is left.
var ErrTooLarge = errors.New("it does not fit the limit")

// Carrier is a sandbox's folder of archives. A nil Carrier carries nothing.
type Carrier struct {
	Dir  string
	Note func(format string, args ...any)

	unpacked memo.Map[string, bool]
	mu       sync.Mutex
	used     []Part
}

// Part is a folder of the cache that a run has used.
type Part struct {
	Name    string // its path in the cache
	Archive string // its file's name

	sandbox *Sandbox
	on      *Layer // an image that sees it
	// isCurrent says that its archive has what the folder has. Only a toolchain never changes.
	isCurrent bool
}

// IsToolchain reports whether the part is a conda prefix.
func (p Part) IsToolchain() bool { return strings.HasPrefix(p.Name, toolchainFolder) }

// UnpackDownloads gives the cache the downloads that were carried here, once.
func (s *Sandbox) UnpackDownloads(ctx context.Context, on *Layer) {
	for _, name := range downloads {
		s.unpack(ctx, on, name)
	}
}

// unpack puts a part into the cache, if it was carried here. Whatever goes wrong only costs a download.
func (s *Sandbox) unpack(ctx context.Context, on *Layer, name string) {
	c := s.Carrier
	if c == nil {
		return
	}
	_, _ = c.unpacked.Do(name, func() (bool, error) {
		part := Part{Name: name, sandbox: s, on: on}
		part.Archive = s.archiveName(part)
		if _, missing := os.Stat(filepath.Join(c.Dir, part.Archive)); missing == nil {
			err := part.run(ctx, unpackScript, Job{Files: []*tree.Set{{Root: c.Dir, Paths: []string{part.Archive}, To: WorkDir}}})
			if err != nil {
				c.Note("cannot unpack %s, so it is downloaded again: %v", part.Archive, err)
			}
			part.isCurrent = err == nil && part.IsToolchain()
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.used = append(c.used, part)
		return true, nil
	})
}

func (s *Sandbox) archiveName(p Part) string {
	place := "container"
	if !s.Engine.Traits().Images {
		place = "host"
		if p.IsToolchain() { // it works only at the path where it was installed
			place += "-" + s.State.ID()
		}
	}
	return place + "-" + filepath.Base(p.Name) + ArchiveSuffix
}

// A folder that is there already is left alone, and one that is half unpacked is never seen.
const unpackScript = `
[ ! -e "$FAULTLINE_CACHE/$part" ] || exit 0
mkdir -p "$(dirname "$FAULTLINE_CACHE/$part")"
partial=$(mktemp -d "$FAULTLINE_CACHE/unpacking-XXXXXX")
trap 'rm -rf "$partial"' EXIT
tar -xzof "$archive" -C "$partial"
mv "$partial/$part" "$FAULTLINE_CACHE/$part"
`

// head stops an archive that is too large before it fills the disk.
const packScript = `
[ -d "$FAULTLINE_CACHE/$part" ] || exit 0
{ tar -cf - -C "$FAULTLINE_CACHE" "$part" || : >failed; } | { gzip -1 || : >failed; } | head -c "$((room + 1))" >"$archive"
[ ! -e failed ] || [ "$(wc -c <"$archive")" -gt "$room" ]
`

// UsedParts returns those that the sandbox has needed, in order.
func (s *Sandbox) UsedParts() []Part {
	if s == nil || s.Carrier == nil {
		return nil
	}
	s.Carrier.mu.Lock()
	defer s.Carrier.mu.Unlock()
	return slices.Clone(s.Carrier.used)
}

// Pack brings the part's archive up to date, and returns its size. That is 0 if the cache has no such folder.
func (p Part) Pack(ctx context.Context, room int64) (size int64, err error) {
	dir := p.sandbox.Carrier.Dir
	if p.isCurrent {
		return sizeWithin(filepath.Join(dir, p.Archive), room)
	}
	err = p.run(ctx, fmt.Sprintf("room=%d%s", room, packScript), Job{Collect: func(o Outcome, fetch engine.Fetch) error {
		top, err := fetch(WorkDir + "/" + p.Archive)
		if err != nil || !o.OK() {
			return err
		}
		packed := tree.Set{Root: filepath.Join(top, WorkDir), Paths: []string{p.Archive}}
		if size, err = sizeWithin(filepath.Join(packed.Root, p.Archive), room); size == 0 {
			return err
		}
		return packed.CopyTo(ctx, dir)
	}})
	return size, err
}

func sizeWithin(path string, room int64) (int64, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return 0, nil
	case err != nil:
		return 0, err
	case info.Size() > room:
		return 0, ErrTooLarge
	}
	return info.Size(), nil
}

// run runs one of the scripts above, as the job.
func (p Part) run(ctx context.Context, script string, job Job) error {
	var log strings.Builder
	job.Script = "part=" + shell.Quote(p.Name) + " archive=" + shell.Quote(p.Archive) + "\n" + script
	job.Shell = []string{"sh", "-e"}
	job.Timeout = carryTimeout
	job.Log = &log
	outcome, err := p.sandbox.Test(ctx, p.on, job)
	if err == nil && !outcome.OK() {
		err = fmt.Errorf("%w: %.300s", &Failure{outcome}, strings.TrimSpace(log.String()))
	}
	return err
}
