package pipelines

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/testenv"
	"faultline/pipelines/internal/gpu"
)

// These cases of TestConformance are about what surrounds a step: toolchains, images, limits and devices.

func condaToolchain(b *bench) {
	_, err := exec.LookPath("micromamba")
	testenv.Need(b.TB, "conda", err)
	const matrix = `
channels: [conda-forge]
axes: {cccl: [2.5.0, 2.7.0, 0.0.1]}
examples:
  a:
    image: IMAGE
    conda: ["cccl=${cccl}"]
    setup: [{conda: [cccl=2.5.0], run: 'ls "$CONDA_PREFIX/conda-meta" > theirs'}]
    test: |
      grep cccl-2.5.0 theirs && ls "$CONDA_PREFIX/conda-meta" | grep "cccl-$MATRIX_CCCL"
      echo installed=$(ls -di --full-time "$CONDA_PREFIX/conda-meta/history")$(date -r "$CONDA_PREFIX/conda-meta/history" +%N)
`
	cold := b.run(matrix, "passed passed failed")
	warm := b.run(matrix, "passed passed failed")
	if !slices.Equal(b.said(cold[1], "installed"), b.said(warm[1], "installed")) {
		b.Error("the toolchain was installed again")
	}
	if packages := cold[1].Env.Packages["cell"]; len(packages) != 1 || !strings.HasPrefix(packages[0], "cccl=2.7.0=") {
		b.Errorf("packages %v", packages)
	}
	if f := cold[2].Failure; f.Kind != record.DependencyResolution || f.Stage != record.StageToolchain {
		b.Errorf("an unsolvable toolchain gave %+v", f)
	}
}

func dockerfile(b *bench) {
	b.write("docker/Dockerfile", `ARG BASE
FROM ${BASE}
ARG WORD
ARG BOTH=argument
ENV BOTH=variable
RUN test "$WORD" != bad && useradd -u 4321 builder && echo "$WORD" > /word
COPY input /input
USER builder
ENTRYPOINT ["/bin/false"]
`)
	b.write("app/input", "copied")
	const matrix = `
axes: {word: [two words, bad]}
examples:
  a:
    dir: app
    dockerfile: docker/Dockerfile
    args: {BASE: IMAGE, WORD: "${word}"}
    setup: ['umask 077; mkdir made; touch made/file "$FAULTLINE_CACHE/NONCE"; rm "$FAULTLINE_CACHE/NONCE"']
    build: chmod +x input; umask 077; cat /word > made/word
    artifacts: [made/word]
    test: |
      test "$(id -u) $(cat made/word) $(cat /input)" = "4321 two words copied"
      test "${WORD-unset} $BOTH" = "unset variable"
`
	if b.options.Engine == "host" {
		b.run(matrix, "skipped skipped")
		return
	}
	b.needDockerfiles()
	cells := b.run(matrix, "passed failed")
	if len(cells[0].Artifacts) != 1 || cells[1].Failure.Stage != record.StageImage {
		b.Errorf("artifacts %v, failure %+v", cells[0].Artifacts, cells[1].Failure)
	}
}

// builtImage builds a Dockerfile anew on each of three nights, as runners that keep nothing do.
func builtImage(b *bench) {
	b.needDockerfiles()
	b.options.Refresh = true
	b.write("Dockerfile", "FROM "+testImage+"\nRUN --mount=type=secret,id=TEST_DOWNLOAD cat /run/secrets/TEST_DOWNLOAD >/tool && "+
		"echo noise="+random+" | tee /var/log/noise >/var/cache/apt/noise\n")
	night := func(download string) (env *record.Env, noise string) {
		b.Setenv("TEST_DOWNLOAD", download+b.nonce)
		c := b.run(`examples: {a: {dockerfile: Dockerfile, secrets: [TEST_DOWNLOAD], test: cat /var/log/noise}}`, "passed")[0]
		return c.Env, strings.Join(b.said(c, "noise"), " ")
	}
	first, firstNoise := night("old")
	same, sameNoise := night("old")
	changed, _ := night("new")
	if !strings.Contains(first.Built.From[testImage], "sha256:") || first.Digest != changed.Digest {
		b.Errorf("builds on %v are named %s and %s", first.Built.From, first.Digest, changed.Digest)
	}
	if firstNoise == sameNoise || !record.SameImage(first, same) {
		b.Errorf("builds that got the same gave %+v with the log %q, and %+v with %q", first.Built, firstNoise, same.Built, sameNoise)
	}
	if record.SameImage(first, changed) {
		b.Errorf("a build that got another file is %+v too", changed.Built)
	}
}

