package pipelines

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dagger.io/dagger"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/engine"
)

// These cases of TestConformance are about what an engine keeps from run to run.

// parallelSetups has eight setups, four at a time, that each fail once.
func parallelSetups(b *bench) {
	const matrix = `
axes: {n: [1, 2, 3, 4, 5, 6, 7, 8]}
examples:
  a:
    image: IMAGE
    setup:
      - axes: [n]
        run: |
          echo ran=$MATRIX_N; mkdir -p "$FAULTLINE_CACHE"
          rm "$FAULTLINE_CACHE/NONCE-$MATRIX_N" || { touch "$FAULTLINE_CACHE/NONCE-$MATRIX_N"; false; }
    test: "true"
`
	b.options.Retries = 1
	for _, c := range b.run(matrix, strings.TrimSpace(strings.Repeat("flaky ", 8))) {
		if n := c.Values["n"]; !slices.Equal(b.said(c, "ran"), []string{n, n}) || strings.Contains(b.log(c), "== cached") {
			b.Errorf("want the output of two attempts, and neither cached:\n%s", b.log(c))
		}
	}
	if ran := b.heard(b.run(matrix, strings.TrimSpace(strings.Repeat("passed ", 8))), "ran"); ran != nil {
		b.Errorf("the setups %v ran again", ran)
	}
}

// needDockerfiles skips a case on an engine that cannot build on the test image.
func (b *bench) needDockerfiles() {
	b.Helper()
	switch b.options.Engine {
	case "host":
		b.Skip("the host has no images")
	case "dagger":
		testenv.Need(b.TB, "registry", reachable(b.TB, "dagger", engine.Image{Ref: testImage, Parent: true}))
	}
}

func setupOnDockerfile(b *bench) {
	b.needDockerfiles()
	b.write("Dockerfile", "FROM "+testImage+"\nCOPY word /\nRUN echo "+b.nonce+random+" >/nonce\n")
	for _, run := range []struct {
		word, unrelated string
		wantRan         int
	}{{"one", "1", 1}, {"one", "1", 0}, {"one", "2", 0}, {"two", "2", 1}} {
		b.write("word", "word="+run.word+"\n")
		b.write("unrelated", run.unrelated)
		c := b.run(`examples: {a: {dockerfile: Dockerfile, setup: [{run: "echo ran=1; cp /word seen", files: []}], test: cat seen}}`, "passed")[0]
		if len(b.said(c, "ran")) != run.wantRan || !slices.Equal(b.said(c, "word"), []string{run.word}) {
			b.Errorf("%+v:\n%s", run, b.log(c))
		}
	}
}

func unchangedSource(b *bench) {
	const size = 32 << 20
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	b.write("large", string(noise))
	const matrix = `examples: {a: {image: IMAGE, setup: [test -s large], test: test -s large}}`
	b.run(matrix, "passed")
	before := b.storedBytes()
	b.run(matrix, "passed")
	if grown := b.storedBytes() - before; grown > size/4 {
		b.Errorf("a second run stored %d more bytes", grown)
	}
}

// storedBytes measures the state folder, where most engines keep a project's files, and Dagger's cache.
func (b *bench) storedBytes() int {
	size, _ := measure(string(b.state))
	if b.options.Engine != "dagger" {
		return int(size)
	}
	client, err := dagger.Connect(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	inEngine, err := client.Engine().LocalCache().EntrySet().DiskSpaceBytes(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	return int(size) + inEngine
}

// secondCheckout has the same project in another folder. Only Dagger keeps setups outside the state folder, so for the
// others the two share that.
func secondCheckout(b *bench) {
	second := *b
	second.dir = b.TempDir()
	if b.options.Engine == "dagger" {
		second.state = newBench(b.TB, "dagger").state
	}
	var cells []record.Cell
	for i, checkout := range []*bench{b, &second} {
		checkout.write("file", "the same")
		if err := os.Chtimes(filepath.Join(checkout.dir, "file"), time.Time{}, time.Now().Add(-time.Duration(i)*time.Hour)); err != nil {
			b.Fatal(err)
		}
		cells = append(cells, checkout.run(`examples: {a: {image: IMAGE, setup: ["echo made=`+random+` >made # NONCE"], test: cat made}}`, "passed")...)
	}
	if first, again := b.said(cells[0], "made"), second.said(cells[1], "made"); len(first) != 1 || !slices.Equal(first, again) {
		b.Errorf("the setup gave %v, and in the second checkout %v", first, again)
	}
}
