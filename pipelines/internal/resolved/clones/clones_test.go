package clones_test

import (
	"path/filepath"
	"strings"
	"testing"

	"faultline/internal/record"
	"faultline/pipelines"
)

// Each script leaves a checkout of lib in the folder x. It is seen, and then held at m1 by what was recorded.
func TestWaysToCheckOut(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"default branch", `git clone "$lib" && mv lib x`, "lib@HEAD=m4"},
		{"shallow branch", `git -c advice.detachedHead=false clone -qb dev --depth 1 --single-branch "file://$lib" x`, "lib@dev=d2"},
		{"shallow tag", `git clone --depth=1 --branch=v1 -- "file://$lib/" x`, "lib@v1=m2"},
		{"no checkout, then a hash", `git clone -n "$lib" x; git -C x checkout $m3 --`, "lib=m3"},
		{"no checkout, then sparse", `git clone -n --filter=blob:none "file://$lib" x; cd x; git sparse-checkout set at; git checkout`, "lib@HEAD=m4"},
		{"the tip by its hash", `git clone "$lib" x; git -C x checkout $m4`, "lib=m4"},
		{"the default branch by its name", `git clone -o up "$lib" x; git -C x checkout main`, "lib@main=m4"},
		{"switch", `git clone "$lib" x; cd x; git switch dev; git status -sb | grep -x '## dev...origin/dev'`, "lib@dev=d2"},
		{"new branch at a tag", `git clone "$lib" x; cd x; git checkout -b mine v1; git checkout dev; git checkout -`, "lib@v1=m2"},
		{"reset", `git clone "$lib" x; git --git-dir=x/.git --work-tree=x reset --hard origin/dev`, "lib@dev=d2"},
		{"FETCH_HEAD", `git init x; cd x; git fetch --depth 1 "file://$lib" dev; git checkout FETCH_HEAD`, "lib@dev=d2"},
		{"fetched hash", `git init x; cd x; git remote add origin "file://$lib"; git fetch --depth 1 origin $m3; git checkout $m3`, "lib=m3"},
		{"fetched into a branch", `git clone "$lib" x; cd x; git fetch origin refs/heads/dev:pr; git checkout pr`, "lib@dev=d2"},
		{"pull into nothing", `git init x; git -C x pull "$lib" dev`, "lib@dev=d2"},
		{"fetch and merge", `git clone --depth 1 "file://$lib" x; cd x; git fetch; git merge --ff-only origin/main; git rebase`, "lib@HEAD=m4"},
		{"own commits", `git clone "$lib" x; cd x; echo 1 >patched; git commit -am 1; git commit --amend -m 2; git checkout -b mine
			git commit --allow-empty -m 3; git reset --hard HEAD~1; git checkout $d1 -- patched; git commit -m 4; git pull --rebase origin main`, "lib@HEAD=m4"},
		{"deleted", `d=$(mktemp -d); git clone "$lib" "$d"; mkdir x; cp "$d/at" x; rm -rf "$d"`, "lib@HEAD=m4"},
		{"copies and bare clones", `git clone "$lib" y; git clone y x; git clone -n -b dev "$lib" z; git clone --bare "$lib" b`, "lib@HEAD=m4"},
		{"work tree", `git clone --bare "$lib" b; git -C b worktree add ../x dev`, "lib@dev=d2"},
		{"remote add", `git init x; cd x; git remote add -f up "$lib"; git checkout dev`, "lib@dev=d2"},
		{"FETCH_HEAD by its path", `git=$(command -p -v git); $git init x; cd x; $git fetch "$lib" v1; $git checkout FETCH_HEAD`, "lib@v1=m2"},
		{"by its path", `git=$(command -p -v git); $git clone "$lib" x; $git -C x checkout dev`, "lib@dev=d2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			w.lib()
			p := w.project(nil, "test", "(\n"+c.script+"\n)\necho got $(cat x/at)")
			checkout, label, _ := strings.Cut(c.want, "=")
			w.expect(p.Run(), c.want, label)
			w.expect(p.Run(w.hold(checkout+"=m1")), checkout+"=m1", "m1")
		})
	}
}

func TestWhichHoldDecides(t *testing.T) {
	w := newWorld(t)
	lib := w.lib()
	p := w.project(nil, "test", `
		git clone -q "$lib" a
		git clone -q "$lib" b; git -C b checkout -q main
		git clone -q "$lib" c; git -C c checkout -q $m2
		git clone -q "$lib" d; git -C d checkout -q $d1
		echo got $(cat ?/at)`)
	green := p.Run()
	w.expect(green, "lib=d1 lib=m2 lib@HEAD=m4 lib@main=m4", "m4 m4 m2 d1")
	if from := green.Packages("git:lib")[0].Repository(); from != lib.Dir {
		t.Errorf("it is from %s, want %s", from, lib.Dir)
	}

	w.commit(lib, "m5")
	w.expect(p.RunPinned(pipelines.Pins{Env: green.Env, LastGreen: true}), w.recorded(green), "m4 m4 m2 d1")

	fork := w.hold("lib@main=m1")
	fork.From = "https://example.com/fork/lib"
	w.expect(p.Run(fork, w.hold("lib@HEAD=v1")), "lib=d1 lib@HEAD=m2 lib@main=m5", "m2 m5 m2 d1")

	stays := w.hold("lib=m2")
	stays.Replaces = []string{stays.Version}
	short := w.hold("lib=" + w.hashes["d2"][:8])
	w.expect(p.Run(short, stays, w.hold("lib@main=m3")), "lib=m2 lib@HEAD=d2 lib@main=m3", "d2 m3 m2 d2")
}

