package dagger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	sdk "dagger.io/dagger"

	"faultline/pipelines/internal/engine"
)

const (
	// graceTime is how long an engine that is just starting may take to open its socket.
	graceTime      = 10 * time.Second
	reconnectPause = time.Second
	pingTimeout    = 30 * time.Second
	closeTimeout   = 2 * time.Second
)

// Open connects to the engine. Unless the user asked for Dagger, it must be installed.
func Open(ctx context.Context, c engine.Config) (engine.Engine, error) {
	ctx, cancel := engine.WithPatience(ctx)
	defer cancel()
	if c.Dagger == nil && !underDaggerRun() {
		cli := findCLI()
		if cli == "" && !c.Chosen {
			return nil, errors.New("it is not installed; " + install)
		}
		if err := checkCLI(ctx, cli); err != nil {
			return nil, err
		}
	}
	logs, err := newLogServer()
	if err != nil {
		return nil, err
	}
	d := &dagger{Config: c, logs: logs}
	d.current, err = d.connectUnlessAbsent(ctx)
	if err != nil {
		_ = logs.listener.Close()
		first, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("it does not answer (%s); %s", first, install)
	}
	d.version = d.current.version
	if err := checkVersion("engine", d.version); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *dagger) connectUnlessAbsent(ctx context.Context) (*session, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	if d.Dagger == nil {
		check := time.AfterFunc(graceTime, func() {
			if err := checkAddress(ctx); err != nil {
				giveUp(err)
			}
		})
		defer check.Stop()
	}
	return d.connect(ctx)
}

// connect waits for the engine's first answer, until ctx ends.
func (d *dagger) connect(ctx context.Context) (*session, error) {
	// This context owns the session, so it gets no deadline, and outlives an interrupt until Close.
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	s := &session{dagger: d, client: d.Dagger, end: end, borrowed: d.Dagger != nil || underDaggerRun()}
	connected := make(chan error, 1)
	go func() {
		var err error
		if s.client == nil {
			s.client, err = sdk.Connect(lifetime, d.clientOptions()...)
		}
		if err == nil {
			s.version, err = s.client.Version(lifetime)
		}
		connected <- err
	}()
	var err error
	select {
	case err = <-connected:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		end()
		return nil, err
	}
	return s, nil
}

func (d *dagger) clientOptions() []sdk.ClientOpt {
	options := []sdk.ClientOpt{
		sdk.WithLogOutput(io.Discard),
		// Without the variable, starting an engine deletes those of other versions, which are not ours.
		sdk.WithEnvironmentVariable("DAGGER_LEAVE_OLD_ENGINE", "1"),
	}
	if len(d.Hidden) > 0 {
		// The CLI would send on what a Dockerfile's RUN prints, with only a secret's plain form masked.
		options = append(options, sdk.WithEnvironmentVariable("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", ""))
	}
	return options
}

// session returns the present session. If the engine has lost that, it waits for a new one.
func (d *dagger) session(ctx context.Context) (*session, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.gone != nil || !d.current.lost.Load() {
		return d.current, d.gone
	}
	d.current.close()
	_ = os.Unsetenv(sessionVariable) // that of `dagger run` is as lost as any
	findCLI()
	waiting, cancel := engine.WithPatience(ctx)
	defer cancel()
	for waiting.Err() == nil {
		if s, err := d.connect(waiting); err == nil {
			d.current = s
			return s, nil
		}
		select {
		case <-time.After(reconnectPause):
		case <-waiting.Done():
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// Each cell that is left would wait as long again.
	d.gone = fmt.Errorf("dagger: the engine has stopped, and did not come back (%w)", context.Cause(waiting))
	return nil, d.gone
}

// explain returns engine.ErrLost in place of an error that the engine's stop has caused.
func (s *session) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case s.Dagger != nil: // only the caller could connect again
		return err
	case s.lost.Load() || !s.isAlive(ctx):
		s.lost.Store(true)
		return fmt.Errorf("dagger: %w", engine.ErrLost)
	}
	return err
}

// isAlive gives an engine that is only slow the benefit of the doubt.
func (s *session) isAlive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	_, err := s.client.Version(ctx)
	return err == nil || ctx.Err() != nil
}

// Close ends the session, and with it every step that still runs. A caller's own client stays open.
func (d *dagger) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.current.close()
	return d.logs.listener.Close()
}

// close reports no error. An engine that has died was reported by the steps that it failed.
func (s *session) close() {
	s.closing.Do(func() {
		defer s.end()
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		go func() {
			defer cancel()
			if s.borrowed {
				s.closeTunnel(ctx)
			} else {
				_ = s.client.Close()
			}
		}()
		<-ctx.Done()
	})
}
