package dagger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"faultline/internal/testenv"
)

// runWithLog runs a script after log.sh, as on an image that has only these programs besides the usual ones.
// It returns what the log server got, and what went to the file.
func runWithLog(t *testing.T, programs map[string]string, script string) (sent, inFile string, err error) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"cat", "mkfifo", "rm", "sleep", "seq"} {
		programs[name] = name
	}
	for name, program := range programs {
		path, err := exec.LookPath(program)
		testenv.Need(t, program, err)
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	server, err := newLogServer()
	if err != nil {
		t.Fatal(err)
	}
	defer server.listener.Close()
	var log, file bytes.Buffer
	stream := server.expect(&log)
	variables := fmt.Sprintf("fl_io=. fl_token=%s fl_host=127.0.0.1 fl_port=%d\n", stream.token, server.port())
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "sh"), "-c", variables+logScript+script)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_ = cmd.Run()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // as the container's end would
	err = errors.Join(stream.close(), copyLogFile(dir, &file))
	return log.String(), file.String(), err
}

func TestOutputReachesTheLog(t *testing.T) {
	// A daemon keeps the output open, and a time-out signals the whole group.
	const script = `trap : TERM; echo start; kill -TERM 0; sleep 600 & seq 100000 >&2; printf 'no newline \036'`
	var want strings.Builder
	want.WriteString("start\n")
	for i := range 100000 {
		fmt.Fprintln(&want, i+1)
	}
	want.WriteString("no newline " + endMark)
	for image, programs := range map[string]map[string]string{
		"dash and bash": {"sh": "sh", "bash": "bash"},
		"bash":          {"sh": "bash", "bash": "bash"},
		"busybox":       {"sh": "busybox", "nc": "busybox", "setsid": "busybox"},
		"neither":       {"sh": "sh"},
	} {
		t.Run(image, func(t *testing.T) {
			got, other, err := runWithLog(t, programs, script)
			if image == "neither" {
				got, other = other, got
			}
			if err != nil || got != want.String() || other != "" {
				t.Errorf("got %d bytes, want %d; %d went the other way; %v", len(got), want.Len(), len(other), err)
			}
		})
	}
}

func TestOutputThatBreaksOffIsAnError(t *testing.T) {
	_, _, err := runWithLog(t, map[string]string{"sh": "sh", "bash": "bash"}, "echo start; kill -KILL $$")
	if !errors.Is(err, errLogCut) {
		t.Errorf("got %v", err)
	}
}

func TestTheEndMarkMayComeInPieces(t *testing.T) {
	const mark = endMark + "token"
	const output = "a" + endMark + "toke" + endMark + endMark + "b" + endMark + "t"
	for _, read := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		var got strings.Builder
		err := copyUntil(&got, read(strings.NewReader(output+mark+"a daemon's")), []byte(mark))
		if err != nil || got.String() != output {
			t.Errorf("got %q, %v", &got, err)
		}
	}
}
