package dagger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	sdk "dagger.io/dagger"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/tree"
)

// build returns a nil container if the Dockerfile failed.
func (s *session) build(ctx context.Context, image engine.Image, log io.Writer) (*sdk.Container, error) {
	options, err := s.buildOptions(image)
	if err != nil {
		return nil, err
	}
	whole, err := s.upload(ctx, &tree.Set{Root: image.Context})
	if err != nil {
		return nil, err
	}
	pinned, err := image.PinnedDockerfile()
	if err != nil {
		return nil, err
	}
	buildFrom := func(files *sdk.Directory) (*sdk.Container, error) {
		if image.IsPinned() {
			files = files.WithNewFile(image.Dockerfile, pinned)
		}
		return files.DockerBuild(options).Sync(ctx)
	}
	ctr, err := buildFrom(whole)
	if err != nil {
		return nil, logFailedBuild(err, log)
	}
	if named := namedFiles(image); named != nil {
		again, err := buildFrom(whole.Filter(sdk.DirectoryFilterOpts{Include: named}))
		if err == nil && sameFiles(ctx, ctr, again) {
			ctr = again
		}
	}
	unbuilt := whole.WithNewFile(image.Dockerfile, onlyVariables(pinned)).DockerBuild(options)
	return withoutArguments(ctx, ctr, unbuilt), nil
}

func (s *session) buildOptions(image engine.Image) (sdk.DirectoryDockerBuildOpts, error) {
	options := sdk.DirectoryDockerBuildOpts{Dockerfile: image.Dockerfile, Platform: sdk.Platform(image.Platform)}
	for _, name := range slices.Sorted(maps.Keys(image.Args)) {
		options.BuildArgs = append(options.BuildArgs, sdk.BuildArg{Name: name, Value: image.Args[name]})
	}
	hostConfig, err := s.HostConfig()
	if err != nil {
		return options, err
	}
	// A Dockerfile finds a secret by its name, which only SetSecret gives.
	files := engine.BuildFiles(hostConfig)
	for _, id := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(files[id])
		if err != nil {
			return options, err
		}
		options.Secrets = append(options.Secrets, s.client.SetSecret(id, string(data)))
	}
	for _, name := range image.Secrets {
		options.Secrets = append(options.Secrets, s.client.SetSecret(name, s.Env.Get(name)))
	}
	return options, nil
}

// Of a build's errors, only that of a RUN has a type of its own.
var (
	noParent = regexp.MustCompile(`^failed to convert Dockerfile to LLB: (\S+): (.*)`)
	// mistake matches a Dockerfile that does not parse, and a COPY, an ADD, a mount or a WORKDIR whose file, URL or owner
	// is not as it says.
	mistake = regexp.MustCompile(`^failed to convert Dockerfile to LLB: ` +
		`|failed to content hash dockerfile .*(no such (file or directory|user|group)|non-directory|": not found)` +
		`|not a directory$|invalid response status (404|410)`)
	// incidental matches the engine's own stages, and a mount point that would give each build another signature.
	incidental = regexp.MustCompile(`failed to (convert Dockerfile to LLB|clone built container state): |/tmp/[\w-]+-mount\d+`)
)

// logFailedBuild returns nil if the Dockerfile is to blame, and otherwise the infrastructure's error.
func logFailedBuild(failure error, log io.Writer) error {
	reason := strings.TrimPrefix(brief(failure).Error(), "dagger: ")
	if m := noParent.FindStringSubmatch(reason); m != nil {
		return fmt.Errorf("cannot get the image %s: dagger: %s", m[1], m[2])
	}
	plain := incidental.ReplaceAllString(reason, "")
	if run, ok := errors.AsType[*sdk.ExecError](failure); ok {
		_, err := fmt.Fprintf(log, "%s\n%s\nERROR: process %q did not complete successfully: %s\n", run.Stdout, run.Stderr, strings.Join(run.Cmd, " "), plain)
		return err
	}
	if !mistake.MatchString(reason) {
		return brief(failure)
	}
	_, err := fmt.Fprintln(log, "ERROR:", plain)
	return err
}

// contentsOf returns Base.Contents. Dagger's digest of a folder leaves out the files' times.
func contentsOf(ctx context.Context, ctr *sdk.Container, user string, env []string) (string, error) {
	files, err := ctr.Rootfs().Filter(sdk.DirectoryFilterOpts{Exclude: withoutBraces(engine.Volatile)}).Digest(ctx)
	if err != nil {
		return "", err
	}
	workdir, err := ctr.Workdir(ctx)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", files, user, workdir, env))), err
}

// withoutBraces writes out each {a,b}, which Dagger's patterns lack.
func withoutBraces(globs []string) (patterns []string) {
	for _, glob := range globs {
		word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: glob}}}
		syntax.SplitBraces(word)
		for expanded := range expand.BracesSeq(nil, word) { // only a huge range is an error
			patterns = append(patterns, expanded.Lit())
		}
	}
	return patterns
}
