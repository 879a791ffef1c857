package dockerfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParents(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"one stage":          {"ARG V=1\nFROM a:$V", "a:1,linux/arm64"},
		"an unused stage":    {"ARG S=x\nFROM a AS x\nFROM b AS y\nFROM $S", "a,linux/arm64"},
		"a copied stage":     {"FROM a AS x\nFROM b\nFROM c\nFROM scratch\nCOPY --from=X / /\nCOPY --from=1 / /", "a,linux/arm64 b,linux/arm64"},
		"a copied image":     {"FROM a\nCOPY --chown=1 --from=b:1 /x /\nCOPY --from=a /x /", "a,linux/arm64 b:1,linux/arm64"},
		"a mounted image":    {"FROM a\nRUN --mount=type=bind,from=b,target=/b tool --from=c", "a,linux/arm64 b,linux/arm64"},
		"an unknown stage":   {"FROM a AS on-amd64\nFROM on-$TARGETARCH", "a,linux/arm64"},
		"a fixed platform":   {"ARG P=linux/amd64\nFROM --platform=$P a", "a,linux/amd64"},
		"a cross compiler":   {"FROM --platform=$BUILDPLATFORM a\nFROM --platform=$TARGETPLATFORM b\nCOPY --from=0 / /", "a, b,linux/arm64"},
		"for two platforms":  {"FROM --platform=$BUILDPLATFORM a\nFROM a\nCOPY --from=0 / /", ""},
		"a stage that lacks": {"FROM a\nCOPY --from=7 / /", "a,linux/arm64"},
	} {
		file, err := Parse(c.text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, p := range file.Parents(nil, "linux/arm64") {
			got = append(got, p.Ref+","+p.Platform)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRewrite(t *testing.T) {
	file, err := Parse(`ARG V=1
from --platform=$BUILDPLATFORM \
  a:$V as b
RUN <<E
FROM a:1
E
FROM b
COPY --from=b / /
RUN --mount=from=cc,target=/cc \
    --mount=from=c,target=/c tool --from=c
`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `ARG V=1
FROM --platform=$BUILDPLATFORM a@2 as b

ARG X
RUN <<E
FROM a:1
E
FROM b
ARG X
COPY --from=b / /
RUN --mount=from=cc,target=/cc \
    --mount=from=c@3,target=/c tool --from=c
`
	got := file.Rewrite(map[string]string{"V": "2"}, map[string]string{"a:2": "a@2", "b": "a stage", "c": "c@3"}, "ARG X")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
