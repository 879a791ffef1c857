package resolved

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// keeper runs the scripts with a limit of 1 MiB, and with only the programs that the barest image has.
type keeper struct {
	*testing.T
	dir string
}

func newKeeper(t *testing.T) keeper {
	k := keeper{t, filepath.Join(t.TempDir(), "a folder")}
	k.check(os.MkdirAll(k.dir+"/bin", 0o777))
	for _, name := range strings.Fields("cat chmod cp cut date du mkdir mktemp mv rm rmdir sort stat touch wc") {
		program, err := exec.LookPath(name)
		k.check(err)
		k.check(os.Symlink(program, k.dir+"/bin/"+name))
	}
	return k
}

func (k keeper) check(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func (k keeper) run(cell, script string, args ...string) error {
	cmd := exec.Command("sh", append([]string{"scripts/" + script}, args...)...)
	cmd.Env = []string{
		"PATH=" + k.dir + "/bin", "TZ=XXX-9", "FAULTLINE_KEEP_MB=1",
		"FAULTLINE_KEPT=" + k.dir + "/kept", "FAULTLINE_SEEN=" + filepath.Join(k.dir, cell),
	}
	out, err := cmd.CombinedOutput()
	if len(out) > 0 {
		k.Errorf("%s said %s", script, out)
	}
	return err
}

// keep keeps a build of some KiB for a cell. Its bytes are random, since a file system may compress.
func (k keeper) keep(cell, path string, size int) error {
	data := make([]byte, size<<10)
	_, _ = rand.Read(data)
	k.check(os.WriteFile(k.dir+"/build", data, 0o600))
	return k.run(cell, "keep.sh", k.dir+"/build", path)
}

// end ends a cell, after which these must be all the files and empty folders that are kept.
func (k keeper) end(cell string, status int, want string) {
	k.Helper()
	k.check(k.run(cell, "tidy-kept.sh", fmt.Sprint(status), filepath.Join(k.dir, cell, "kept")))
	var got []string
	kept := os.DirFS(k.dir + "/kept")
	k.check(fs.WalkDir(kept, ".", func(name string, _ fs.DirEntry, err error) error {
		if inside, _ := fs.ReadDir(kept, name); len(inside) == 0 {
			got = append(got, name)
		}
		return err
	}))
	if strings.Join(got, ", ") != want {
		k.Errorf("after %s, %q are kept; want %s", cell, got, want)
	}
}

func (k keeper) passedAgo(path string, age time.Duration) {
	k.check(os.Chtimes(filepath.Join(k.dir, "kept", path), time.Time{}, time.Now().Add(-age)))
}

func TestWhatCellsLastPassedWithGoesLast(t *testing.T) {
	k := newKeeper(t)
	k.check(k.keep("monday", "m/1/a *.jar", 400))
	k.end("monday", 0, "m/1/a *.jar")
	k.passedAgo("m/1/a *.jar", 48*time.Hour)
	k.check(k.keep("tuesday", "m/2/b", 400))
	k.end("tuesday", 0, "m/1/a *.jar, m/2/b")
	k.passedAgo("m/2/b", 24*time.Hour)

	// A failure drops its own new build, and makes no older one less worth keeping.
	k.check(k.keep("red", "m/3/c", 400))
	k.check(k.keep("red", "m/2/b", 400))
	k.end("red", 1, "m/1/a *.jar, m/2/b")

	// A cell that still runs keeps its build, however full the folder is.
	k.check(k.keep("slow", "m/4/d", 400))
	k.check(k.keep("quick", "m/1/a *.jar", 400))
	k.end("quick", 0, "m/1/a *.jar, m/2/b, m/4/d")
	if k.keep("slow", "m/5/huge", 1025) == nil || k.keep("slow", "../outside", 1) == nil {
		t.Error("a build that is too large, or outside the folder, was kept")
	}
	k.end("slow", 0, "m/1/a *.jar, m/4/d")
}
