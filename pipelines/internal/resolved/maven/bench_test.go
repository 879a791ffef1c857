package maven_test

import (
	"fmt"
	"testing"
)

// BenchmarkSeeing runs a cell with about as many dependencies as Spark has. The difference is what seeing costs, once
// the extension is compiled.
func BenchmarkSeeing(b *testing.B) {
	w := newWorld(b)
	w.publishPlugin("1")
	var needs []string
	for i := range 250 {
		id := fmt.Sprintf("x:lib%d:1", i)
		w.repo.Publish(artifact{ID: id, Needs: needs[max(0, i-3):]})
		needs = append(needs, id)
	}
	w.project(artifact{Needs: needs})
	for _, c := range []struct{ name, before string }{{"seen", ""}, {"unseen", "MAVEN_DEBUG_OPTS= FAULTLINE_MANAGERS= "}} {
		b.Run(c.name, func(b *testing.B) {
			w.cell("test: " + c.before + show)
			w.expectLines(w.Run())
			for b.Loop() {
				w.Run()
			}
		})
	}
}
