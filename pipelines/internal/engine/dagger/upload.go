package dagger

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	sdk "dagger.io/dagger"

	"faultline/internal/state"
	"faultline/pipelines/internal/tree"
)

// upload sends a set of files to the engine, once a session.
//
// The engine keeps a copy of each folder that it has read, by its path, and sends again only the files whose size or time
// differs. So the files pass through a folder that is named by their content: unchanged files have the same path in each
// run, and changed ones can never be taken for the old.
func (s *session) upload(ctx context.Context, set *tree.Set) (*sdk.Directory, error) {
	key := uploadKey{root: set.Root, paths: strings.Join(set.Paths, "\x00"), whole: set.Paths == nil}
	return s.uploads.Do(key, func() (*sdk.Directory, error) {
		hash, err := hashOf(set)
		if err != nil {
			return nil, err
		}
		unlock, err := s.State.Lock(ctx, "upload-"+hash[:2]) // a lock file stays, so there are few
		if err != nil {
			return nil, err
		}
		defer unlock()
		staged := s.State.Path("cache", "uploads", hash)
		defer func() { _ = state.Remove(staged) }()
		if err := (&tree.Set{Root: set.Root, Paths: set.Paths}).CopyTo(ctx, staged); err != nil {
			return nil, err
		}
		dir, err := s.client.Host().Directory(staged, sdk.HostDirectoryOpts{NoCache: true}).Sync(ctx)
		return dir, brief(err)
	})
}

type uploadKey struct {
	root, paths string
	whole       bool
}

// hashOf is Hash, also for a set that is a whole folder.
func hashOf(set *tree.Set) (string, error) {
	if set.Paths != nil {
		return set.Hash()
	}
	all := tree.Set{Root: set.Root}
	err := filepath.WalkDir(set.Root, func(path string, _ fs.DirEntry, err error) error {
		all.Paths = append(all.Paths, "."+path[len(set.Root):])
		return err
	})
	if err != nil {
		return "", err
	}
	return all.Hash()
}
