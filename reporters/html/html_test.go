package html

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"faultline/internal/record"
	"faultline/reporters/internal/sample"
	"faultline/reporters/internal/view"
)

func render(t *testing.T, run *record.Run) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := Write(&page, run); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no chromium on PATH")
	return ""
}

// browse has Chromium open testdata/drive.html, which uses each page as a reader would and posts what it saw.
func browse(t *testing.T, dark bool, pages map[string][]byte) map[string]any {
	t.Helper()
	browser, seen := chromium(t), make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page, ok := pages[r.URL.Path]; {
		case ok:
			_, _ = w.Write(page)
		case r.URL.Path == "/":
			http.ServeFile(w, r, "testdata/drive.html")
		case r.URL.Path == "/seen":
			body, _ := io.ReadAll(r.Body)
			seen <- body
		default:
			t.Errorf("a page fetched %s", r.URL)
		}
	}))
	defer server.Close()

	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile) // not t.TempDir: a dying browser may still write there
	scheme := map[bool]int{true: 0, false: 1}[dark]
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-port=0", // keeps a headless browser open
		"--user-data-dir="+profile, fmt.Sprint("--blink-settings=preferredColorScheme=", scheme), server.URL)
	var stderr bytes.Buffer
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &stderr, &syscall.SysProcAttr{Setpgid: true}, 5*time.Second
	cmd.Env = append(os.Environ(), "TMPDIR="+profile, "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	ended := make(chan error, 1)
	go func() { ended <- cmd.Run() }()

	var got map[string]any
	select {
	case body := <-seen:
		cancel()
		<-ended
		if err := json.Unmarshal(body, &got); err != nil {
			t.Fatalf("%v: %s", err, body)
		}
	case err := <-ended:
		t.Fatalf("chromium ended with no answer: %v\n%s", err, &stderr)
	}
	return got
}

func TestInChromium(t *testing.T) {
	pages := map[string][]byte{
		"/night":  render(t, sample.Night()),
		"/large":  render(t, sample.Large(2000)),
		"/unruly": render(t, sample.Everywhere(sample.Unruly)),
		"/bare":   render(t, &record.Run{Cells: []record.Cell{sample.Cell("solo", record.Passed)}}),
		"/empty":  render(t, &record.Run{}),
	}
	for _, dark := range []bool{false, true} {
		t.Run(fmt.Sprint("dark=", dark), func(t *testing.T) {
			want := map[string]any{
				"dark":                 dark,
				"faint text":           "",
				"columns":              "jdk|cccl 2.5.0|cccl 2.8.5 (latest)",
				"first row":            "11|✓ passed|✗ failed✓!✓",
				"columns after choice": "cccl|jdk 11|jdk 17|jdk 21",
				"distinct marks":       7.0,
				"causes":               "✗ jvm-crash in udf|~ test-failure in sql|△ test-failure in sql",
				"marked in the log":    "#  SIGSEGV (0xb) at pc=0x0",
				"line of versions":     "✓2.5.0|?2.6.0|✓2.6.1|✗✗2.7.0first bad|3 more|✗2.8.5",
				"detail":               "udf os=debian12 jdk=11 cccl=2.8.5 (latest)|✓!✓✗|" + view.Repro(sample.Night(), &sample.Night().Cells[1]) + "|#cause-0",
				"large: cells":         2000.0,
				"large: axes":          "cccl cuda",
				"large: failing only":  float64(sample.Large(2000).Count()[record.Failed]),
				"large: one row each":  400.0,
				"wider than a phone":   "",
				"unruly: elements":     "script script",
				"unruly: shown":        true,
				"unruly: title":        true,
				"bare":                 "✓ passed",
				"empty":                "– Nothing to run",
			}
			if diff := cmp.Diff(want, browse(t, dark, pages)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestFailuresNeedNoScript(t *testing.T) {
	static, _, _ := strings.Cut(string(render(t, sample.Night())), "<script")
	for _, want := range []string{"SIGSEGV (0xb)", "CCCL 2.7.0 is the first bad release", "faultline repro udf-debian12-11-2.8.5", "shard 2 left no result"} {
		if !strings.Contains(static, want) {
			t.Errorf("the page's HTML lacks %q", want)
		}
	}
}
