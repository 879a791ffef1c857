package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	otlptrace "go.opentelemetry.io/proto/otlp/trace/v1"
)

// onEachEngine runs a test on the engines that can run debian:12 here.
func onEachEngine(t *testing.T, test func(t *testing.T, engine string)) {
	t.Parallel()
	for _, engine := range []string{"host", "podman", "dagger"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			switch engine {
			case "podman":
				needs(t, engine, "podman", "image", "exists", "debian:12")
			case "dagger":
				needs(t, engine, "sh", "-c", `"${_EXPERIMENTAL_DAGGER_CLI_BIN:-dagger}" version`)
			}
			test(t, engine)
		})
	}
}

// outcome is like "test failed ERROR".
func outcome(span *otlptrace.Span) string {
	code := strings.TrimPrefix(span.Status.GetCode().String(), "STATUS_CODE_")
	return span.Name + " " + attributeOf(span, "faultline.status") + " " + code
}

func TestEachCellAndStepIsASpan(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		const secret = `p@ss/"w0rd"+&?~~>`
		s := newSite(t, `
x-: &base {image: "debian:12"}
examples:
  good: {<<: *base, setup: ["echo setting up # SLEEP"], build: echo building, test: "printf 'caf\\303\\251 \\377\\n'"}
  later: {<<: *base, setup: ["echo setting up # SLEEP"], test: "true"}
  broken: {<<: *base, build: "echo 'a.c:1:1: error: no such type'; false", test: "true"}
  foreseen: {<<: *base, test: "false", allow-failure: [{}]}
  untestable: {<<: *base, test: exit 125}
  leaky:
    <<: *base
    secrets: [TOKEN]
    test: |
      printf %s "$TOKEN" | base64
      printf %s "$TOKEN" | od -An -tx1 | tr -d ' \n'; echo
      printf %s "$TOKEN" | od -An -tx1 | tr -d '\n' | tr ' ' % >&2; echo
      echo "java.lang.IllegalStateException: $TOKEN is refused"
      false
`)
		c := newCollector(t, "http/protobuf")
		const trace, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
		s.env = slices.Concat(c.env, []string{"TOKEN=" + secret, "TRACEPARENT=00-" + trace + "-" + caller + "-01"})
		s.start("run", "--engine", engine, "--jobs", "1").ends(1, "passed passed failed allowed skipped failed")
		_ = s.start("cache", "prune", "--older-than", "0s").Wait() // the setup step's image

		roots := c.find(func(s *otlptrace.Span) bool { return s.Name == "faultline run" })
		if len(roots) != 1 || hex.EncodeToString(roots[0].TraceId) != trace || hex.EncodeToString(roots[0].ParentSpanId) != caller {
			t.Fatalf("the command's spans are %v, want one below the caller's", roots)
		}
		var got []string
		spans := map[string]*otlptrace.Span{}
		for _, cell := range c.children(roots[0]) {
			got = append(got, outcome(cell))
			spans[cell.Name] = cell
			for _, step := range c.children(cell) {
				if !strings.HasPrefix(step.Name, "image") {
					got = append(got, "  "+outcome(step))
					spans[cell.Name+" "+step.Name] = step
				}
			}
		}
		want := []string{
			"good passed OK", "  setup 1 passed OK", "  build passed OK", "  test passed OK",
			"later passed OK", "  setup 1 passed OK", "  test passed OK",
			"broken failed ERROR", "  build failed ERROR",
			"foreseen allowed UNSET", "  test failed ERROR",
			"untestable skipped UNSET", "  test skipped UNSET",
			"leaky failed ERROR", "  test failed ERROR",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
		for name, want := range map[string]string{
			"good setup 1": "setting up\n",
			"good build":   "building\n",
			"good test":    "café \uFFFD\n",
			"leaky test":   "***\n***\n***\njava.lang.IllegalStateException: *** is refused\n",
		} {
			if logged, onSpan := c.output(spans[name]), attributeOf(spans[name], "faultline.output"); logged != want || onSpan != want {
				t.Errorf("%s logged %q and has %q, want %q", name, logged, onSpan, want)
			}
		}
		if broken := spans["broken"]; !strings.Contains(broken.Status.Message, "no such type") || !strings.Contains(attributeOf(broken, "faultline.output"), "a.c:1:1") {
			t.Errorf("the broken cell does not say why: %v", broken)
		}
		if attributeOf(spans["good setup 1"], "dagger.io/dag.cached") != "" || attributeOf(spans["later setup 1"], "dagger.io/dag.cached") == "" {
			t.Error("want only the second setup marked as cached")
		}
		for _, form := range []string{secret, base64.StdEncoding.EncodeToString([]byte(secret)), hex.EncodeToString([]byte(secret)), fmt.Sprintf("%%%x%%%x%%%x", secret[0], secret[1], secret[2])} {
			if c.received(form) {
				t.Errorf("the collector got %s", form)
			}
		}
	})
}

