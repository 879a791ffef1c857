package suspect

import (
	"context"
	"slices"

	"faultline/internal/conclude"
	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// image is a tag that gave the two ends different digests.
type image struct {
	line
	tag     string
	changes []record.Change // of its packages
}

func findImage(ctx context.Context, c *Case) {
	good, bad, known := c.environments()
	if !known || bad.IsBuilt() || good.Digest == "" || bad.Digest == "" {
		return
	}
	if good.Image != bad.Image || record.SameImage(good, bad) {
		return
	}
	if c.canGetBoth(ctx, bad.Image, good.Digest, bad.Digest, false) {
		digests := line{name: c.freeName("image"), kind: record.ImageChange, values: []string{good.Digest, bad.Digest}}
		c.Add(&image{digests, bad.Image, imageChanges(good, bad, c.Stored.Result.Failure)})
	}
}

// canGetBoth notes an image that is gone. As a suspect, it would leave no probe of that end testable.
func (c *Case) canGetBoth(ctx context.Context, tag, good, bad string, isParent bool) bool {
	for _, digest := range []string{good, bad} {
		if !c.Runner.Machine().CanGet(ctx, c.Ends.Bad, digest, isParent) {
			c.Notes = append(c.Notes, tag+" has moved since the good end passed, but no probe could take that back: "+digest+" is no longer available")
			return false
		}
	}
	return true
}

// imageChanges lists the packages that differ between two images, the likeliest first.
func imageChanges(good, bad *record.Env, f *record.Failure) []record.Change {
	imageOf := func(env *record.Env) *record.Cell {
		packages := slices.DeleteFunc(slices.Clone(env.Resolved), func(p record.Package) bool { return p.Step != record.ImageStep })
		return &record.Cell{Failure: f, Env: &record.Env{Resolved: packages}}
	}
	if bad.Digest == "" { // its build failed, so it lists none
		return nil
	}
	return record.DiffPackages(imageOf(good), imageOf(bad))
}

func (i *image) Moves(_ context.Context, in Interval) []conclude.Move {
	m := i.move(in)
	m.Changes = i.changes
	return []conclude.Move{m}
}

func (i *image) Apply(step Step, spec *cell.ProbeSpec) {
	env := spec.PinnedEnv()
	env.Image = i.tag
	env.Digest = step[i.name]
}

func (i *image) Remedy(c record.Culprit) *record.Edit {
	return &record.Edit{Action: record.PinImage, Target: c.LastGood}
}
