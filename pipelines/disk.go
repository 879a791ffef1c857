package pipelines

import (
	"regexp"
	"slices"

	"faultline/internal/matrix"
	"faultline/pipelines/internal/sandbox"
)

// A plan pulls and installs nothing, so the room that a cell takes on a disk is a guess by kind. Each errs on the
// large side, since a shard too many costs a minute, and a full disk costs the night.
const (
	gigabyte      = 1_000_000_000
	workBytes     = 4 * gigabyte // for the builds under way, downloads and carried archives
	imageBytes    = 1 * gigabyte
	gpuImageBytes = 7 * gigabyte // with the CUDA toolkit
	layersBytes   = gigabyte / 2 // what a Dockerfile or an example's setup steps add
	condaBytes    = gigabyte / 2 // of one entry, with what it pulls in
	gpuCondaBytes = 2 * gigabyte
)

var (
	gpuImage = regexp.MustCompile(`(?i)cuda|rapids|nvidia`)
	gpuConda = regexp.MustCompile(`(?i)^(\S*::)?(cuda(-nvcc|-toolkit|toolkit)?|cudnn|pytorch|tensorflow|rapids|(lib)?cudf)([^\w-]|$)`)
)

// diskUse returns the things that a cell puts on its runner's disk, with their sizes. Cells share those of one name.
func diskUse(spec *matrix.Spec) map[string]int64 {
	use := map[string]int64{"work": workBytes}
	image := sandbox.Hash(spec.Image, spec.Dockerfile, spec.Args, spec.Platform)
	switch {
	case gpuImage.MatchString(spec.Image):
		use[image] = gpuImageBytes
	case spec.Image != "":
		use[image] = imageBytes
	case spec.Dockerfile != "" && (spec.CUDA != "" || spec.GPU > 0):
		use[image] = gpuImageBytes + layersBytes
	case spec.Dockerfile != "":
		use[image] = imageBytes + layersBytes
	}
	entries := slices.Clone(spec.Build.Conda)
	setup := []any{image}
	for _, step := range spec.Setup {
		entries = append(entries, step.Conda...)
		setup = append(setup, step.Script, step.Env)
	}
	if len(spec.Setup) > 0 {
		use[sandbox.Hash(setup...)] = layersBytes
	}
	// Toolchains share a package's files through hard links.
	for _, entry := range entries {
		use["conda "+entry] = condaBytes
		if gpuConda.MatchString(entry) {
			use["conda "+entry] = gpuCondaBytes
		}
	}
	return use
}
