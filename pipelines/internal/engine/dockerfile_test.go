package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRefsOfADockerfile(t *testing.T) {
	type args = map[string]string
	for name, c := range map[string]struct {
		text string
		args args
		want string
	}{
		"a heredoc":                 {text: "FROM a\nRUN python3 <<EOF\nfrom os import path\nEOF\nFROM b", want: "a b"},
		"two heredocs on a line":    {text: "FROM a\nCOPY <<-'X' <<Y /d/\n\tFROM x\n\tX\nFROM y\nY\n", want: "a"},
		"a shift is not a heredoc":  {text: "FROM a\nRUN echo $((1<<2)) '<<EOF'\nFROM b", want: "a b"},
		"the escape directive":      {text: "# escape=`\nFROM `\n a\nWORKDIR C:\\\nFROM b", want: "a b"},
		"a continued FROM":          {text: "FROM \\ \n# why\n\n  a \\\n AS x\nFROM x", want: "a"},
		"a continued RUN":           {text: "FROM a\nRUN sql select 1 \\\n# why\n from b", want: "a"},
		"a comment never continues": {text: "# see \\\nFROM a", want: "a"},
		"CRLF":                      {text: "ARG V=1\r\nFROM \\\r\n a:$V\r\nRUN <<EOF\r\nfrom b\r\nEOF\r\n", want: "a:1"},
		"a byte order mark":         {text: "\uFEFFFROM a", want: "a"},
		"lower case":                {text: "arg V=1\nfrom a:$V as x\nfrom x", want: "a:1"},
		"a check directive":         {text: "# check=error=true\nFROM a as X\n# check=skip=all\nFROM b", want: "a b"},

		"a default":               {text: "ARG R=\"r.test\" V='1'\nARG B=$R/a:${V}\nFROM $B", want: "r.test/a:1"},
		"a given argument":        {text: "ARG V=1\nARG B=a:$V\nFROM $B", args: args{"V": "2"}, want: "a:2"},
		"an empty argument":       {text: "ARG S=-slim\nFROM a:1$S", args: args{"S": ""}, want: "a:1"},
		"an undeclared argument":  {text: "FROM a:1$S", args: args{"S": "-slim"}, want: "a:1"},
		"a redefined argument":    {text: "ARG V=1\nARG V=2\nARG V\nFROM a:$V", want: "a:2"},
		"a stage's argument":      {text: "ARG V=1\nFROM a\nARG V=2 S=-slim\nFROM b:$V$S", want: "a b:1"},
		"a fallback":              {text: "ARG V\nARG W=2\nFROM a:${V:-1}\nFROM b:${W:-1}", want: "a:1 b:2"},
		"an alternative":          {text: "ARG R\nARG S\nFROM ${R:+$R/}a:1${S:+-$S}", args: args{"R": "r.test"}, want: "r.test/a:1"},
		"the builder's arguments": {text: "ARG B=b:$BUILDARCH\nFROM a AS on-amd64\nFROM on-$TARGETARCH\nFROM $B", want: "a"},

		"a platform":          {text: "FROM --platform=$BUILDPLATFORM a AS x\nFROM --platform=linux/arm64 b", want: "a b"},
		"stage names":         {text: "ARG S=Build\nFROM a AS BUILD\nFROM build\nFROM $S\nFROM scratch", want: "a"},
		"a name of its image": {text: "FROM a AS a\nFROM a", want: "a"},
		"Podman's flags":      {text: "FROM a\nRUN --mount=type=cache,target=/c,z true", want: "a"},

		"an empty file":          {},
		"an unfinished heredoc":  {text: "FROM a\nRUN <<EOF\nFROM b"},
		"a FROM with two images": {text: "FROM a b"},
		"a blank image":          {text: "ARG B\nFROM $B"},
		"an unclosed brace":      {text: "FROM a:${V"},
		"a required argument":    {text: "ARG V\nFROM a:${V:?}"},
	} {
		t.Run(name, func(t *testing.T) {
			image := Image{Context: t.TempDir(), Dockerfile: "Dockerfile", Args: c.args}
			if err := os.WriteFile(filepath.Join(image.Context, image.Dockerfile), []byte(c.text), 0o666); err != nil {
				t.Fatal(err)
			}
			if got := image.Refs(); !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRefsWithoutADockerfile(t *testing.T) {
	if got := (Image{Ref: "a:1"}).Refs(); !slices.Equal(got, []string{"a:1"}) {
		t.Errorf("a reference gives %q", got)
	}
	if got := (Image{Context: t.TempDir(), Dockerfile: "missing"}).Refs(); got != nil {
		t.Errorf("a missing file gives %q", got)
	}
}
