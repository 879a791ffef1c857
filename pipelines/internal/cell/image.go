package cell

import (
	"cmp"
	"context"
	"errors"
	"time"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/engine/container"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/sandbox"
)

// A trial that is pinned gets the first of these that it can:
//
//	image:        the recorded digest; the tag as it is now
//	dockerfile:   the recorded build, if this machine has it; a new build on the recorded digests of the images that
//	              the Dockerfile reads; one on those images as they are now
//
// Pins.Unheld tells a bisect if that was not what its probe asked for.

// reachTimeout bounds the question whether a registry still has an image.
const reachTimeout = time.Minute

// ImageOf returns the image that a cell asks for, without the files of its Dockerfile.
func ImageOf(spec *matrix.Spec) engine.Image {
	image := engine.Image{Ref: spec.Image, Platform: spec.Platform}
	if spec.Dockerfile != "" {
		image.Origin = spec.Dockerfile
		image.Secrets = spec.Secrets
		image.Args = map[string]string{}
		for _, arg := range spec.Args {
			image.Args[arg.Name] = arg.Text
		}
	}
	return image
}

// CanGet reports whether a cell could be held to an image here. A parent is one that its Dockerfile reads.
func (m *Machine) CanGet(ctx context.Context, c matrix.Cell, digest string, isParent bool) bool {
	spec, err := c.Spec()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeoutCause(ctx, reachTimeout, errors.New("the registry did not answer in time"))
	defer cancel()
	return m.Main.Engine.Reach(ctx, engine.Image{Ref: digest, Platform: spec.Platform, Parent: isParent}) == nil
}

func (t *Trial) image(ctx context.Context) (_ *sandbox.Layer, err error) {
	if !t.box.Engine.Traits().Images {
		return t.hostSystem(ctx)
	}
	ctx, end := t.begin(ctx, record.StageImage, t.spec.Image)
	defer end(&err)
	get := t.pulledImage
	if t.spec.Dockerfile != "" {
		get = t.builtImage
	}
	base, err := get(ctx)
	if err != nil {
		return nil, t.explained(record.StageImage, err)
	}
	if err := t.admitImage(base); err != nil {
		return nil, err
	}
	t.noteImage(base)
	return &sandbox.Layer{Snapshot: base.Snapshot, Key: base.Key}, nil
}

func (t *Trial) hostSystem(ctx context.Context) (*sandbox.Layer, error) {
	t.env.OS = host.ThisOS().String()
	base, err := t.box.Base(ctx, engine.Image{}, t.spec.Timeout, t.log)
	if err != nil {
		return nil, err
	}
	t.noteImage(base)
	return &sandbox.Layer{Snapshot: base.Snapshot, Key: base.Key}, nil
}

func (t *Trial) pulledImage(ctx context.Context) (*engine.Base, error) {
	t.env.Image = t.spec.Image
	image := ImageOf(t.spec)
	image.Pull = t.machine.Pull
	base, _, err := t.pinnedOr(ctx, image)
	if err == nil {
		t.env.Digest = base.Digest
	}
	return base, err
}

// pinnedDigest returns the digest to which the trial holds a tag, or "".
func (t *Trial) pinnedDigest(image engine.Image) string {
	for _, env := range append([]*record.Env{t.pins.Env}, t.recorded...) {
		switch {
		case env == nil:
		case image.Parent && env.Build().From[image.Ref] != "":
			return env.Build().From[image.Ref]
		case !image.Parent && env.Image == image.Ref && env.Digest != "":
			return env.Digest
		}
	}
	return ""
}

func (m *Machine) isLocalOnly(ctx context.Context, ref string) bool {
	is, _ := m.localOnly.Do(ref, func() (bool, error) { return container.IsLocalOnly(ctx, m.Env, ref), nil })
	return is
}

// pinnedOr gets the digest that the trial is pinned to, if it can, and otherwise the image as it is now.
func (t *Trial) pinnedOr(ctx context.Context, image engine.Image) (base *engine.Base, isPinned bool, err error) {
	digest := t.pinnedDigest(image)
	if digest != "" && t.isPlanned() && !record.IsImageID(digest) && t.machine.isLocalOnly(ctx, image.Ref) {
		digest = "" // the plan was made on a machine that lacks this one's own image
	}
	if digest != "" {
		pinned := engine.Image{Ref: digest, Platform: image.Platform, Parent: image.Parent}
		if base, err := t.box.Base(ctx, pinned, t.spec.Timeout, t.log); err == nil {
			return base, true, nil
		}
	}
	base, err = t.box.Base(ctx, image, t.spec.Timeout, t.log)
	if digest != "" && err == nil && !record.SameDigest(base.Digest, digest) {
		t.machine.Note("%s is no longer available as %s, so it is taken as it is now", image.Ref, digest)
	}
	return base, false, err
}

func (t *Trial) builtImage(ctx context.Context) (*engine.Base, error) {
	image := ImageOf(t.spec)
	image.Pull = t.machine.Pull
	image.Context = t.source.context
	image.Dockerfile = t.source.dockerfile
	t.env.Image = record.DockerfilePrefix + sandbox.Hash(t.source.hash, image.Dockerfile, t.spec.Args, image.Platform)
	if base := t.recordedBuild(ctx); base != nil {
		return base, nil
	}
	// The parents are recorded before the build, since one that has moved may be why it fails.
	built := &record.BuiltImage{}
	built.From, image.From = t.parents(ctx, image)
	t.env.Built = built
	base, err := t.box.Base(ctx, image, t.spec.Timeout, t.log)
	if err != nil {
		return nil, err
	}
	built.ID = base.Digest
	built.Contents = base.Contents
	t.env.Digest = engine.BuiltName(t.env.Image, built.From)
	if pin := t.pins.Env; pin != nil && pin.Image == t.env.Image && !record.SameImage(pin, &t.env) {
		t.machine.Note("%s: the recorded image is not on this machine, so it was built again, and may differ", t.cell.Example.Name)
	}
	return base, nil
}

// recordedBuild returns the very image that the trial is pinned to, or nil if this machine lacks it.
func (t *Trial) recordedBuild(ctx context.Context) *engine.Base {
	pin := t.pins.Env
	if pin == nil || pin.Image != t.env.Image || pin.Build().ID == "" {
		return nil
	}
	found, err := t.box.Base(ctx, engine.Image{Ref: pin.Build().ID, Platform: t.spec.Platform}, t.spec.Timeout, t.log)
	if err != nil {
		return nil
	}
	t.env.Digest = pin.Digest
	t.env.Built = pin.Built
	base := *found
	base.Key = cmp.Or(pin.Build().Contents, base.Key) // under which its setup steps were cached
	return &base
}

// parents gets the images that a Dockerfile reads as any other image: a tag is looked up once a run, and a short name
// means what it does to Docker. It returns their digests, and those of them that the builder must be told.
func (t *Trial) parents(ctx context.Context, image engine.Image) (digests, pinned map[string]string) {
	digests = map[string]string{}
	pinned = map[string]string{}
	for _, parent := range image.Parents() {
		base, isPinned, err := t.pinnedOr(ctx, parent)
		if err != nil {
			t.log.say(t.machine.Secrets.String(err.Error())) // the builder may have a way of its own, and else it fails
			continue
		}
		t.noteNotPulled(base)
		digests[parent.Ref] = base.Digest
		if isPinned {
			pinned[parent.Ref] = base.Digest
		}
	}
	return digests, pinned
}
