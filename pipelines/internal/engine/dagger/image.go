package dagger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sdk "dagger.io/dagger"

	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
)

func (d *dagger) empty(image engine.Image) *sdk.Container {
	return d.client.Container(sdk.ContainerOpts{Platform: sdk.Platform(image.Platform)})
}

func (d *dagger) Reach(ctx context.Context, image engine.Image) error {
	for _, ref := range image.Refs() {
		// A Dockerfile's FROM goes to the registry, whatever this machine has.
		if image.Dockerfile == "" && container.FindLocal(ctx, d.Env, image) != nil {
			continue
		}
		if _, err := d.empty(image).From(ref).ImageRef(ctx); err != nil {
			return fmt.Errorf("cannot get the image %s: %w", ref, brief(err))
		}
	}
	return nil
}

func (d *dagger) Base(ctx context.Context, image engine.Image, log io.Writer) (*engine.Base, error) {
	base := &engine.Base{}
	var ctr *sdk.Container
	var err error
	if image.Dockerfile != "" {
		ctr, base.Key, err = d.build(ctx, image, log)
	} else {
		local := container.FindLocal(ctx, d.Env, image)
		if local != nil {
			base.NotPulled = local.NotPulled
		}
		ctr, base.Digest, err = d.pull(ctx, image, local)
		base.Key = base.Digest + image.Platform
	}
	if ctr == nil || err != nil {
		return nil, err
	}
	user, err := ctr.User(ctx)
	base.Snapshot = &snapshot{ctr, user}
	return base, err
}

// pull takes the image from this machine's Docker or Podman if it is there, or else from its registry.
func (d *dagger) pull(ctx context.Context, image engine.Image, local *container.Local) (ctr *sdk.Container, digest string, err error) {
	if local != nil && !image.Pull {
		dir, err := d.State.Make("cache", "images")
		if err != nil {
			return nil, "", err
		}
		file := filepath.Join(dir, strings.TrimPrefix(local.ID, "sha256:")+".tar")
		if _, missing := os.Stat(file); missing != nil {
			if err := local.Save(ctx, file); err != nil {
				return nil, "", err
			}
		}
		ctr, err = d.empty(image).Import(d.client.Host().File(file)).Sync(ctx)
		return ctr, local.Digest, brief(err)
	}
	if digest, err = d.empty(image).From(image.Ref).ImageRef(ctx); err == nil {
		ctr, err = d.empty(image).From(digest).Sync(ctx)
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot get the image %s: %w", image.Ref, brief(err))
	}
	return ctr, digest, nil
}

// build returns a nil container if an instruction of the Dockerfile failed.
func (d *dagger) build(ctx context.Context, image engine.Image, log io.Writer) (*sdk.Container, string, error) {
	hostConfig, err := d.HostConfig()
	if err != nil {
		return nil, "", err
	}
	opts := sdk.DirectoryDockerBuildOpts{Dockerfile: image.Dockerfile, Platform: sdk.Platform(image.Platform)}
	for _, name := range slices.Sorted(maps.Keys(image.Args)) {
		opts.BuildArgs = append(opts.BuildArgs, sdk.BuildArg{Name: name, Value: image.Args[name]})
	}
	// A Dockerfile finds a secret by its name, which only SetSecret gives.
	files := engine.BuildFiles(hostConfig)
	for _, id := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(files[id])
		if err != nil {
			return nil, "", err
		}
		opts.Secrets = append(opts.Secrets, d.client.SetSecret(id, string(data)))
	}
	for _, name := range image.Secrets {
		opts.Secrets = append(opts.Secrets, d.client.SetSecret(name, d.Env.Get(name)))
	}
	buildContext := d.client.Host().Directory(image.Context, sdk.HostDirectoryOpts{NoCache: true})
	if image.IsPinned() {
		text, err := image.PinnedDockerfile()
		if err != nil {
			return nil, "", err
		}
		buildContext = buildContext.WithNewFile(image.Dockerfile, text)
	}
	ctr, err := buildContext.DockerBuild(opts).Sync(ctx)
	if exec := new(sdk.ExecError); errors.As(err, &exec) {
		_, err = fmt.Fprintf(log, "%s\n%s\n%s\n", exec.Stdout, exec.Stderr, brief(err))
		return nil, "", err
	} else if err != nil {
		return nil, "", brief(err)
	}
	// Dagger's own cache follows the layers, so the key need only tell builds apart within a run.
	return ctr, fmt.Sprint(image), nil
}

// brief drops the query and the trace that the SDK adds to an error.
func brief(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(err.Error()), "\n")
	first, _, _ = strings.Cut(first, " [traceparent:")
	return errors.New("dagger: " + first)
}
