package inputs

import (
	"context"
	"path/filepath"
	"slices"

	"faultline/pipelines/internal/tree"
)

// Changes are the files of the work tree that differ from a commit's, by their real paths.
type Changes []string

// ChangesSince asks git for the files that were edited, added or deleted since a commit, less those that are no input.
func (r *Reader) ChangesSince(ctx context.Context, commit string) (Changes, error) {
	names, err := r.Work.ChangedSince(ctx, commit)
	if err != nil {
		return nil, err
	}
	var own []string
	for _, folder := range r.ownFolders() {
		own = append(own, realPath(folder))
	}
	var changes Changes
	for _, name := range names {
		path := filepath.Join(r.Work.RealRoot(ctx), name)
		inOwnFolder := slices.ContainsFunc(own, func(folder string) bool { return tree.Inside(folder, path) })
		if !inOwnFolder && !r.isOutput(ctx, path) {
			changes = append(changes, path)
		}
	}
	return changes, nil
}

// ChangedBy reports whether the changes made these files other than they were.
func (f *Files) ChangedBy(changes Changes) bool {
	matrixFile := realPath(f.reader.File.Abs())
	for _, input := range slices.Concat(f.named, f.targets) {
		if changes.Redirects(input) {
			return true
		}
		end := realPath(input)
		for _, changed := range changes {
			if changed == matrixFile && changed != end {
				continue
			}
			// A submodule is one change, whatever has changed inside it.
			holdsInput := tree.Inside(changed, end)
			isInput := tree.Inside(end, changed) || tree.Matches([]string{end}, changed)
			if isInput || holdsInput {
				return true
			}
		}
	}
	return false
}

// checkout is what git says of the work tree. It is zero outside a repository.
type checkout struct {
	commit  string
	changes Changes
}

// commit returns the project's commit if git sees no change to these files since, and otherwise "".
func (f *Files) commit(ctx context.Context) string {
	r := f.reader
	r.readCheckout.Do(func() {
		commit := r.Work.Head(ctx).Commit
		if commit == "" {
			return
		}
		if changes, err := r.ChangesSince(ctx, commit); err == nil {
			r.checkout = checkout{commit, changes}
		}
	})
	if f.ChangedBy(r.checkout.changes) {
		return ""
	}
	return r.checkout.commit
}

// hasUntracked reports whether any input is not known to be in the repository.
func (f *Files) hasUntracked(ctx context.Context) bool {
	work := f.reader.Work
	if len(f.links) > 0 {
		return true
	}
	if f.dockerfile != "" && !work.Tracks(ctx, realPath(f.dockerfile)) {
		return true
	}
	return slices.ContainsFunc(f.counted(), func(name string) bool {
		path := filepath.Join(f.origin, name)
		return !work.Tracks(ctx, path) && !work.Tracks(ctx, gitPath(path))
	})
}

// Redirects reports whether one of the changes is a link through which the path leads.
func (c Changes) Redirects(path string) bool {
	_, links := resolve(path)
	return slices.ContainsFunc(links, func(link string) bool { return slices.Contains(c, link) })
}
