package sandbox

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"time"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/resolved"
	"faultline/pipelines/internal/resolved/manager"
)

const listTimeout = 5 * time.Minute

// ImagePackages returns the packages that an image comes with. It looks once for each image, and stores the answer.
func (s *Sandbox) ImagePackages(ctx context.Context, image *Layer) ([]manager.Found, error) {
	if !s.Engine.Traits().Images {
		return nil, nil
	}
	return s.inImage.Do(image.Key, func() (found []manager.Found, err error) {
		stored := s.State.Path("cache", "images", Hash(image.Key, resolved.Files())+".json")
		if data, err := os.ReadFile(stored); err == nil && json.Unmarshal(data, &found) == nil {
			return found, nil
		}
		job := Job{Script: resolved.ImageScript, Shell: []string{"sh"}, Timeout: listTimeout, Log: io.Discard}
		job.Packages = resolved.Watch{Step: record.ImageStep}
		job.Collect = func(_ Outcome, fetch engine.Fetch) error {
			dir, err := fetch(resolved.NotesDir + "/**")
			found = resolved.ReadStep(os.DirFS(filepath.Join(dir, resolved.NotesDir)), record.ImageStep)
			return err
		}
		if _, err := s.Test(ctx, image, job); err != nil {
			return nil, err
		}
		if _, err := s.State.Make("cache", "images"); err == nil {
			_ = state.WriteJSON(stored, found) // or else the next run looks again
		}
		return found, nil
	})
}
