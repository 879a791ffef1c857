package sandbox

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/resolved/conda"
)

var cpuBuild = regexp.MustCompile(`(^|_)cpu(_|$)`)

// CPUBuilds returns the names of the packages that specs ask for, and that got a CPU build although no spec says "cpu".
// The packages are name=version=build.
func CPUBuilds(specs, packages []string) (names []string) {
	if slices.ContainsFunc(specs, func(spec string) bool { return strings.Contains(spec, "cpu") }) {
		return nil
	}
	for _, exact := range packages {
		name, _, _ := strings.Cut(exact, "=")
		build := exact[strings.LastIndex(exact, "=")+1:]
		isThis := func(spec string) bool { return conda.NameOf(spec) == record.Conda.Name(name) }
		if cpuBuild.MatchString(build) && slices.ContainsFunc(specs, isThis) {
			names = append(names, name)
		}
	}
	return names
}

// solveFresh solves a request without its pins. Conda ranks a release above a build, so if the newest has no build for
// the cell's CUDA, it takes that release's CPU build. A test on a GPU gets the newest that has one.
func (c condaClient) solveFresh(ctx context.Context, r CondaRequest) (*solvedToolchain, error) {
	holds := condaHolds(r.Holds)
	solved, err := c.solve(ctx, r.Specs, holds)
	if err != nil || !r.ForGPU {
		return solved, err
	}
	quiet := c
	quiet.log = io.Discard
	specs := r.Specs
	for _, name := range CPUBuilds(r.Specs, solved.Packages) {
		stricter := append(slices.Clip(specs), name+"=*=*cuda*")
		withGPU, err := quiet.solve(ctx, stricter, holds)
		switch {
		case err == nil:
			solved = withGPU
			specs = stricter
		case !errors.As(err, new(*Failure)): // an outage must not pass for the lack of a GPU build
			return nil, err
		}
	}
	return solved, nil
}
