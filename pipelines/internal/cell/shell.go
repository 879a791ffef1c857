package cell

import (
	"context"

	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/pipelines/internal/engine"
	"faultline/pipelines/internal/gpu"
)

// Shell builds the cell, and opens a shell where its test would start. If the build fails, the shell opens
// where that started, and the result says why.
func (t *Trial) Shell(ctx context.Context, terminal *engine.Terminal, opening func(record.Cell)) record.Cell {
	defer t.leaveSlot()
	t.result = t.cell.Record()
	open := func(ctx context.Context) error {
		t.result.Env = &t.env
		opening(t.result)
		return t.shell(ctx, terminal)
	}
	t.finish(t.attempt(ctx, open))
	if t.result.Status != record.Failed || t.unbuilt == nil {
		return t.result
	}
	t.ready = t.unbuilt
	if again := t.attempt(ctx, open); again.status != record.Passed {
		t.finish(again)
	}
	return t.result
}

func (t *Trial) shell(ctx context.Context, terminal *engine.Terminal) error {
	job, _ := t.job(ctx, t.spec.Test, t.ready, false)
	job.Terminal = terminal
	job.Collect = nil
	job.Last = true
	job.Env = append(job.Env,
		matrix.Pair{Name: "FAULTLINE_BUILD", Text: t.spec.Build.Script},
		matrix.Pair{Name: "FAULTLINE_TEST", Text: t.spec.Test.Script})
	return t.withDevices(ctx, func(devices []gpu.Device) error {
		job.Devices = devices
		_, err := t.box.Test(context.WithoutCancel(ctx), t.ready.layer, job) // an interrupt is the shell's
		return err
	})
}
