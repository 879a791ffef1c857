package pipelines

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/engine/container"
)

// cacheFolders are the units in which the state folder's cache is shown and pruned.
var cacheFolders = []struct{ kind, glob string }{
	{"toolchain", "host/conda/envs/*"},
	{"setup", "setup/*"},
	{"clone", "git/*"},
	{"image", "images/*.tar*"},
	{"upload", "uploads/*"}, // only if a run was killed
	{"package-list", "images/*.json"},
	{"refreshed", "refreshed"},
	{"nightly", "host/kept"},
	{"maven", "host/{maven,maven-extension}"},
	{"sbt", "host/{coursier,sbt-boot,sbt-plugins}"},
	{"ccache", "host/ccache"},
}

// PruneOptions say what Prune deletes.
type PruneOptions struct {
	Age    time.Duration // what was not used for this long
	All    bool
	DryRun bool
}

type cached struct {
	record.CacheEntry
	remove func() error
	// minAge is for what other state folders may be using at this moment.
	minAge time.Duration
}

// Caches lists what is cached for a state folder, in it and in Docker and Podman.
func Caches(ctx context.Context, dir state.Dir) []record.CacheEntry {
	entries := []record.CacheEntry{}
	for _, c := range listCaches(ctx, dir, false) {
		entries = append(entries, c.CacheEntry)
	}
	return entries
}

// Prune deletes caches, and returns those. It refuses while a run is using the state folder.
func Prune(ctx context.Context, dir state.Dir, o PruneOptions) ([]record.CacheEntry, error) {
	removed := []record.CacheEntry{}
	unlock, err := dir.LockCaches()
	if err != nil {
		return removed, err
	}
	defer unlock()
	var errs []error
	if !o.DryRun {
		errs = append(errs, sweep(ctx, dir, nil))
	}
	for _, c := range listCaches(ctx, dir, o.All) {
		// A volume serves every state folder, and does not say when it was used.
		if !o.All && (c.Kind == "volume" || time.Since(c.Used) < max(o.Age, c.minAge)) {
			continue
		}
		if !o.DryRun {
			if err := c.remove(); err != nil {
				errs = append(errs, err)
				continue
			}
		}
		removed = append(removed, c.CacheEntry)
	}
	return removed, errors.Join(errs...)
}

func listCaches(ctx context.Context, dir state.Dir, everyFolder bool) []cached {
	var list []cached
	for _, folder := range cacheFolders {
		names, _ := doublestar.Glob(os.DirFS(dir.Path("cache")), folder.glob)
		for _, name := range names {
			path := dir.Path("cache", name)
			c := cached{CacheEntry: record.CacheEntry{Kind: folder.kind, Name: name, Where: "state"}, remove: func() error { return removeCached(path) }}
			c.Bytes, c.Used = measure(path)
			list = append(list, c)
		}
	}
	toolchains, images := container.ListDated(ctx, dir)
	list = appendDated(list, "toolchain", toolchains)
	for _, s := range container.List(ctx, dir, everyFolder) {
		c := cached{CacheEntry: record.CacheEntry{Kind: "volume", Name: s.Name, Where: s.Runtime}, remove: func() error { return s.Remove(ctx) }}
		c.Bytes, _ = humanize.ParseBytes(s.Size)
		if !s.Volume { // it is as old as the setup folder that it belongs to
			c.Kind = "image"
			folder := "setup/" + s.Runtime + s.Name[strings.LastIndex(s.Name, "-"):]
			if i := slices.IndexFunc(list, func(other cached) bool { return other.Name == folder }); i >= 0 {
				c.Used = list[i].Used
			}
		}
		list = append(list, c)
	}
	return appendDated(list, "image", images) // after the setup steps that were committed on them
}

func appendDated(list []cached, kind string, more []container.Dated) []cached {
	for _, d := range more {
		entry := record.CacheEntry{Kind: kind, Name: d.Name, Where: d.Runtime, Bytes: d.Bytes, Used: d.Used}
		list = append(list, cached{CacheEntry: entry, remove: d.Remove, minAge: 24 * time.Hour})
	}
	return list
}

func removeCached(path string) error {
	// The marks go first, so that what a failure leaves is never taken for whole.
	_ = os.Remove(filepath.Join(path, "done"))
	_ = os.Remove(filepath.Join(path, ".faultline-ready"))
	return state.Remove(path)
}

// measure returns the size of a tree, and when anything in it last changed.
func measure(path string) (size uint64, changed time.Time) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read is not counted
		}
		if info, err := entry.Info(); err == nil {
			size += uint64(info.Size())
			if info.ModTime().After(changed) && time.Until(info.ModTime()) < time.Minute {
				changed = info.ModTime().UTC()
			}
		}
		return nil
	})
	return size, changed
}
