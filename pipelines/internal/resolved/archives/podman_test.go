package archives_test

import (
	"os/exec"
	"testing"

	"faultline/internal/testenv"
	"faultline/pipelines/internal/resolved/resolvedtest"
)

// pack lends this machine's tools to an image that has none, with a forge that is a folder. Its archive of the tag does
// not name the commit, and that of the branch bare neither.
const pack = `
mkdir -p srv/lib/archive/refs/tags && cd srv/lib/archive
for revision in main "$2"; do git -C "$1" archive --prefix="lib-$revision/" --output="$PWD/$revision.tar.gz" "$revision"; done
git -C "$1" archive --prefix=lib-1.1/ --output="$PWD/refs/tags/v1.1.tar.gz" 'v1.1^{tree}'
cp refs/tags/v1.1.tar.gz bare.tar.gz
cd ../../..
programs='/usr/bin/cmake /usr/bin/make /usr/bin/curl'
libraries=$(ldd $programs | awk '$2 == "=>" { print $3 }' | sort -u | sed 's,^/lib,/usr/lib,')
tar -chf tools.tar --exclude Help srv $programs /usr/share/cmake-* $libraries`

func TestInPodman(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const image = "localhost/debian:12"
	resolvedtest.NeedPodman(t, image)
	for _, program := range []string{"/usr/bin/cmake", "/usr/bin/make", "/usr/bin/curl"} {
		testenv.NeedProgram(t, "host", program)
	}
	f := newForge(t)
	p := f.project(t, map[string]string{
		"CMakeLists.txt": cmakeHead + `
FetchContent_Declare(lib URL file:///srv/lib/archive/main.tar.gz)
FetchContent_MakeAvailable(lib)
project(app NONE)
`,
		"matrix.yaml": `
version: 1
examples:
  a:
    image: ` + image + `
    build: |
      if command -v cmake || command -v curl || command -v wget; then exit 1; fi
      tar -C / --skip-old-files -xf tools.tar && rm tools.tar
      rm /usr/bin/find # as in Rocky Linux
    test: |
      cmake -B /tmp/build
      curl -s file:///srv/lib/archive/refs/tags/v1.1.tar.gz | tar xz
      curl -sO file:///srv/lib/archive/bare.tar.gz
      echo got: $(cat /tmp/build/_deps/lib-src/number lib-1.1/number)
`})
	packing := exec.Command("sh", "-ec", pack, "sh", f.repo.Dir, f.commits[0])
	packing.Dir = p.Dir
	if out, err := packing.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	p.Engine = "podman"
	hold := require(f.commits[0], "lib")[0]
	hold.Asked = "main"
	f.expect(t, p.Run(hold), "01", "lib@main=0 lib@v1.1=v1.1")
}
