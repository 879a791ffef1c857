package redact

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"faultline/internal/testenv"
)

// madeUp has no line that is long enough to be masked alone, so only a match of the whole hides its ends.
var madeUp = []string{
	"HEADmade/up+TAIL",
	`HEADmade&up"TAIL`,
	"HEAD !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~TAIL",
	`HEAD''\\n%41&amp;\u0041]]>TAIL`,
	"HEADé ÿ€😀\u2028TAIL",
	"HEAD\t'\n\x1bTAIL",
	`'"HEAD=TAIL\`,
}

func expectMasked(t *testing.T, secrets Secrets, texts ...string) {
	t.Helper()
	for _, text := range texts {
		got := secrets.String(text)
		if !strings.Contains(got, mask) || strings.Contains(got, "HEAD") || strings.Contains(got, "TAIL") {
			t.Errorf("%q became %q", text, got)
		}
		var out strings.Builder
		w := secrets.Writer(&out)
		for i := range len(text) {
			_, _ = w.Write([]byte{text[i]})
		}
		_ = w.Close()
		if out.String() != got {
			t.Errorf("%q became %q, but byte by byte %q", text, got, out.String())
		}
	}
}

// encodings runs one of the encoders in testdata.
func encodings(t *testing.T, secret string, command ...string) []string {
	t.Helper()
	testenv.NeedProgram(t, command[0], command[0])
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = "testdata"
	cmd.Stdin = strings.NewReader(secret)
	cmd.Stderr = t.Output()
	if !strings.Contains(secret, "\x00") {
		cmd.Env = append(os.Environ(), "PW="+secret)
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func TestPython(t *testing.T) {
	for _, secret := range madeUp {
		expectMasked(t, New(secret), encodings(t, secret, "python3", "encode.py")...)
	}
}

func TestBash(t *testing.T) {
	for _, secret := range madeUp {
		expectMasked(t, New(secret), encodings(t, secret, "bash", "encode.sh")...)
	}
}

func TestJava(t *testing.T) {
	expectMasked(t, New(madeUp...), encodings(t, strings.Join(madeUp, "\x00"), "java", "Encode.java")...)
}

func TestGo(t *testing.T) {
	for _, secret := range madeUp {
		quoted, _ := json.Marshal(secret)
		expectMasked(t, New(secret), string(quoted), strconv.Quote(secret), strconv.QuoteToASCII(secret), url.QueryEscape(secret), url.PathEscape(secret))
		if !strings.Contains(secret, "\x1b") { // which it replaces
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(secret))
			expectMasked(t, New(secret), escaped.String())
		}
	}
}

func TestOtherEncoders(t *testing.T) {
	for _, c := range []struct{ encoder, secret, text, want string }{
		{"Gson", "made='up'", `"made\u003d\u0027up\u0027"`, `"***"`},
		{"org.json", "made</up", `"made<\/up"`, `"***"`},
		{"Surefire", "made\x1b]]>up", "<![CDATA[made&amp#27;]]]]><![CDATA[>up]]>", "<![CDATA[***]]>"},
		{"Rust", "made-é-up", `made-\u{e9}-up`, "***"},
		{"CSV", `made"up`, `"made""up"`, `"***"`},
		{"a JVM with no locale", "made-é-up-one", "made-??-up-one", "***"},
		{"Surefire with no locale", "made-é]]>up", "made-??]]]]><![CDATA[>up", "***"},
		{"Latin-1", "made-é-up-one", "made-\xe9-up-one", "***"},
		{"UTF-16", "made", "\x00m\x00a\x00d\x00e", "\x00***"},
		{"a terminal", "made\nup", "made\r\nup", "***"},
		{"JSON, which stays valid", `"made\`, `["\"made\\"]`, `["***"]`},
		{"an attribute, which stays valid", `"made"`, `a="&quot;made&quot;"`, `a="***"`},
		{"XML, which stays valid", "<made&", "<a>&lt;made&amp;</a>", "<a>***</a>"},
	} {
		if got := New(c.secret).String(c.text); got != c.want {
			t.Errorf("%s: %q became %q, want %q", c.encoder, c.text, got, c.want)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	secrets := New("made/up", "letters")
	for _, text := range []string{"made%2Eup", "MADE/UP", "made//up", "made up", `let"ters`, "let\nters", `100% & \`, "&#99999999999;", `\U99999999`} {
		if got := secrets.String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLittleIsHeldBack(t *testing.T) {
	var out strings.Builder
	w := New("made/up+one").writer(&out)
	for b := range 256 {
		line := string([]byte{byte(b), '\n'})
		_, _ = w.Write([]byte(line))
		if !strings.HasSuffix(out.String(), line) {
			t.Errorf("the line %q is held back", line)
		}
	}
	for _, filler := range []string{`\`, "'", "%25", "25", "amp;", "&", "0"} {
		_, _ = w.Write([]byte("made" + filler[:1] + strings.Repeat(filler, 1000)))
		if len(w.held) > 500 {
			t.Errorf("%d bytes of %q are held back", len(w.held), filler)
		}
	}
}

func FuzzCuts(f *testing.F) {
	f.Add(`a'é\`, `a&#39;%C3%A9\\ a'\''\u00e9%5c`, 3)
	f.Fuzz(func(t *testing.T, secret, text string, size int) {
		secrets := New(secret)
		var out strings.Builder
		w := secrets.Writer(&out)
		for piece := range slices.Chunk([]byte(text), max(size, 1)) {
			_, _ = w.Write(piece)
		}
		_ = w.Close()
		if whole := secrets.String(text); out.String() != whole {
			t.Errorf("in pieces %q, whole %q", out.String(), whole)
		}
	})
}