func TestPullInACachedClone(t *testing.T) {
	w := newWorld(t)
	lib := w.lib()
	p := w.project(nil, "setup", `git clone -q --depth 1 "file://$lib" x; echo mine >x/patched`, "test", `git -C x pull; echo got $(cat x/at x/patched)`)
	w.expect(p.Run(), "lib@HEAD=m4", "m4 mine")
	w.commit(lib, "m5")
	green := p.Run()
	w.expect(green, "lib@HEAD=m5", "m5 mine")
	w.commit(lib, "m6")
	w.expect(p.RunPinned(pipelines.Pins{Env: green.Env, LastGreen: true}), "lib@HEAD=m5", "m5 mine")
	back := w.hold("lib@HEAD=m2")
	back.Step = "test"
	w.expect(p.Run(back), "lib@HEAD=m2", "m2 mine")
}

func TestTwoStepsCloneOneBranch(t *testing.T) {
	w := newWorld(t)
	lib := w.lib()
	p := w.project(nil, "setup", `git clone -q "$lib" x`, "test", `git clone -q "$lib" y; echo got $(cat ?/at)`)
	p.Run()
	w.commit(lib, "m5")
	green := p.Run()
	w.commit(lib, "m6")
	w.expect(p.RunPinned(pipelines.Pins{Env: green.Env, LastGreen: true}), "lib@HEAD=m4 lib@HEAD=m5", "m4 m5")
}

func TestASharedCloneKeepsNoHold(t *testing.T) {
	w := newWorld(t)
	w.lib()
	w.environ = append(w.environ, "shared="+t.TempDir()+"/lib")
	p := w.project(nil, "test", `git -C "$shared" status -s || git clone -q "$lib" "$shared"; echo got $(cat "$shared/at")`)
	w.expect(p.Run(w.hold("lib=m1")), "lib@HEAD=m1", "m1")
	w.expect(p.Run(), "lib@HEAD=m4", "m4")
	w.expect(p.Run(w.hold("lib=m2")), "lib@HEAD=m2", "m2")
}

func TestAnotherBranchIsMerged(t *testing.T) {
	w := newWorld(t)
	w.lib()
	p := w.project(nil, "test", `git clone -q "$lib" x; cd x; git pull --no-rebase --no-edit -X theirs origin dev; echo got $(cat at)`)
	w.expect(p.Run(), "lib@HEAD=m4 lib@dev=d2", "d2")
	w.expect(p.Run(w.hold("lib@dev=d1"), w.hold("lib@HEAD=m3")), "lib@HEAD=m3 lib@dev=d1", "d1")
}

func TestAnUnseenCommandLeavesNoWrongNote(t *testing.T) {
	w := newWorld(t)
	w.lib()
	p := w.project(nil, "test", `git clone -q "$lib" x; cd x; git -c alias.go='reset --hard' go $m2`)
	w.expect(p.Run(), "lib=m2", "")
	if r := p.Run(w.hold("lib=m3")); r.Status != record.Error || !strings.Contains(r.Reason, "could not be held") {
		t.Errorf("the cell is %s: %s", r.Status, r.Reason)
	}
}

func TestSubmodules(t *testing.T) {
	w := newWorld(t)
	leaf := w.repository("leaf")
	w.commit(leaf, "l1")
	w.commit(leaf, "l2")
	sub := w.repository("sub")
	top := w.repository("top")
	relative, _ := filepath.Rel(top.Dir, sub.Dir) // both are absolute
	for _, n := range []string{"1", "2"} {
		sub.Pin("leaf", leaf.Dir, w.hashes["l"+n])
		w.commit(sub, "s"+n)
		top.Pin("third party/sub", relative, w.hashes["s"+n])
		w.commit(top, "t"+n)
	}
	w.commit(sub, "s3")
	const show = `; echo got $(cat x/at x/*/sub/at x/*/sub/leaf/at)`

	p := w.project(nil, "test", `git clone --recurse-submodules "$top" x`+show)
	r := p.Run()
	w.expect(r, "leaf=l2<sub sub=s2<top top@HEAD=t2", "t2 s2 l2")
	if from := r.Packages("git:sub")[0].Repository(); from != sub.Dir {
		t.Errorf("sub is from %s, want %s", from, sub.Dir)
	}
	w.expect(p.Run(w.hold("top=t1")), "leaf=l1<sub sub=s1<top top@HEAD=t1", "t1 s1 l1")
	w.expect(p.Run(w.hold("sub=s1")), "leaf=l1<sub sub=s1<top top@HEAD=t2", "t2 s1 l1")

	p = w.project(nil, "test", `git clone "$top" x; git -C x submodule update --init --recursive; git -C x submodule update --remote`+show)
	w.expect(p.Run(w.hold("leaf=l1")), "leaf=l1<sub sub@HEAD=s3<top top@HEAD=t2", "t2 s3 l1")
	w.expect(p.Run(w.hold("sub@HEAD=s2")), "leaf=l2<sub sub@HEAD=s2<top top@HEAD=t2", "t2 s2 l2")
}