func imageRefusesDriver(b *bench) {
	b.needDockerfiles()
	b.options.GPUs = "GPU-a:8.0:545.29"
	b.write("Dockerfile", "FROM "+testImage+"\nENV NVIDIA_REQUIRE_CUDA=\"cuda>=13.0 brand=tesla,driver>=535,driver<536\"\n")
	c := b.run(`examples: {a: {dockerfile: Dockerfile, gpu: 1, test: "true"}}`, "skipped")[0]
	if !strings.Contains(c.Reason, "NVIDIA_REQUIRE_CUDA (cuda>=13.0)") {
		b.Errorf("the reason is %q", c.Reason)
	}
}

func hostSettings(b *bench) {
	if b.options.Engine == "host" {
		b.Skip("the host's steps see its settings where they are")
	}
	b.write("home/.m2/settings.xml", "<settings>"+b.nonce+"</settings>")
	b.write("home/ca.pem", "not a certificate: "+b.nonce)
	// The runtimes keep their own settings where they were.
	for name, path := range map[string]string{"XDG_DATA_HOME": ".local/share", "XDG_CONFIG_HOME": ".config"} {
		b.Setenv(name, cmp.Or(os.Getenv(name), filepath.Join(os.Getenv("HOME"), path)))
	}
	b.Setenv("HOME", filepath.Join(b.dir, "home"))
	b.Setenv("SSL_CERT_FILE", filepath.Join(b.dir, "home", "ca.pem"))
	b.Setenv("no_proxy", b.nonce+".invalid")
	b.write("bin/mvn", "#!/bin/sh\nwhile [ \"$1\" != -s ]; do shift; done; cat \"$2\"\n")
	b.run(`
examples:
  a:
    image: IMAGE
    setup: [cp bin/mvn /usr/bin]
    test: grep NONCE "$SSL_CERT_FILE"; test "$no_proxy" = NONCE.invalid; mvn verify | grep NONCE`, "passed")
}

// borrowedConda is a host with no micromamba for the cell's platform, such as a Mac.
func borrowedConda(b *bench) {
	micromamba, err := exec.LookPath("micromamba")
	testenv.Need(b.TB, "conda", err)
	runtime := b.options.Engine
	if runtime == "host" || runtime == "dagger" {
		b.Skip("it takes Docker or Podman to make the image to borrow from")
	}
	program, _ := os.ReadFile(micromamba)
	b.write("micromamba", string(program))
	b.write("Dockerfile", "FROM "+testImage+"\nCOPY micromamba /bin/\n")
	image := "localhost/faultline-test:" + b.nonce
	if out, err := exec.Command(runtime, "build", "--tag", image, b.dir).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	b.Cleanup(func() { _ = exec.Command(runtime, "rmi", image).Run() })
	b.Setenv("FAULTLINE_MICROMAMBA", "absent")
	b.Setenv("FAULTLINE_MICROMAMBA_IMAGE", image)
	b.run("channels: [conda-forge]\nexamples: {a: {image: IMAGE, conda: [cccl=2.5.0], test: test -d $CONDA_PREFIX/include/cub}}", "passed")
}

func limits(b *bench) {
	if b.options.Engine == "host" {
		b.Skip("the host has no limits to set")
	}
	b.run(`examples: {a: {image: IMAGE, shm: 200m, test: "df -k /dev/shm | grep ' 204800 '"}}`, "passed")
	if b.options.Engine != "dagger" {
		b.run(`examples: {a: {image: IMAGE, memory: 64m, test: "cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes | grep -x 67108864"}}`, "passed")
	}
}

func exportImport(b *bench) {
	const matrix = `
examples:
  a: {image: IMAGE, build: "echo build=1; echo 'echo test=1' > tool; chmod +x tool; ln -s tool link", test: ./link}`
	dir := b.TempDir()
	b.options.Export = dir
	b.options.BuildOnly = true
	b.run(matrix, "built")
	other := newBench(b.TB, b.options.Engine)
	other.options.Import = dir
	if c := other.run(matrix, "passed")[0]; len(other.said(c, "build")) != 0 || len(other.said(c, "test")) != 1 {
		b.Errorf("want a test and no build:\n%s", other.log(c))
	}
}

func realGPU(b *bench) {
	devices, err := gpu.Discover(b.Context(), nil)
	testenv.Need(b.TB, "gpu", err)
	count := `echo seen=$(nvidia-smi -L 2>/dev/null | grep -c '^GPU' || true)`
	if b.options.Engine == "host" { // where nvidia-smi lists the devices that CUDA hides too
		count = `echo seen=$(printf %s "$CUDA_VISIBLE_DEVICES" | tr , '\n' | grep -c . || true)`
	}
	c := b.run(fmt.Sprintf("examples: {a: {image: IMAGE, gpu: 1, build: %[1]q, test: %[1]q}}", count), "passed")[0]
	if seen := b.said(c, "seen"); !slices.Equal(seen, []string{"0", "1"}) || c.Env.Driver != devices[0].Driver {
		b.Errorf("the build and the test saw %v devices, with driver %q", seen, c.Env.Driver)
	}
}
