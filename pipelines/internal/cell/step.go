package cell

import (
	"context"
	"errors"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/tracing"
)

// begin starts a step in the log, in the progress and in the trace. The caller defers end, with the address of the
// error that it returns.
func (t *Trial) begin(ctx context.Context, stage record.Stage, detail string) (_ context.Context, end func(*error)) {
	name := strings.TrimSpace(string(stage) + " " + detail)
	t.log.begin(name)
	t.machine.Emit(record.Event{Kind: record.EventStage, Cell: &t.result, Stage: stage})
	ctx, span := tracing.StartStep(ctx, t.machine.Secrets, name)
	t.log.span = span
	return ctx, func(err *error) {
		t.log.span = nil
		if bug := recover(); bug != nil {
			span.End(record.Error, "Faultline panicked")
			panic(bug)
		}
		span.End(statusOfStep(ctx, *err))
	}
}

// statusOfStep returns no status for a step that was interrupted.
func statusOfStep(ctx context.Context, err error) (status record.Status, reason string) {
	end, judged := errors.AsType[*ending](err)
	switch {
	case err == nil:
		return record.Passed, ""
	case ctx.Err() != nil:
		return "", ""
	case !judged:
		return record.Error, err.Error()
	case end.reason == "" && len(end.failures) > 0:
		return end.status, end.failures[0].Cause
	}
	return end.status, end.reason
}
