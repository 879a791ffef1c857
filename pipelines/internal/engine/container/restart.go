package container

import (
	"context"
	"time"

	"faultline/pipelines/internal/engine"
)

const restartPause = time.Second

// AwaitRestart waits for Docker's daemon, or for Podman's machine. Images and volumes outlast their restart.
func (r *runtime) AwaitRestart(ctx context.Context) {
	waiting, cancel := engine.WithPatience(ctx)
	defer cancel()
	for !r.gone.Load() && waiting.Err() == nil {
		if _, err := r.output(waiting, "ps", "--quiet"); err == nil {
			return
		}
		select {
		case <-time.After(restartPause):
		case <-waiting.Done():
		}
	}
	if ctx.Err() == nil {
		r.gone.Store(true) // each cell that is left would wait as long again
	}
}
