package tree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Stack returns whole folders as sets that do not overlap. Each takes the place of all that those before it have
// below its To.
func Stack(folders []Set) ([]*Set, error) {
	var sets []*Set
	for i, folder := range folders {
		names, err := Walk(folder.Root)
		if err != nil {
			return nil, err
		}
		folder.Paths = slices.DeleteFunc(names, func(name string) bool { return Covers(folders[i+1:], filepath.Join(folder.To, name)) })
		if len(folder.Paths) > 0 {
			sets = append(sets, &folder)
		}
	}
	return sets, nil
}

// Covers reports whether a path is below the To of one of the sets.
func Covers(sets []Set, path string) bool {
	return slices.ContainsFunc(sets, func(s Set) bool { return Inside(s.To, path) })
}

// Gather copies files into a folder. It is given where each is, by the name that it gets there.
func Gather(ctx context.Context, files map[string]string, dir string) error {
	for name, from := range files {
		to := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := copyEntry(ctx, from, to); err != nil {
			return err
		}
	}
	return nil
}
