package dagger

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	sdk "dagger.io/dagger"
	"github.com/google/renameio/v2"

	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
)

func (s *session) empty(image engine.Image) *sdk.Container {
	return s.client.Container(sdk.ContainerOpts{Platform: sdk.Platform(image.Platform)})
}

// findLocal returns the image if Docker or Podman has it. A Dockerfile's FROM goes to the registry all the same.
func (s *session) findLocal(ctx context.Context, image engine.Image) *container.Local {
	if image.Dockerfile != "" || image.Parent {
		return nil
	}
	return container.FindLocal(ctx, s.Env, image)
}

func (s *session) reach(ctx context.Context, image engine.Image) error {
	if s.findLocal(ctx, image) != nil {
		return nil
	}
	for _, ref := range image.Refs() {
		if _, err := s.resolve(ctx, engine.Image{Ref: ref, Platform: image.Platform}); err != nil {
			return err
		}
	}
	return nil
}

// resolve asks the registry for an image's digest.
func (s *session) resolve(ctx context.Context, image engine.Image) (string, error) {
	if strings.HasPrefix(image.Ref, "sha256:") {
		return "", fmt.Errorf("the image %s is in no registry", image.Ref)
	}
	return s.digests.Do(image.Ref+" "+image.Platform, func() (string, error) {
		digest, err := s.empty(image).From(image.Ref).ImageRef(ctx)
		if err != nil {
			return "", fmt.Errorf("cannot get the image %s: %w", image.Ref, brief(err))
		}
		return digest, nil
	})
}

func (s *session) base(ctx context.Context, image engine.Image, log io.Writer) (*engine.Base, error) {
	base := &engine.Base{}
	var ctr *sdk.Container
	var err error
	local := s.findLocal(ctx, image)
	switch {
	case image.Dockerfile != "":
		ctr, err = s.build(ctx, image, log)
	case local != nil && !image.Pull:
		base.Digest = local.Digest
		base.NotPulled = local.NotPulled
		ctr, err = s.importLocal(ctx, image, local)
	default:
		ctr, base.Digest, err = s.pull(ctx, image)
	}
	if ctr == nil || err != nil {
		return nil, err
	}

	user, err := ctr.User(ctx)
	if err != nil {
		return nil, brief(err)
	}
	base.Snapshot = &snapshot{s, ctr, user}
	if base.Env, err = variablesOf(ctx, ctr); err != nil {
		return nil, brief(err)
	}
	base.Key = base.Digest + image.Platform
	if image.Dockerfile != "" {
		if base.Contents, err = contentsOf(ctx, ctr, user, base.Env); err != nil {
			return nil, brief(err)
		}
		base.Key = base.Contents
	}
	return base, nil
}

func (s *session) pull(ctx context.Context, image engine.Image) (ctr *sdk.Container, digest string, err error) {
	digest, err = s.resolve(ctx, image)
	if err != nil {
		return nil, "", err
	}
	ctr, err = s.empty(image).From(digest).Sync(ctx)
	if err != nil {
		return nil, "", fmt.Errorf("cannot get the image %s: %w", image.Ref, brief(err))
	}
	return ctr, digest, nil
}

// importLocal takes an image from this machine's Docker or Podman.
func (s *session) importLocal(ctx context.Context, image engine.Image, local *container.Local) (*sdk.Container, error) {
	dir, err := s.State.Make("cache", "images")
	if err != nil {
		return nil, err
	}
	archive := filepath.Join(dir, strings.TrimPrefix(local.ID, "sha256:")+".tar")
	if _, missing := os.Stat(archive); missing != nil {
		saved := filepath.Join(s.Session.Dir, engine.Nonce())
		defer os.Remove(saved)
		if err := local.Save(ctx, saved); err != nil {
			return nil, err
		}
		if err := normalizeArchive(saved, archive); err != nil {
			return nil, fmt.Errorf("cannot copy the image %s: %w", image.Ref, err)
		}
	}
	ctr, err := s.empty(image).Import(s.client.Host().File(archive)).Sync(ctx)
	return ctr, brief(err)
}

// normalizeArchive copies a tar file without its times and owners, which differ each time that an image is saved. The
// archive's bytes and mode are part of the cache key of every step on the image.
func normalizeArchive(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := renameio.NewPendingFile(to, renameio.WithTempDir(filepath.Dir(from)), renameio.WithStaticPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = out.Cleanup() }()
	reader := tar.NewReader(in)
	writer := tar.NewWriter(out)
	for {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		plain := tar.Header{Typeflag: entry.Typeflag, Name: entry.Name, Linkname: entry.Linkname, Size: entry.Size, Mode: 0o755}
		if err := writer.WriteHeader(&plain); err != nil {
			return err
		}
		if _, err := io.Copy(writer, reader); err != nil {
			return err
		}
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
}
