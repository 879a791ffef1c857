// Package tracing makes an OpenTelemetry span of each cell, probe and step:
//
//	cell or probe
//	  image, toolchain, setup 1, build, test    once more for each attempt
//	    what Dagger does for the step
//
// Dagger's own spans cannot tell how a step went, since its program always exits 0. These do.
//
// The spans go to the process's global providers, and cost next to nothing if it has none.
package tracing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"faultline/internal/record"
	"faultline/internal/redact"
)

const scope = "faultline"

// Attributes that Dagger's terminal and Dagger Cloud understand.
var (
	showAtTop    = attribute.Bool("dagger.io/ui.reveal", true)
	hideChildren = attribute.Bool("dagger.io/ui.encapsulate", true)
	cached       = attribute.Bool("dagger.io/dag.cached", true)
	cancelled    = attribute.Bool("dagger.io/dag.canceled", true)
)

// span masks the secrets in all the text that it is given.
type span struct {
	otel    trace.Span
	secrets redact.Secrets
}

func start(ctx context.Context, secrets redact.Secrets, kind, name string, display attribute.KeyValue) (context.Context, span) {
	s := span{secrets: secrets}
	attributes := trace.WithAttributes(attribute.String("faultline.kind", kind), display)
	ctx, s.otel = otel.Tracer(scope).Start(ctx, s.masked(name), attributes)
	return ctx, s
}

func (s span) masked(text string) string { return validText(redact.URLs(s.secrets.String(text))) }

// validText replaces what is not UTF-8, for which an exporter would refuse a whole batch.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// set adds an attribute, unless it is empty.
func (s span) set(name, value string) {
	if value != "" && s.otel.IsRecording() {
		s.otel.SetAttributes(attribute.String("faultline."+name, s.masked(value)))
	}
}

// end takes no status to mean that the work was interrupted.
func (s span) end(status record.Status, reason string) {
	s.set("status", string(status))
	s.set("reason", reason)
	switch status {
	case record.Passed, record.Flaky, record.Built:
		s.otel.SetStatus(codes.Ok, "")
	case record.Failed, record.Error:
		s.otel.SetStatus(codes.Error, s.masked(reason))
	case record.Skipped, record.Allowed: // neither a success nor a cause for alarm
	default:
		s.set("status", "interrupted")
		s.otel.SetAttributes(cancelled)
		s.otel.SetStatus(codes.Error, record.Unreached)
	}
	s.otel.End()
}

// Cell is the span of a cell or of a probe.
type Cell struct{ span }

// StartCell begins the span of a run's cell.
func StartCell(ctx context.Context, secrets redact.Secrets, name string) (context.Context, Cell) {
	ctx, s := start(ctx, secrets, "cell", name, showAtTop)
	return ctx, Cell{s}
}

// StartProbe begins the span of a probe, which has a value for each suspect.
func StartProbe(ctx context.Context, secrets redact.Secrets, example string, values map[string]string) (context.Context, Cell) {
	words := []string{"probe", example}
	for _, suspect := range slices.Sorted(maps.Keys(values)) {
		words = append(words, suspect+"="+values[suspect])
	}
	// A probe of packages may have hundreds.
	const maxWords = 10
	if len(words) > maxWords {
		words = append(words[:maxWords], "…")
	}
	ctx, s := start(ctx, secrets, "probe", strings.Join(words, " "), showAtTop)
	return ctx, Cell{s}
}

// End ends the span as the cell ended.
func (c Cell) End(result record.Cell) {
	c.set("cell", result.ID)
	c.set("example", result.Example)
	c.set("log", result.Log)
	for axis, value := range result.Values {
		c.set("axis."+axis, value)
	}
	reason := result.Reason
	if failure := result.Failure; failure != nil {
		c.set("failure.kind", string(failure.Kind))
		c.set("failure.signature", failure.Signature)
		reason = cmp.Or(reason, failure.Cause)
	}
	c.end(result.Status, reason)
}

// Step is the span of a step. It is not safe for concurrent use.
type Step struct {
	span
	cell   trace.Span
	output *output // nil if nothing records the span
}

// StartStep begins a step of the cell whose span ctx has.
func StartStep(ctx context.Context, secrets redact.Secrets, name string) (context.Context, *Step) {
	step := &Step{cell: trace.SpanFromContext(ctx)}
	ctx, step.span = start(ctx, secrets, "step", name, hideChildren)
	if step.otel.IsRecording() {
		step.output = &output{ctx: context.WithoutCancel(ctx)}
	}
	return ctx, step
}

// Print adds to the step's output, in which the secrets must be masked already.
func (s *Step) Print(p []byte) {
	if s.output != nil {
		s.output.add(p)
	}
}

// MarkCached says that the step did not have to run.
func (s *Step) MarkCached() { s.otel.SetAttributes(cached) }

// End ends the span. With no status, the step was interrupted.
func (s *Step) End(status record.Status, reason string) {
	if s.output != nil {
		// Many collectors take no logs, and the end of the output is where a failure shows.
		last := attribute.String("faultline.output", s.output.close())
		s.otel.SetAttributes(last)
		s.cell.SetAttributes(last)
	}
	s.end(status, reason)
}
