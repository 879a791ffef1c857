package pipelines

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

var sourceFixes = map[matrix.SourceKind]string{
	matrix.SourceConda:   "check the package's name, `channels`, and the mirror in your conda settings",
	matrix.SourceMaven:   "check the coordinates and the mirror in Maven's settings.xml, or give the source a `url`",
	matrix.SourcePyPI:    "check the package's name and the index in pip's settings, or give the source a `url`",
	matrix.SourceGit:     "check the repository's URL and `tag`, and git's credentials for it",
	matrix.SourceGitHub:  "check the repository's name, and set GITHUB_TOKEN",
	matrix.SourceImage:   "check the image's name, and log in to its registry",
	matrix.SourceCommand: "run the command by hand; it must print one release a line",
}

func (d *doctor) checkSources(ctx context.Context) []record.Check {
	var asks []func() record.Check
	for _, axis := range d.File.Axes {
		if axis.Releases != nil {
			asks = append(asks, func() record.Check { return d.checkReleases(ctx, axis) })
		}
		if axis.Git != nil {
			asks = append(asks, func() record.Check { return d.checkCommits(ctx, axis) })
		}
	}
	return together(asks, func(ask func() record.Check) record.Check { return ask() })
}

func (d *doctor) checkReleases(ctx context.Context, axis *matrix.Axis) record.Check {
	list, err := d.Releases(ctx, axis)
	if err != nil && ctx.Err() != nil {
		return gap(axis.Name, true, err, "it may only be slow; allow more with --timeout")
	}
	if err != nil {
		return gap(axis.Name, true, err, sourceFixes[axis.Releases.Kind])
	}
	source := git.Redact(strings.TrimSpace(string(axis.Releases.Kind) + " " + axis.Releases.Name))
	return healthy(axis.Name, fmt.Sprintf("%s: the newest of %d is %s", source, len(list), list[len(list)-1].Name))
}

func (d *doctor) checkCommits(ctx context.Context, axis *matrix.Axis) record.Check {
	name := axis.Name + " commits"
	if _, err := d.Repo(axis).Tags(ctx); err != nil {
		return gap(name, true, errors.New(git.Redact(err.Error())), "check the repository's URL, and git's credentials for it")
	}
	return healthy(name, git.Redact(axis.Git.URL)+" answers")
}
