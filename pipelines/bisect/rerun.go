package bisect

import (
	"path/filepath"
	"reflect"

	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines/internal/cell"
	"faultline/pipelines/internal/suspect"
)

// rerun says how a user can run a probe again.
func (b *Bisector) rerun(key string, set *suspect.Set, spec cell.ProbeSpec) *record.Rerun {
	c := set.Cell(spec)
	rerun := &record.Rerun{Command: b.Command, Example: c.Example.Name, AnyOS: b.runner.AnyOS, Commit: spec.Pins.Project}
	for _, binding := range c.Values {
		if c.Example.Axis(binding.Axis.Name) != nil {
			rerun.Set = append(rerun.Set, binding.Axis.Name+"="+binding.Value.Name)
		}
	}
	if reflect.DeepEqual(spec.Pins.Env, set.BadEnd().Pins.Env) {
		return rerun
	}
	// An old image or old packages have no flag, and go through a result file.
	recorded := c.Record()
	recorded.Env = spec.Pins.Env
	path := b.runner.State.Path(state.BisectFolder(key), spec.Key()+".json")
	if state.WriteJSON(path, record.Run{Format: record.Format, Cells: []record.Cell{recorded}}) != nil {
		return rerun
	}
	if rel, err := filepath.Rel(b.runner.File.Dir, path); err == nil {
		path = filepath.Join(filepath.Dir(b.runner.File.Path), rel)
	}
	rerun.Cell = recorded.ID
	rerun.From = path
	return rerun
}
