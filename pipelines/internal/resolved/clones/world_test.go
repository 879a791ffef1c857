package clones_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines/internal/gittest"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// world has the repositories that a test's steps fetch. Each commit has a label, which is also the text of its file "at".
type world struct {
	t       *testing.T
	hashes  map[string]string // by label
	environ []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	environ := []string{"GIT_CONFIG_COUNT=3", "GIT_CONFIG_KEY_0=protocol.file.allow", "GIT_CONFIG_VALUE_0=always",
		"GIT_CONFIG_KEY_1=user.name", "GIT_CONFIG_VALUE_1=test", "GIT_CONFIG_KEY_2=user.email", "GIT_CONFIG_VALUE_2=test@example.com"}
	return &world{t: t, hashes: map[string]string{}, environ: environ}
}

// repository makes one whose folder has the name, and which steps find in a variable of that name.
func (w *world) repository(name string) *gittest.Repo {
	top := gittest.New(w.t)
	top.Git("init", "--quiet", "--initial-branch=main", "my repos/"+name)
	r := top.In("my repos/" + name)
	r.Git("config", "uploadpack.allowFilter", "true")
	w.environ = append(w.environ, name+"="+r.Dir)
	return r
}

// commit adds a commit, whose hash steps find in a variable that has the label as its name.
func (w *world) commit(r *gittest.Repo, label string, files ...string) {
	w.hashes[label] = r.Commit(label, append(files, "at", label+"\n")...)
	w.environ = append(w.environ, label+"="+w.hashes[label])
}

// lib makes the repository with main at m1 to m4, the tag v1 at m2, and dev at d1 and d2 above m1.
func (w *world) lib() *gittest.Repo {
	r := w.repository("lib")
	w.commit(r, "m1", "patched", "plain\n")
	r.Git("checkout", "--quiet", "-b", "dev")
	w.commit(r, "d1")
	w.commit(r, "d2")
	r.Git("checkout", "--quiet", "main")
	w.commit(r, "m2")
	r.Git("tag", "--annotate", "--message=v1", "v1")
	w.commit(r, "m3")
	w.commit(r, "m4")
	return r
}

// project makes one whose example has these keys, given as pairs of key and script.
func (w *world) project(files map[string]string, keys ...string) *resolvedtest.Project {
	matrix := "version: 1\nexamples:\n  job:\n"
	for pair := range slices.Chunk(keys, 2) {
		if pair[0] == "setup" {
			matrix += fmt.Sprintf("    setup: [%q]\n", pair[1])
		} else {
			matrix += fmt.Sprintf("    %s: %q\n", pair[0], pair[1])
		}
	}
	p := resolvedtest.New(w.t, map[string]string{"matrix.yaml": matrix})
	resolvedtest.Write(w.t, p.Dir, files)
	p.Environ = w.environ
	return p
}

// hold returns a forced hold of what is written as NAME=LABEL, or NAME@ASKED=LABEL.
func (w *world) hold(text string) record.Hold {
	name, version, _ := strings.Cut(text, "=")
	name, asked, _ := strings.Cut(name, "@")
	if hash, isLabel := w.hashes[version]; isLabel {
		version = hash
	}
	return record.Hold{Name: "git:" + name, Asked: asked, Version: version, Mode: record.Override}
}

// recorded returns a cell's repositories, sorted and written as for hold. A submodule has its parent after a "<".
func (w *world) recorded(r resolvedtest.Result) string {
	var all []string
	for _, p := range r.Env.Resolved {
		if !record.IsRepository(p.Name) {
			continue
		}
		text := strings.TrimSuffix(p.Name+"@"+p.Asked, "@") + "=" + p.Version + strings.TrimSuffix("<"+p.Via, "<")
		for label, hash := range w.hashes {
			text = strings.ReplaceAll(text, hash, label)
		}
		all = append(all, strings.ReplaceAll(text, "git:", ""))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// expect checks that a cell passed with no warning, what it recorded, and what its scripts printed after "got ".
func (w *world) expect(r resolvedtest.Result, recorded, got string) {
	w.t.Helper()
	var printed []string
	for line := range strings.Lines(r.Text) {
		if rest, isGot := strings.CutPrefix(line, "got "); isGot {
			printed = append(printed, strings.Fields(rest)...)
		}
	}
	if r.Status != record.Passed || len(r.Warnings) > 0 {
		w.t.Fatalf("the cell is %s: %s %q\n%s", r.Status, r.Reason, r.Warnings, r.Text)
	}
	if w.recorded(r) != recorded || strings.Join(printed, " ") != got {
		w.t.Errorf("recorded %q and got %q\n    want %q and %q\n%s", w.recorded(r), strings.Join(printed, " "), recorded, got, r.Text)
	}
}
