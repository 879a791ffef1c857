package pipelines

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"faultline/internal/matrix"
	"faultline/internal/state"
	"faultline/pipelines/internal/inputs"
	"faultline/pipelines/internal/tree"
)

// resolveAt gives the floating values of a commit's matrix file the versions that they would have today, had nothing been
// changed since. A release that came out meanwhile is thus no change, but an edit to the list of releases is one.
// It returns why a value that it had to look up anew has no version.
func (p *Project) resolveAt(ctx context.Context, commit string, changes inputs.Changes, old *matrix.File, sel matrix.Selection) (failed []error) {
	then := &Project{File: old, State: p.State, Environ: p.Environ}
	var scratch string
	defer func() { _ = state.Remove(scratch) }()
	checkOut := sync.OnceValue(func() (err error) {
		if scratch, err = os.MkdirTemp("", "faultline-changed-"); err != nil {
			return err
		}
		then.commandDir, err = p.copyCommit(ctx, commit, scratch)
		return err
	})
	for _, b := range old.Floating(sel) {
		needsRelease := old.NeedsRelease(b.Axis, sel)
		// Any file of the project may feed a command.
		rerun := isCommand(b.Axis) && len(changes) > 0
		switch {
		case !rerun && p.hasSourceOf(old, b.Axis):
			p.lookUp(ctx, b, needsRelease)()
			continue
		case rerun && p.namesByAbsolutePath(ctx, b.Axis.Releases.Name, changes):
			b.Value.Err = errors.New("its command would read today's files")
		case rerun && checkOut() != nil:
			b.Value.Err = checkOut()
		default:
			then.lookUp(ctx, b, needsRelease)()
		}
		if err := b.Unresolved(); err != nil {
			failed = append(failed, err)
		}
	}
	return failed
}

func isCommand(axis *matrix.Axis) bool {
	return axis.Releases != nil && axis.Releases.Kind == matrix.SourceCommand
}

// hasSourceOf reports whether an earlier file's axis takes its releases from where today's does.
func (p *Project) hasSourceOf(old *matrix.File, axis *matrix.Axis) bool {
	now := p.File.Axis(axis.Name)
	return now != nil && reflect.DeepEqual(now.Releases, axis.Releases) && slices.Equal(p.File.Channels, old.Channels)
}

// namesByAbsolutePath reports whether a command names a changed file as in $WORKSPACE/versions.txt, and so would not read
// the copy of it that it runs beside.
func (p *Project) namesByAbsolutePath(ctx context.Context, command string, changes inputs.Changes) bool {
	root := p.workTree().RealRoot(ctx)
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, "", `'`, "", ";", " ", "|", " ").Replace(command)) {
		isAbsolute := filepath.IsAbs(word) || strings.Contains(word, "$")
		namesChange := func(changed string) bool { return strings.HasSuffix(word, strings.TrimPrefix(changed, root)) }
		if isAbsolute && slices.ContainsFunc(changes, namesChange) {
			return true
		}
	}
	return false
}

// copyCommit puts a commit's files in a folder where a command may write, and returns the matrix file's folder there.
func (p *Project) copyCommit(ctx context.Context, commit, to string) (string, error) {
	work := p.workTree()
	if _, err := p.State.Make("cache"); err != nil {
		return "", err
	}
	checkout, err := work.TreeAt(ctx, commit)
	if err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(p.File.Dir)
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(work.RealRoot(ctx), dir)
	if err != nil {
		return "", err
	}
	return filepath.Join(to, rel), tree.Copy(ctx, checkout.Dir, to)
}
