package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Pick applies an undoing to each of some commits, as a cherry-pick would, and returns the hashes of the results. They exist
// only in the cache, where Checkout finds them, and are the same each time. A commit that conflicts gets "".
//
// A file that conflicts with the first commit and undoes nothing, such as a change log, is left out for all.
func (s *Span) Pick(ctx context.Context, u Undoing, onto []string) ([]string, error) {
	changed, err := s.store.changes(ctx, []Step{u.Step}, nil)
	picked := make([]string, len(onto))
	if err != nil || len(changed[0]) == 0 || len(changed[0]) > maxFiles {
		return picked, err
	}
	p, err := s.newPicker(ctx, u, changed[0], onto)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.dir)

	var script strings.Builder
	var made []int
	for i, hash := range onto {
		edits, conflicts, err := p.apply(ctx, p.differences[i])
		if err != nil {
			return nil, err
		}
		isNeeded := func(path string) bool { return slices.Contains(u.Files, path) }
		if i == 0 && slices.ContainsFunc(conflicts, isNeeded) {
			return picked, nil
		}
		if i == 0 {
			p.changes = slices.DeleteFunc(p.changes, func(c fileChange) bool { return slices.Contains(conflicts, c.path) })
		} else if len(conflicts) > 0 {
			continue
		}
		made = append(made, i)
		fmt.Fprintf(&script, "commit refs/picked\nmark :1\ncommitter Faultline <> 1 +0000\ndata 0\nfrom %s\n%s\nget-mark :1\n", hash, edits)
	}
	hashes, err := s.importCommits(ctx, script.String())
	if err == nil && len(hashes) != len(made) {
		err = fmt.Errorf("git fast-import made %d of %d commits", len(hashes), len(made))
	}
	if err != nil {
		return nil, err
	}
	for n, i := range made {
		picked[i] = hashes[n]
	}
	return picked, nil
}

// importCommits runs a script of `git fast-import`, and returns the lines that it prints.
func (s *Span) importCommits(ctx context.Context, script string) (printed []string, err error) {
	err = s.repo.locked(ctx, func() error {
		c := s.store.command()
		c.stdin = script
		out, err := c.run(ctx, "fast-import", "--quiet", "--force")
		printed = lines(out)
		return err
	})
	return printed, err
}

// picker applies one commit's changes to other commits.
type picker struct {
	store       store
	dir         string // has each text that may be merged, named by its object
	changes     []fileChange
	differences [][]fileChange // in those files, from the picked commit's parent to each of the others
	merged      map[[3]entry]mergedText
}

type mergedText struct {
	text  string
	clean bool
}

func (s *Span) newPicker(ctx context.Context, u Undoing, changes []fileChange, onto []string) (*picker, error) {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.path)
	}
	var steps []Step
	for _, hash := range onto {
		steps = append(steps, Step{Parent: u.Parent, Commit: hash})
	}
	differences, err := s.store.changes(ctx, steps, literally(paths))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "faultline-pick-")
	if err != nil {
		return nil, err
	}
	var unwritten error
	err = s.readTexts(ctx, slices.Concat(changes, slices.Concat(differences...)), func(object, text string) {
		unwritten = errors.Join(unwritten, os.WriteFile(filepath.Join(dir, object), []byte(text), 0o600))
	})
	if err != nil || unwritten != nil {
		return nil, errors.Join(err, unwritten, os.RemoveAll(dir))
	}
	return &picker{s.store, dir, changes, differences, map[[3]entry]mergedText{}}, nil
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// apply returns the edits to one commit as commands of `git fast-import`, and the files that conflict.
func (p *picker) apply(ctx context.Context, differences []fileChange) (edits string, conflicts []string, err error) {
	current := map[string]entry{}
	for _, difference := range differences {
		current[difference.path] = difference.after
	}
	var script strings.Builder
	for _, change := range p.changes {
		path := `"` + pathEscapes.Replace(change.path) + `"`
		have, differs := current[change.path]
		switch {
		case differs && have != change.after:
			merged, err := p.merge(ctx, have, change)
			if err != nil {
				return "", nil, err
			}
			if merged.clean {
				fmt.Fprintf(&script, "M %s inline %s\ndata %d\n%s\n", change.after.mode, path, len(merged.text), merged.text)
			} else {
				conflicts = append(conflicts, change.path)
			}
		case change.after == entry{}:
			fmt.Fprintf(&script, "D %s\n", path)
		default:
			fmt.Fprintf(&script, "M %s %s %s\n", change.after.mode, change.after.object, path)
		}
	}
	return script.String(), conflicts, nil
}

// merge applies a change to another version of its file.
func (p *picker) merge(ctx context.Context, have entry, change fileChange) (mergedText, error) {
	sides := [3]entry{have, change.before, change.after}
	if merged, known := p.merged[sides]; known {
		return merged, nil
	}
	args := []string{"merge-file", "--stdout", "--quiet"}
	for _, side := range sides {
		name := filepath.Join(p.dir, side.object)
		if _, err := os.Stat(name); err != nil || !side.isFile() {
			return mergedText{}, nil //nolint:nilerr // only text can be merged
		}
		args = append(args, name)
	}
	text, err := p.store.command().run(ctx, args...)
	if err != nil && !errors.As(err, new(*exec.ExitError)) { // the exit code counts the conflicts
		return mergedText{}, err
	}
	p.merged[sides] = mergedText{text, err == nil}
	return p.merged[sides], nil
}
