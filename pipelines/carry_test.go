package pipelines

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"faultline/internal/credentials"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/engine"
)

// runAndPack runs a matrix whose cells must pass, and returns the archives that it leaves.
func (b *bench) runAndPack(text string, limit int64) (cells []record.Cell, archives []string) {
	b.Helper()
	p, jobs := b.jobs(text)
	run := &record.Run{Format: record.Format}
	r, err := p.Open(b.Context(), Cells(jobs), b.options)
	if err == nil {
		err = cmp.Or(r.Run(b.Context(), run, jobs), r.PackCaches(b.Context(), jobs, limit), r.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	entries, _ := os.ReadDir(b.options.Carry)
	for _, entry := range entries {
		archives = append(archives, strings.TrimSuffix(entry.Name(), ".carried.tar.gz"))
	}
	return b.expect(run, "passed"), archives
}

func podman(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("podman", args...).Output()
	if err != nil {
		t.Fatalf("podman %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// ownImage returns an image with no tag and a user of its own. So it has a cache volume that no other test uses.
// The image has a copy of a folder in /channel.
func ownImage(t *testing.T, folder string) (id, volume string) {
	testenv.Need(t, "podman", reachable(t, "podman", engine.Image{Ref: testImage}))
	user := fmt.Sprint(10000 + rand.IntN(50000))
	made := podman(t, "create", testImage, "true")
	podman(t, "cp", folder, made+":/channel")
	id = podman(t, "commit", "--quiet", "--change", "USER="+user, "--change", "ENV=HOME=/tmp", made)
	podman(t, "rm", made)
	volume = "faultline-cache-" + user
	t.Cleanup(func() {
		_ = exec.Command("podman", "volume", "rm", volume).Run()
		_ = exec.Command("podman", "rmi", id).Run()
	})
	return "sha256:" + id, volume
}

// makeChannel is a script that makes a conda channel with one package, lib, in the working folder.
const makeChannel = `
mkdir -p noarch linux-64 linux-aarch64 made/info
about='"name": "lib", "version": "1", "build": "0", "build_number": 0, "depends": [], "noarch": "generic", "subdir": "noarch"'
echo "{$about}" >made/info/index.json; echo header >made/info/files; touch made/header
tar -cjf noarch/lib-1-0.tar.bz2 -C made info header
echo '{"packages": {}}' | tee linux-64/repodata.json >linux-aarch64/repodata.json
echo "{\"packages\": {\"lib-1-0.tar.bz2\": {$about}}}" >noarch/repodata.json
chmod -R a+rX .`

// Its cell says which of a download and a toolchain an earlier run has marked.
const carriedMatrix = `
channels: [%q]
examples:
  a:
    image: %q
    conda: [lib]
    test: |
      test -f "$CONDA_PREFIX/header"; mkdir -p "$FAULTLINE_CACHE/maven"
      if [ -e "$FAULTLINE_CACHE/maven/mark" ]; then echo found=download; fi
      if [ -e "$CONDA_PREFIX/mark" ]; then echo found=toolchain; fi
      touch "$FAULTLINE_CACHE/maven/mark" "$CONDA_PREFIX/mark"
`

func TestCachesAreCarriedToANewMachine(t *testing.T) {
	testenv.NeedProgram(t, "conda", "micromamba")
	channel := t.TempDir()
	if out, err := exec.Command("sh", "-ec", `cd "$1"`+makeChannel, "sh", channel).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("CONDA_PKGS_DIRS", t.TempDir())
	for _, name := range []string{"host", "podman"} {
		t.Run(name, func(t *testing.T) {
			image, volume, url := testImage, "", "file://"+channel
			if name == "podman" {
				testenv.Slow(t)
				image, volume = ownImage(t, channel)
				url = "file:///channel"
			}
			b := newBench(t, name)
			b.options.Carry = t.TempDir()
			onNewMachine := func(limit int64, wantFound string, wantArchives int) {
				t.Helper()
				cells, archives := b.runAndPack(fmt.Sprintf(carriedMatrix, url, image), limit)
				if found := strings.Join(b.said(cells[0], "found"), " "); found != wantFound || len(archives) != wantArchives {
					t.Fatalf("the cell found %q, want %q; it left %v, want %d", found, wantFound, archives, wantArchives)
				}
				if err := state.Remove(b.state.Path("cache")); err != nil {
					t.Fatal(err)
				}
				if volume != "" {
					podman(t, "volume", "rm", volume)
				}
			}
			onNewMachine(1<<30, "", 2)
			onNewMachine(300, "download toolchain", 1)
		})
	}
}

func TestWhatIsNotCarried(t *testing.T) {
	const fills = `test: 'mkdir -p "$FAULTLINE_CACHE/maven"; touch "$FAULTLINE_CACHE/maven/jar"'`
	const plain = "examples: {a: {" + fills + "}}"
	// The example b has no cell here, as in another shard.
	const other = "axes: {n: [1]}\nexamples: {a: {" + fills + "}, b: {secrets: [%s], exclude: [{n: 1}], test: 'true'}}"
	for name, c := range map[string]struct {
		matrix, variable, value string
		isCarried               bool
	}{
		"no secret":                  {plain, "UNUSED", "x", true},
		"another example's secret":   {fmt.Sprintf(other, "KEY"), credentials.Secrets, "KEY=hunter22", true},
		"the example's secret":       {"examples: {a: {secrets: [KEY], " + fills + "}}", "KEY", "hunter22", false},
		"a secret that conda reads":  {fmt.Sprintf(other, "CONDA_CHANNELS"), "CONDA_CHANNELS", "private", false},
		"an undeclared secret":       {plain, credentials.Secrets, "KEY=hunter22", false},
		"a registry login":           {plain, credentials.RegistryLogins, "registry.example me hunter22", false},
		"Maven settings":             {plain, credentials.MavenSettings, "<settings/>", false},
		"a git token":                {plain, credentials.GitToken, "hunter22", false},
		"a password in an index URL": {plain, "PIP_INDEX_URL", "https://me:hunter22@index.example", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			b := newBench(t, "host")
			b.options.Carry = filepath.Join(b.dir, "carried")
			b.write("carried/host-maven.carried.tar.gz", "damaged")
			b.write("carried/notes.txt", "the user's own")
			want := []string{"notes.txt"}
			if c.isCarried {
				want = []string{"host-maven", "notes.txt"}
			}
			if _, left := b.runAndPack(c.matrix, 1<<20); !slices.Equal(left, want) {
				t.Errorf("the folder has %v, want %v", left, want)
			}
		})
	}
}

func TestPruneTakesOldToolchainsAndUntaggedImages(t *testing.T) {
	testenv.Slow(t)
	image, volume := ownImage(t, t.TempDir())
	b := newBench(t, "podman")
	b.run(fmt.Sprintf(`examples: {a: {image: %q, test: 'cd "$FAULTLINE_CACHE"; mkdir -p conda/envs/old conda/envs/new conda/pkgs;
		touch conda/envs/new/.faultline-ready; touch -t 200201010000 conda/envs/old/.faultline-ready'}}`, image), "passed")
	prune := func(want ...string) {
		t.Helper()
		removed, err := Prune(t.Context(), b.state, PruneOptions{})
		var names []string
		for _, entry := range removed {
			if entry.Where == "podman" {
				names = append(names, entry.Name)
			}
		}
		if err != nil || !slices.Equal(names, want) {
			t.Fatalf("removed %v, want %v: %v", names, want, err)
		}
	}
	prune(volume + "/conda/envs/old")
	b.run(fmt.Sprintf(`examples: {a: {image: %q, test: 'cd "$FAULTLINE_CACHE/conda"; test "$(echo envs/* pkgs*)" = "envs/new pkgs*"'}}`, image), "passed")

	marks, _ := filepath.Glob(b.state.Path("cache", "used-images", "*"))
	if err := os.Chtimes(marks[0], time.Time{}, time.Now().Add(-48*time.Hour)); err != nil {
		t.Fatal(err)
	}
	prune(image)
	if exec.Command("podman", "image", "exists", image).Run() == nil {
		t.Error("the image is still there")
	}
}
