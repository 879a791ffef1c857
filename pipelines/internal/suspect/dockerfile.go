package suspect

import (
	"context"
	"slices"
	"strconv"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// A Dockerfile's image can change in three ways:
//
//	its text, files or arguments   these are the project's or an axis's, which are suspects of their own
//	the images that it reads       any machine can build it again on the old ones
//	what its steps download        only the old build itself has the old downloads
//
// So where this machine has the builds of both ends, they are the suspect. Elsewhere each image that moved is one.

// builds are two builds of one Dockerfile that gave different files.
type builds struct {
	image
	good, bad *record.Env
}

// parent is an image that a Dockerfile reads, and whose tag gave the two ends different digests.
type parent struct{ image }

func findDockerfile(ctx context.Context, c *Case) {
	good, bad, known := c.environments()
	if !known || !good.IsBuilt() || !bad.IsBuilt() || record.SameImage(good, bad) {
		return
	}
	changes := imageChanges(good, bad, c.Stored.Result.Failure)
	moved := record.MovedParents(good, bad)
	ids := []string{good.Build().ID, bad.Build().ID}
	isMissing := func(id string) bool { return id == "" || !c.Runner.Machine().CanGet(ctx, c.Ends.Bad, id, false) }
	switch {
	case good.Image == bad.Image && !slices.ContainsFunc(ids, isMissing):
		own := line{name: c.freeName("image"), kind: record.ImageChange, values: ids}
		parents := record.ImageChanges(good, bad)[1:] // the first is of the image itself
		c.Add(&builds{image{own, bad.Image, append(parents, changes...)}, good, bad})
	case len(moved) > 0:
		c.addParents(ctx, moved, changes)
	case good.Image == bad.Image:
		c.Notes = append(c.Notes, "the Dockerfile was built again since the good end passed, and may have got other files; "+
			"this machine does not have both builds, so no probe could take that back")
	}
}

func (c *Case) addParents(ctx context.Context, refs []string, changes []record.Change) {
	good, bad, _ := c.environments()
	for i, ref := range refs {
		name := "base image"
		if len(refs) > 1 {
			name += " " + strconv.Itoa(i+1)
		}
		digests := []string{good.Built.From[ref], bad.Built.From[ref]}
		if c.canGetBoth(ctx, ref, digests[0], digests[1], true) {
			c.Add(&parent{image{line{name: name, kind: record.ImageChange, values: digests}, ref, changes}})
		}
	}
}

func (b *builds) Apply(step Step, spec *cell.ProbeSpec) {
	end := b.bad
	if step[b.name] == b.good.Build().ID {
		end = b.good
	}
	env := spec.PinnedEnv()
	env.Image = end.Image
	env.Digest = end.Digest
	env.Built = end.Built
}

// Remedy is nil, since the old build is on no other machine.
func (*builds) Remedy(record.Culprit) *record.Edit { return nil }

func (p *parent) Apply(step Step, spec *cell.ProbeSpec) {
	env := spec.PinnedEnv()
	if env.Built == nil {
		env.Built = &record.BuiltImage{From: map[string]string{}}
	}
	env.Built.From[p.tag] = step[p.name]
}

func (*parent) Remedy(c record.Culprit) *record.Edit {
	if record.IsImageID(c.LastGood) {
		return nil
	}
	return &record.Edit{Action: record.PinParent, Target: c.LastGood}
}
