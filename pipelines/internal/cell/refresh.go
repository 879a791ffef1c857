package cell

import (
	"time"

	"github.com/dustin/go-humanize"

	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
)

// noteImage says how fresh the cell's image is. It begins a build's list of cached steps.
func (t *Trial) noteImage(base *engine.Base) {
	t.result.CachedSteps = nil
	t.noteNotPulled(base)
	if !base.Built.IsZero() {
		t.noteCached(record.ImageStep, base.Built)
	}
}

func (t *Trial) noteNotPulled(base *engine.Base) {
	for _, why := range base.NotPulled {
		t.machine.Note("%v; the one on this machine is used as it is", why)
	}
}

// noteCached says that a step did not run for this cell. It ran in this run if ran is zero.
func (t *Trial) noteCached(step string, ran time.Time) {
	t.log.span.MarkCached()
	if ran.IsZero() {
		t.log.say("cached")
		return
	}
	t.log.say("cached; it ran " + humanize.Time(ran))
	t.result.CachedSteps = append(t.result.CachedSteps, record.CachedStep{Step: step, Ran: ran.UTC().Truncate(time.Second)})
}
