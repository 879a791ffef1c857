// Package testenv lets a test skip what this machine lacks, unless FAULTLINE_TEST_REQUIRE says that it has it.
package testenv

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Required reports whether FAULTLINE_TEST_REQUIRE names something.
func Required(what string) bool {
	return slices.Contains(strings.Split(os.Getenv("FAULTLINE_TEST_REQUIRE"), ","), what)
}

// Need skips the test if missing is not nil, or fails it if what is missing is required.
func Need(t testing.TB, what string, missing error) {
	t.Helper()
	if missing == nil {
		return
	}
	if Required(what) {
		t.Fatalf("%s is required: %v", what, missing)
	}
	t.Skipf("skipping %s: %v", what, missing)
}

// NeedProgram is Need for a program on PATH.
func NeedProgram(t testing.TB, what, program string) {
	t.Helper()
	_, err := exec.LookPath(program)
	Need(t, what, err)
}

// Slow skips a test that takes minutes, unless FAULTLINE_TEST_REQUIRE names `slow`.
func Slow(t testing.TB) {
	t.Helper()
	if !Required("slow") {
		t.Skip("skipping a slow test: `.ci/run --all` or FAULTLINE_TEST_REQUIRE=slow runs it")
	}
}
