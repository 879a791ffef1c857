package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/log/global"
	"go.opentelemetry.io/otel/propagation"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/sync/errgroup"
)

const (
	exportInterval = 100 * time.Millisecond
	// flushTimeout is short, since a CI runner's kill soon follows its interrupt.
	flushTimeout = 3 * time.Second
	// batchSize keeps a request below gRPC's usual limit of 4 MiB.
	batchSize = 64
)

// traced gives a command a span, and sends its trace to the OTLP endpoint that the environment names, as `dagger run`
// does. Trouble with the endpoint is worth one warning, and changes no result.
func (p *program) traced(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if otlpProtocol("TRACES") == "" {
			return run(cmd, args)
		}
		var once sync.Once
		warn := func(err error) {
			once.Do(func() { p.say("warning: cannot send all of the trace: %v", err) })
		}
		otel.SetErrorHandler(otel.ErrorHandlerFunc(warn))
		flush, err := startExporters(cmd.Context())
		if err != nil {
			warn(err)
		}

		caller := propagation.MapCarrier{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")}
		ctx := propagation.TraceContext{}.Extract(cmd.Context(), caller)
		ctx, span := otel.Tracer("faultline").Start(ctx, cmd.CommandPath())
		cmd.SetContext(ctx)
		outcome := run(cmd, args)
		if outcome == nil {
			span.SetStatus(codes.Ok, "")
		} else {
			span.SetStatus(codes.Error, "") // only the pipeline knows the secrets that a message may hold
		}
		span.End()
		if err := flush(); err != nil {
			warn(err)
		}
		return outcome
	}
	return cmd
}

// otlpProtocol returns how TRACES or LOGS are to be sent, or "" if they are not.
func otlpProtocol(signal string) string {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	disabled := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_"+signal+"_EXPORTER") == "none"
	if disabled || setting("ENDPOINT") == "" {
		return ""
	}
	return cmp.Or(setting("PROTOCOL"), "http/protobuf")
}

// startExporters sets the global providers. Even with an error, flush must follow.
func startExporters(ctx context.Context) (flush func() error, err error) {
	service, serviceErr := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "faultline"), attribute.String("service.version", versionName())),
		resource.WithFromEnv())

	spans := sdktrace.NewTracerProvider(sdktrace.WithResource(service))
	spanExporter, spanErr := newSpanExporter(ctx)
	if spanErr == nil {
		spans.RegisterSpanProcessor(newSpanProcessor(spanExporter))
	}
	otel.SetTracerProvider(spans)

	logOptions := []sdklog.LoggerProviderOption{sdklog.WithResource(service)}
	logExporter, logErr := newLogExporter(ctx)
	if logExporter != nil && logErr == nil {
		batcher := sdklog.NewBatchProcessor(logExporter, sdklog.WithExportInterval(exportInterval), sdklog.WithExportMaxBatchSize(batchSize))
		logOptions = append(logOptions, sdklog.WithProcessor(batcher))
	}
	logs := sdklog.NewLoggerProvider(logOptions...)
	global.SetLoggerProvider(logs)

	return func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		var both errgroup.Group
		both.Go(func() error { return spans.Shutdown(ctx) })
		both.Go(func() error { return logs.Shutdown(ctx) })
		return both.Wait()
	}, cmp.Or(serviceErr, spanErr, logErr)
}

func newSpanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch protocol := otlpProtocol("TRACES"); protocol {
	case "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, unknownProtocol(protocol)
	}
}

// newLogExporter returns nil if only spans are wanted.
func newLogExporter(ctx context.Context) (sdklog.Exporter, error) {
	switch protocol := otlpProtocol("LOGS"); protocol {
	case "":
		return nil, nil
	case "http/protobuf":
		return otlploghttp.New(ctx)
	case "grpc":
		return otlploggrpc.New(ctx)
	default:
		return nil, unknownProtocol(protocol)
	}
}

func unknownProtocol(protocol string) error {
	return fmt.Errorf("the OTLP protocol is http/protobuf or grpc, not %q", protocol)
}

func newSpanProcessor(exporter sdktrace.SpanExporter) sdktrace.SpanProcessor {
	batcher := sdktrace.NewBatchSpanProcessor(exporter, sdktrace.WithBatchTimeout(exportInterval), sdktrace.WithMaxExportBatchSize(batchSize))
	if os.Getenv("OTEL_EXPORTER_OTLP_TRACES_LIVE") != "" {
		return liveProcessor{batcher}
	}
	return batcher
}

// liveProcessor also sends each span when it starts, which is how Dagger shows what is running. Other collectors
// would take it for a second span.
type liveProcessor struct{ sdktrace.SpanProcessor }

func (p liveProcessor) OnStart(_ context.Context, span sdktrace.ReadWriteSpan) {
	p.OnEnd(runningSpan{span})
}

// runningSpan has no end, even if the span has ended by the time it is sent.
type runningSpan struct{ sdktrace.ReadOnlySpan }

func (runningSpan) EndTime() time.Time { return time.Time{} }
