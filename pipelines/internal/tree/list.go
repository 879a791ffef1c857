package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"faultline/pipelines/internal/git"
)

// List returns the files in dir that git would not ignore, relative to it, and none below skip. The folder
// need not be in a repository. Where git is not installed, nothing is ignored.
func List(ctx context.Context, client git.Client, dir string, skip ...string) ([]string, error) {
	names, err := client.Files(ctx, dir)
	if err != nil {
		return Walk(dir, skip...)
	}
	var list []string
	for _, name := range names {
		path := filepath.Join(dir, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), slices.ContainsFunc(skip, func(s string) bool { return Inside(s, path) }):
		case err != nil:
			return nil, err
		case info.IsDir(): // a submodule, or another repository
			inner, err := List(ctx, client, path, skip...)
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				list = append(list, filepath.Join(name, file))
			}
		case info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0:
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}

// Inside reports whether path is dir or below it.
func Inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Walk is List with nothing ignored.
func Walk(dir string, skip ...string) ([]string, error) {
	var list []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(skip, path) || entry.Name() == ".git"):
			return filepath.SkipDir
		case entry.Type().IsRegular() || entry.Type()&fs.ModeSymlink != 0:
			list = append(list, path[len(dir)+1:])
		}
		return nil
	})
	return list, err
}
