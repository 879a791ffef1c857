package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"dagger.io/dagger"
	"golang.org/x/sync/errgroup"
)

// product writes a matrix whose axes have these sizes, and whose one example has these keys.
func product(b *testing.B, example string, sizes ...int) string {
	text := "version: 1\nexamples: {a: {" + example + "}}\naxes:\n"
	for axis, size := range sizes {
		values := make([]string, size)
		for i := range values {
			values[i] = fmt.Sprintf("1.%d", i)
		}
		text += fmt.Sprintf("  axis%d: [%s]\n", axis, strings.Join(values, ", "))
	}
	path := filepath.Join(b.TempDir(), "matrix.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

func timed(b *testing.B, program string, args ...string) (time.Duration, *os.ProcessState) {
	cmd, start := exec.Command(program, args...), time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s %v: %v", program, args, err)
	}
	return time.Since(start), cmd.ProcessState
}

func BenchmarkPlan(b *testing.B) {
	for name, sizes := range map[string][]int{"100,000": {10, 10, 10, 10, 10}, "1,000,000": {10, 10, 10, 10, 100}} {
		for _, form := range []string{"--json=false", "--json"} {
			b.Run(name+form, func(b *testing.B) {
				file := product(b, "test: t", sizes...)
				for b.Loop() {
					_, process := timed(b, "faultline", "plan", "-f", file, form)
					b.ReportMetric(float64(process.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MB") // Linux counts in KiB
				}
			})
		}
	}
}

// BenchmarkEmptyCell compares a cell whose only step is `true` with the least that could run it, two at a time.
func BenchmarkEmptyCell(b *testing.B) {
	xargs := func(command string) func(*testing.B, int) time.Duration {
		return func(b *testing.B, n int) time.Duration {
			took, _ := timed(b, "sh", "-c", fmt.Sprintf("seq %d | xargs -P2 -n1 %s", n, command))
			return took
		}
	}
	for _, c := range []struct {
		engine string
		cells  int
		bare   func(*testing.B, int) time.Duration
	}{
		{"host", 1000, xargs("sh -c true")},
		{"podman", 60, xargs("podman run --rm debian:12 true")},
		{"dagger", 100, bareDagger},
	} {
		b.Run(c.engine, func(b *testing.B) {
			file := product(b, `image: "debian:12", test: "true"`, c.cells)
			if exec.Command("faultline", "-f", file, "--engine", c.engine, "--only", "axis0=1.0").Run() != nil {
				b.Skipf("%s cannot run debian:12 here", c.engine)
			}
			var ours, bare time.Duration
			for b.Loop() {
				took, _ := timed(b, "faultline", "-f", file, "--engine", c.engine, "--jobs", "2")
				ours, bare = ours+took, bare+c.bare(b, c.cells)
			}
			b.ReportMetric(ours.Seconds()*1000/float64(b.N*c.cells), "ms/cell")
			b.ReportMetric(bare.Seconds()*1000/float64(b.N*c.cells), "bare-ms/cell")
		})
	}
}

func bareDagger(b *testing.B, n int) time.Duration {
	archive := filepath.Join(b.TempDir(), "image.tar")
	timed(b, "podman", "save", "--format", "oci-archive", "--output", archive, "debian:12")
	start := time.Now()
	client, err := dagger.Connect(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	base, err := client.Container().Import(client.Host().File(archive)).Sync(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	var group errgroup.Group
	group.SetLimit(2)
	for i := range n {
		group.Go(func() error {
			_, err := base.WithEnvVariable("NONCE", fmt.Sprint(start, i)).WithExec([]string{"true"}).Sync(b.Context())
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

// BenchmarkManyFailures judges a cell whose 50,000 tests all fail, each with a stack trace of 30 frames.
func BenchmarkManyFailures(b *testing.B) {
	for name, message := range map[string]string{
		"one cause":      "java.lang.NoSuchMethodError: 'void org.wren.Plan.&lt;init&gt;(int)'%.0s",
		"a cause each":   "java.lang.AssertionError: expected:&lt;%s&gt; but was:&lt;0&gt;",
		"a message each": "java.lang.IllegalStateException: the table t%s is missing",
	} {
		b.Run(name, func(b *testing.B) {
			frames := strings.Repeat("\n\tat org.junit.runners.ParentRunner.runChildren(ParentRunner.java:329)", 29)
			report := filepath.Join(b.TempDir(), "report.xml")
			out, err := os.Create(report)
			if err != nil {
				b.Fatal(err)
			}
			fmt.Fprintln(out, "<testsuite>")
			for i := range 50_000 {
				fmt.Fprintf(out, "<testcase classname='org.wren.Suite%[1]d' name='reads%[2]d'><failure>%[3]s\n\tat org.wren.Suite%[1]d.reads%[2]d(Suite.java:9)%[4]s</failure></testcase>\n",
					i/100, i, fmt.Sprintf(message, fmt.Sprint(i)), frames)
			}
			fmt.Fprintln(out, "</testsuite>")
			if err := out.Close(); err != nil {
				b.Fatal(err)
			}
			file := product(b, fmt.Sprintf("test: ln %s r.xml, reports: [r.xml], allow-failure: [{}]", report), 1)
			for b.Loop() {
				_, process := timed(b, "faultline", "-f", file, "--state", b.TempDir())
				b.ReportMetric(float64(process.SysUsage().(*syscall.Rusage).Maxrss)/1024, "MB")
			}
		})
	}
}

// BenchmarkLargeOutput runs a test that prints 200 MB of a build's log, with a secret in every thousandth line.
func BenchmarkLargeOutput(b *testing.B) {
	const script = `line="[INFO] Compiling 12 source files to /work/target/classes (file %g of the module)"; ` +
		`yes "$(seq -f "$line" 999; echo "token: ${TOKEN-none}")" | head -c 200000000`
	b.Setenv("TOKEN", "ghp_Zk3vQ8rT1xLw5nB7cY2mH9sD4fJ6gA0eU1oP")
	for _, engine := range []string{"podman", "dagger"} {
		for _, secrets := range []string{"[]", "[TOKEN]"} {
			b.Run(engine+"/secrets="+secrets, func(b *testing.B) {
				file := product(b, fmt.Sprintf(`image: "debian:12", secrets: %s, test: %q`, secrets, script), 1)
				if exec.Command("faultline", "-f", file, "--engine", engine).Run() != nil { // it also gets the image
					b.Skipf("%s cannot run debian:12 here", engine)
				}
				var peak int64
				for b.Loop() {
					_, process := timed(b, "faultline", "-f", file, "--engine", engine)
					peak = max(peak, process.SysUsage().(*syscall.Rusage).Maxrss) // of it or of a child, such as Dagger's CLI
				}
				b.ReportMetric(float64(peak)/1024, "MB")
			})
		}
	}
}
