package bisect

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// maxSetPackages is how many packages a command line may name.
const maxSetPackages = 4

// rerun says how a user can run the probe on one side of a change again. The value is the change's on that side.
func (b *Bisector) rerun(ctx context.Context, c *suspect.Case, blamed suspect.Blame, spec cell.ProbeSpec, value string) *record.Rerun {
	probed := c.Cell(spec)
	rerun := &record.Rerun{Command: b.Command, Example: probed.Example.Name, AnyOS: b.runner.AnyOS, Commit: spec.Pins.Project}
	rerun.File = b.runner.FileInProject()
	rerun.Submodules = rerun.Commit != "" && len(b.runner.Machine().Work.Submodules(ctx)) > 0
	for _, binding := range probed.Values {
		if probed.Example.Axis(binding.Axis.Name) != nil {
			rerun.Set = append(rerun.Set, binding.Axis.Name+"="+binding.Value.Name)
		}
	}
	env := *cmp.Or(spec.Pins.Env, &record.Env{})
	env.Held = slices.Clone(env.Held)
	for i, h := range env.Held {
		if h.Commit != nil { // which only a bisect can build, so the release stands for it
			env.Held[i].Commit = nil
			env.Held[i].Version = value
			env.Held[i].Replaces = slices.DeleteFunc(slices.Concat(h.Replaces, []string{h.Version}), func(v string) bool { return v == value })
		}
	}
	if set, fits := asFlag(env, c, blamed.Axis); fits {
		rerun.Set = append(rerun.Set, set...)
		return rerun
	}
	// An old image or many old packages have no flag, and go through a lock. A result file has the same.
	recorded := probed.Record()
	recorded.Env = &env
	rerun.Cell = recorded.ID
	rerun.Lock = reprolock.New(&recorded).String()
	path := b.runner.State.Path(state.BisectFolder(c.Key), spec.Key()+".json")
	if state.WriteJSON(path, record.Run{Format: record.Format, Cells: []record.Cell{recorded}}) != nil {
		return rerun
	}
	if rel, err := filepath.Rel(b.runner.File.Dir, path); err == nil {
		path = filepath.Join(filepath.Dir(b.runner.File.Path), rel)
	}
	rerun.From = path
	return rerun
}

// asFlag returns the values for --set that give a run a probe's environment. A run is taken to get by itself what the
// bad end got.
func asFlag(env record.Env, c *suspect.Case, blamed string) (set []string, fits bool) {
	badEnd := c.BadEnd()
	for _, h := range env.Held {
		isNamed := slices.ContainsFunc(c.Stored.BadHolds, func(named record.Hold) bool { return named.Name == h.Name })
		isOwn := h.Version != "" && !slices.Contains(h.Replaces, h.Version)
		if isOwn && (isNamed || h.Name == blamed || h.Version != badEnd.Values[h.Name]) {
			set = append(set, h.Name+"="+h.Version)
		}
	}
	badEnv := *cmp.Or(badEnd.Pins.Env, &record.Env{})
	badEnv.Held = nil
	env.Held = nil
	return set, len(set) <= maxSetPackages && reflect.DeepEqual(env, badEnv)
}
