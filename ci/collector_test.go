package main

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collectlogs "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	collectspans "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlplogs "go.opentelemetry.io/proto/otlp/logs/v1"
	otlptrace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// collector is an OTLP endpoint that keeps what it is sent.
type collector struct {
	env []string // sends a program's trace here

	mu    sync.Mutex
	spans []*otlptrace.Span
	logs  []*otlplogs.LogRecord
	raw   []byte // every request
}

func newCollector(t *testing.T, protocol string) *collector {
	c := &collector{}
	serve := c.serveHTTP
	if protocol == "grpc" {
		serve = c.serveGRPC
	}
	c.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + serve(t), "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}
	return c
}

func (c *collector) serveHTTP(t *testing.T) (url string) {
	mux := http.NewServeMux()
	for path, empty := range map[string]proto.Message{
		"POST /v1/traces": &collectspans.ExportTraceServiceRequest{},
		"POST /v1/logs":   &collectlogs.ExportLogsServiceRequest{},
	} {
		mux.HandleFunc(path, func(_ http.ResponseWriter, r *http.Request) {
			request := proto.Clone(empty)
			body, _ := io.ReadAll(r.Body)
			if err := proto.Unmarshal(body, request); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			c.keep(request)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func (c *collector) serveGRPC(t *testing.T) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	collectspans.RegisterTraceServiceServer(server, spanService{collector: c})
	collectlogs.RegisterLogsServiceServer(server, logService{collector: c})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return "http://" + listener.Addr().String()
}

type spanService struct {
	collectspans.UnimplementedTraceServiceServer
	*collector
}

func (s spanService) Export(_ context.Context, r *collectspans.ExportTraceServiceRequest) (*collectspans.ExportTraceServiceResponse, error) {
	s.keep(r)
	return &collectspans.ExportTraceServiceResponse{}, nil
}

type logService struct {
	collectlogs.UnimplementedLogsServiceServer
	*collector
}

func (s logService) Export(_ context.Context, r *collectlogs.ExportLogsServiceRequest) (*collectlogs.ExportLogsServiceResponse, error) {
	s.keep(r)
	return &collectlogs.ExportLogsServiceResponse{}, nil
}

func (c *collector) keep(request proto.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw, _ = proto.MarshalOptions{}.MarshalAppend(c.raw, request)
	switch request := request.(type) {
	case *collectspans.ExportTraceServiceRequest:
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				c.spans = append(c.spans, scope.Spans...)
			}
		}
	case *collectlogs.ExportLogsServiceRequest:
		for _, resource := range request.ResourceLogs {
			for _, scope := range resource.ScopeLogs {
				c.logs = append(c.logs, scope.LogRecords...)
			}
		}
	}
}

// received reports whether any request held the text.
func (c *collector) received(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return bytes.Contains(c.raw, []byte(text))
}

// find returns the spans that match, in the order in which they came.
func (c *collector) find(match func(*otlptrace.Span) bool) []*otlptrace.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.spans), func(s *otlptrace.Span) bool { return !match(s) })
}

// ofKind returns the cells, the probes or the steps.
func (c *collector) ofKind(kind string) []*otlptrace.Span {
	return c.find(func(s *otlptrace.Span) bool { return attributeOf(s, "faultline.kind") == kind })
}

// children returns those of Faultline's own, without the engine's.
func (c *collector) children(parent *otlptrace.Span) []*otlptrace.Span {
	return c.find(func(s *otlptrace.Span) bool {
		return bytes.Equal(s.ParentSpanId, parent.SpanId) && attributeOf(s, "faultline.kind") != ""
	})
}

func (c *collector) output(span *otlptrace.Span) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var text strings.Builder
	for _, record := range c.logs {
		if bytes.Equal(record.SpanId, span.SpanId) {
			text.WriteString(record.Body.GetStringValue())
		}
	}
	return text.String()
}

func attributeOf(span *otlptrace.Span, key string) string {
	for _, attribute := range span.Attributes {
		if attribute.Key == key && attribute.Value.GetBoolValue() {
			return "true"
		}
		if attribute.Key == key {
			return attribute.Value.GetStringValue()
		}
	}
	return ""
}
