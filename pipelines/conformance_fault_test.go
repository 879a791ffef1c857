package pipelines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/shell"
	"faultline/internal/testenv"
)

// These cases of TestConformance are about whom a fault is blamed on, and what is left after it.

func brokenDockerfiles(b *bench) {
	b.needDockerfiles()
	mistakes := []struct{ lines, inLog string }{
		{"COPY nope /nope", "nope"},
		{"ADD nope.tar /", "nope.tar"},
		{"FROM " + testImage + "\nCOPY --from=0 /nope /", "nope"},
		{"FROB x", "FROB"},
		{"RUN echo said=$((6 * 7)); false\nCOPY Dockerfile0 /", "said=42"},
	}
	matrix := "examples:\n"
	for i, mistake := range mistakes {
		b.write(fmt.Sprint("Dockerfile", i), "FROM "+testImage+"\n"+mistake.lines+"\n")
		matrix += fmt.Sprintf("  a%[1]d: {dockerfile: Dockerfile%[1]d, test: 'true'}\n", i)
	}
	cells := b.run(matrix, "failed failed failed failed failed")
	for i, c := range cells {
		blamed := c.Failure.Stage == record.StageImage && c.Attempts == 1
		explained := strings.Contains(b.log(c), mistakes[i].inLog) && len(c.Failure.Cause) <= 500
		if !blamed || !explained {
			b.Errorf("%q gave %+v:\n%s", mistakes[i].lines, c.Failure, b.log(c))
		}
	}
	// A bisect knows a failure by its signature.
	for i, c := range b.run(matrix, "failed failed failed failed failed") {
		if c.Failure.Signature != cells[i].Failure.Signature {
			b.Errorf("one mistake has two signatures: %q and %q", cells[i].Failure.Cause, c.Failure.Cause)
		}
	}
}

// printed counts the cells' logs that hold a line, while the run goes on.
func (b *bench) printed(line string) (count int) {
	paths, _ := filepath.Glob(b.state.Path("runs", "*", "logs", "*.log"))
	for _, path := range paths {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "\n"+line+"\n") {
			count++
		}
	}
	return count
}

// restartCommand returns a script that restarts the engine. Docker and Podman serve others too, so for those a wrapper
// refuses this test's commands for a while, as it would with no daemon, and the test's containers are killed.
func (b *bench) restartCommand() string {
	name := b.options.Engine
	switch name {
	case "host":
		b.Skip("the host has no engine to restart")
	case "dagger":
		command := os.Getenv("FAULTLINE_TEST_RESTART_DAGGER")
		if command == "" {
			testenv.Need(b.TB, "restart", errors.New("FAULTLINE_TEST_RESTART_DAGGER has no command that restarts the engine"))
		}
		return command
	}
	program, _ := exec.LookPath(name)
	dir := b.TempDir()
	variables := fmt.Sprintf("real=%s down=%s\n", shell.Quote(program), shell.Quote(filepath.Join(dir, "down")))
	wrapper := "#!/bin/sh\n" + variables + `[ -e "$down" ] || exec "$real" "$@"; echo "Cannot connect to the Docker daemon" >&2; exit 1`
	if err := os.WriteFile(filepath.Join(dir, name), []byte(wrapper), 0o777); err != nil {
		b.Fatal(err)
	}
	b.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return variables + `touch "$down"
"$real" kill $("$real" ps --quiet --filter "label=faultline.session=$(ls ` + shell.Quote(b.state.Path("tmp")) + `)")
sleep 3; rm "$down"`
}

// restart takes the engine away while two of four cells are in their test.
func restart(b *bench) {
	command := b.restartCommand()
	b.options.Jobs = 2
	// The engine may lose its cache volumes, so the steps learn from a secret that it is back.
	b.Setenv("TEST_PHASE", "before-the-restart")
	p, jobs := b.jobs(`
axes: {n: [1, 2, 3, 4]}
examples:
  a:
    image: IMAGE
    secrets: [TEST_PHASE]
    setup: [echo NONCE >set-up]
    build: cp set-up built
    test: grep NONCE built; case $TEST_PHASE in before*) echo waiting; sleep 600;; esac
`)
	done := make(chan *record.Run)
	go func() { done <- b.runIn(b.Context(), p, jobs) }()
	eventually(b.TB, "two tests run", func() bool { return b.printed("waiting") == 2 })
	b.Setenv("TEST_PHASE", "after-the-restart")
	if out, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
		b.Errorf("%s: %v\n%s", command, err, out)
	}
	var attempts []int
	for _, c := range b.expect(<-done, "passed passed passed passed") {
		attempts = append(attempts, c.Attempts)
	}
	if !slices.Equal(attempts, []int{2, 2, 1, 1}) {
		b.Errorf("the attempts are %v, want a second one only for the cells that were running", attempts)
	}
}

// liveLog reads each stage's output while it runs, with a secret and without, and again after an interrupt.
func liveLog(b *bench) {
	b.Setenv("TEST_TOKEN", "s3cret/"+b.nonce)
	p, jobs := b.jobs(`
x-: &script echo first; echo second >/dev/stderr; echo "so far NONCE"; sleep 600
examples:
  setup: {image: IMAGE, setup: [*script], test: "true"}
  build: {image: IMAGE, build: *script}
  test: {image: IMAGE, secrets: [TEST_TOKEN], test: *script}
`)
	ctx, interrupt := context.WithCancel(b.Context())
	defer interrupt()
	done := make(chan *record.Run)
	go func() { done <- b.runIn(ctx, p, jobs) }()
	lines := "first\nsecond\nso far " + b.nonce
	eventually(b.TB, "the logs have the output", func() bool { return b.printed(lines) == 3 })
	interrupt()
	for _, c := range b.expect(<-done, "skipped skipped skipped") {
		if !strings.Contains(b.log(c), lines) {
			b.Errorf("after the interrupt, the log of %s is %q", c.Example, b.log(c))
		}
	}
}

// bareImage has no program with which a step could open a socket.
func bareImage(b *bench) {
	b.needDockerfiles()
	b.Setenv("TEST_TOKEN", "s3cret/"+b.nonce)
	b.write("Dockerfile", "FROM "+testImage+"\nRUN rm -f /bin/bash /usr/bin/bash /bin/nc /usr/bin/nc\n")
	c := b.run(`examples: {a: {dockerfile: Dockerfile, shell: sh, secrets: [TEST_TOKEN], test: 'echo "token=$TEST_TOKEN"; exit 3'}}`, "failed")[0]
	if !slices.Equal(b.said(c, "token"), []string{"***"}) || c.Failure.ExitCode != 3 {
		b.Errorf("%+v:\n%s", c.Failure, b.log(c))
	}
}
