package suspect

import (
	"context"

	"faultline/internal/record"
	"faultline/pipelines/internal/cell"
)

// image is a tag that gave the two ends different digests.
type image struct {
	line
	tag string
}

func findImage(_ context.Context, c *Case) {
	good, bad, known := c.environments()
	if !known || good.Digest == "" || bad.Digest == "" {
		return
	}
	if good.Image == bad.Image && good.Digest != bad.Digest {
		digests := line{name: c.freeName("image"), kind: record.ImageChange, values: []string{good.Digest, bad.Digest}}
		c.Add(&image{digests, bad.Image})
	}
}

func (i *image) Apply(step Step, spec *cell.ProbeSpec) {
	env := spec.PinnedEnv()
	env.Image = i.tag
	env.Digest = step[i.name]
}

func (i *image) Remedy(c record.Culprit) *record.Edit {
	return &record.Edit{Action: record.PinImage, Target: c.LastGood}
}