// With `dagger run`'s settings, a step shows while it runs.
func TestOutputIsLiveAndSurvivesAnInterrupt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		s := newSite(t, `examples: {a: {image: "debian:12", secrets: [TOKEN], test: 'echo "so far $((6 * 7)) $TOKEN."; SLEEP'}}`)
		c := newCollector(t, "http/protobuf")
		s.env = slices.Concat(c.env, []string{"TOKEN=hunter2hunter2", "OTEL_EXPORTER_OTLP_TRACES_LIVE=1"})
		p := s.start("--engine", engine)
		tests := func() []*otlptrace.Span { return c.find(func(s *otlptrace.Span) bool { return s.Name == "test" }) }
		const printed = "so far 42 ***.\n"
		for deadline := time.Now().Add(2 * time.Minute); len(tests()) == 0 || c.output(tests()[0]) != printed; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				p.kill()
				t.Fatalf("the running test's output did not come; its spans are %v\n%s", tests(), &p.log)
			}
		}
		_ = p.Process.Signal(syscall.SIGINT)
		run := p.ends(130, "skipped")
		if log, _ := os.ReadFile(filepath.Join(s.dir, ".faultline", run.Cells[0].Log)); !bytes.Contains(log, []byte(printed)) {
			t.Errorf("the log %q holds %q", run.Cells[0].Log, log)
		}
		if spans := tests(); len(spans) != 2 || spans[0].EndTimeUnixNano != 0 || outcome(spans[1]) != "test interrupted ERROR" {
			t.Errorf("want the test once as running and once as interrupted, got %v", spans)
		}
	})
}

func TestEachProbeIsASpan(t *testing.T) {
	s := newReleases(t, 8, script("test", failsIf(`[ $MATRIX_LIB -ge 5 ]`)))
	c := newCollector(t, "grpc")
	s.env = c.env
	b := s.bisect()
	s.names(b, "5")
	probes := c.ofKind("probe")
	if len(probes) != b.Probes {
		t.Errorf("%d probes have a span, want %d", len(probes), b.Probes)
	}
	for _, probe := range probes {
		lib := attributeOf(probe, "faultline.axis.lib")
		want := "passed OK"
		printed := ""
		if lib >= "5" {
			want = "failed ERROR"
			printed = "java.lang.IllegalStateException: wrong sum\n"
		}
		steps := c.children(probe)
		if outcome(probe) != "probe app lib="+lib+" "+want || len(steps) != 1 || c.output(steps[0]) != printed {
			t.Errorf("%s, with the steps %v", outcome(probe), steps)
		}
	}
}

func TestACollectorGetsBothEndsOfLongOutput(t *testing.T) {
	t.Parallel()
	// Lines of three-byte characters, which no record may cut in two.
	s := newSite(t, `examples: {a: {test: "echo first; yes €€€€€€€€€€ | head -n 1000000; echo last"}}`)
	c := newCollector(t, "grpc")
	s.env = c.env
	s.start().ends(0, "passed")
	head, tail, _ := strings.Cut(c.output(c.ofKind("step")[0]), " bytes are only in the cell's log\n")
	if len(head) < 4<<20 || len(head) > 5<<20 {
		t.Fatalf("the start has %d bytes", len(head))
	}
	if !strings.HasPrefix(head, "first\n") || strings.Contains(head[:4<<20-3], "\uFFFD") {
		t.Errorf("the start is %.20q, and has %d broken characters", head, strings.Count(head, "\uFFFD"))
	}
	if !strings.HasSuffix(tail, "€\nlast\n") || len(tail) < 256<<10 {
		t.Errorf("the end has %d bytes: %q", len(tail), tail[max(0, len(tail)-20):])
	}
}

func TestABrokenCollectorChangesNoResult(t *testing.T) {
	t.Parallel()
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer busy.Close()
	s := newSite(t, `examples: {a: {test: echo hello}}`)
	for protocol, want := range map[string]string{"http/protobuf": "cannot send all of the trace", "pigeon": `not "pigeon"`} {
		s.env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + busy.URL, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}
		p := s.start()
		p.ends(0, "passed")
		if strings.Count(p.log.String(), want) != 1 {
			t.Errorf("want one warning with %s:\n%s", want, &p.log)
		}
	}
}

// Dagger's CLI sends what the engine records to the same collector, and that has the output of a Dockerfile's RUN.
func TestADockerfilesSecretIsNotTraced(t *testing.T) {
	onEachEngine(t, func(t *testing.T, engine string) {
		if engine == "host" {
			t.Skip("the host has no images")
		}
		if engine == "dagger" {
			needDaggersRegistry(t)
		}
		const secret = "hunter2hunter2hunter2"
		s := newSite(t, `examples: {a: {dockerfile: Dockerfile, secrets: [TOKEN], test: "true"}}`)
		s.put(filepath.Join(s.dir, "Dockerfile"), "FROM debian:12\nRUN --mount=type=secret,id=TOKEN echo \"token=$(base64 /run/secrets/TOKEN)\"; false\n")
		c := newCollector(t, "http/protobuf")
		logs := strings.Replace(c.env[0], "ENDPOINT", "LOGS_ENDPOINT", 1) + "/v1/logs" // the CLI sends logs only to this one
		s.env = slices.Concat(c.env, []string{logs, "TOKEN=" + secret})
		s.start("--engine", engine).ends(1, "failed")
		if !c.received("token=***") || c.received(base64.StdEncoding.EncodeToString([]byte(secret))) {
			t.Error("want the build's output in the trace, with the secret masked")
		}
	})
}

// needDaggersRegistry skips a test if Dagger cannot build a Dockerfile, whose FROM it never takes from this machine.
func needDaggersRegistry(t *testing.T) {
	t.Helper()
	s := newSite(t, `examples: {a: {dockerfile: Dockerfile, test: "true"}}`)
	s.put(filepath.Join(s.dir, "Dockerfile"), "FROM debian:12\n")
	needs(t, "registry", "faultline", "-f", filepath.Join(s.dir, "matrix.yaml"), "--engine", "dagger")
}
