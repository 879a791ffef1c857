package dagger

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"faultline/pipelines/internal/engine"
)

func TestNamedFiles(t *testing.T) {
	const always = "D D.dockerignore .dockerignore"
	for lines, want := range map[string]string{
		"RUN cp x y": always,
		"COPY --chown=1 ./a /b/*.txt /to/\nadd [\"c\", \"/to\"]":      always + " a b/*.txt c",
		"COPY --from=other . /to":                                     always,
		"RUN --mount=type=cache,target=/c --mount=from=x,target=/x t": always,
		"RUN --mount=source=a,target=/a t":                            always + " a",
		"RUN --mount=type=bind,target=/all t":                         "",
		"COPY a . /to/":                                               "",
		"COPY $A /to":                                                 "",
	} {
		image := engine.Image{Context: t.TempDir(), Dockerfile: "D"}
		if err := os.WriteFile(filepath.Join(image.Context, "D"), []byte("FROM a\n"+lines), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(namedFiles(image), " "); got != want {
			t.Errorf("%q names %q, want %q", lines, got, want)
		}
	}
}
