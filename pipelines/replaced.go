package pipelines

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine/container"
	"faultline/pipelines/internal/engine/host"
	"faultline/pipelines/internal/sandbox"
)

// RemoveReplaced deletes the results of setup steps that a refresh has replaced. While a run is using the state folder
// it does nothing, since that run may still need them.
func RemoveReplaced(ctx context.Context, dir state.Dir) error {
	unlock, err := dir.LockCaches()
	if errors.Is(err, state.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	var errs []error
	for _, name := range replacedSetups(dir) {
		if engineName, key, _ := strings.Cut(name, "-"); engineName != host.Name {
			_ = container.CachedImage(dir, engineName, key).Remove(ctx) // it may be gone, and Prune finds it if not
		}
		if ctx.Err() != nil {
			break
		}
		errs = append(errs, removeCached(dir.Path("cache", "setup", name)))
	}
	return errors.Join(errs...)
}

// replacedSetups returns the folders of each family of setup steps, but for the one that was used last.
func replacedSetups(dir state.Dir) (replaced []string) {
	entries, _ := os.ReadDir(dir.Path("cache", "setup"))
	families := map[string][]string{}
	used := map[string]time.Time{}
	for _, entry := range entries {
		name := entry.Name()
		family := sandbox.Family(name)
		families[family] = append(families[family], name)
		_, unfinished := os.Stat(dir.Path("cache", "setup", name, "done"))
		if info, err := entry.Info(); err == nil && unfinished == nil {
			used[name] = info.ModTime()
		}
	}
	for _, names := range families {
		slices.SortFunc(names, func(a, b string) int { return used[b].Compare(used[a]) })
		replaced = append(replaced, names[1:]...)
	}
	return replaced
}
