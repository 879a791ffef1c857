package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"faultline/pipelines/internal/engine"
)

// A refresh changes no cached result, since another run may be using it. It gives the setup step or the Dockerfile a
// new generation, which is stored in the state folder and goes into the cache key. So every engine runs it again, later
// runs find the new result, and the steps that follow get new keys too. The generation is stored before the step runs:
// a step that fails today must not pass tomorrow on last week's result.
//
// A setup step's key is FAMILY until it or a step before it is refreshed, and FAMILY_GENERATIONS from then on.

const familyEnd = "_"

// Family returns what a setup step's key has in common with those that it replaces, or is replaced by.
func Family(key string) string {
	family, _, _ := strings.Cut(key, familyEnd)
	return family
}

// setupKey returns the key of a family's step on a layer.
func setupKey(on *Layer, family, generation string) string {
	parentIsOriginal := on.family == "" || on.family == on.Key
	if parentIsOriginal && generation == "" {
		return family
	}
	return family + familyEnd + Hash(on.Key, generation)
}

// generation returns a name for the run that last refreshed something, which is this run under Refresh. It is "" if
// none has. The answer holds for the whole run, whatever other runs refresh meanwhile.
func (s *Sandbox) generation(of string) (string, error) {
	return s.generations.Do(of, func() (string, error) {
		path := s.State.Path("cache", "refreshed", Hash(s.Engine.Traits().Name, of))
		if !s.Refresh {
			_ = os.Chtimes(path, time.Now(), time.Now()) // for pruning
			stored, err := os.ReadFile(path)
			if errors.Is(err, fs.ErrNotExist) {
				return "", nil
			}
			return string(stored), err
		}
		if _, err := s.State.Make("cache", "refreshed"); err != nil {
			return "", err
		}
		generation := Hash(s.Scratch) // each session has its own
		return generation, renameio.WriteFile(path, []byte(generation), 0o666, renameio.WithTempDir(filepath.Dir(path)))
	})
}

// build returns the image of a Dockerfile, in its latest generation.
func (s *Sandbox) build(ctx context.Context, image engine.Image, log io.Writer) (base *engine.Base, err error) {
	if image.Generation, err = s.generation(image.Origin); err != nil {
		return nil, err
	}
	return s.Engine.Base(ctx, image, log)
}
