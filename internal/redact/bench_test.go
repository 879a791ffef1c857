package redact

import (
	"bytes"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func BenchmarkWriter(b *testing.B) {
	var key strings.Builder
	for line := range slices.Chunk(randomBytes(48*50), 48) {
		key.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	secrets := map[string]Secrets{
		"token": New("tok_madeUp0123456789abcdefghijklmnopqrst"),
		"three": New("tok_madeUp0123456789abcdefghijklmnopqrst", "made/up+p@ss&word", "another made-up one"),
		"key":   New(key.String()),
	}
	texts := map[string][]byte{
		"log":     bytes.Repeat([]byte("[INFO] 12:00:01 Tests run: 14, Failures: 0, Time elapsed: 0.31 s - in org.example.ParserTest [ 45%]\n"), 10000),
		"escapes": bytes.Repeat([]byte(`<failure message="expected &lt;{\&quot;a\&quot;: \&quot;b%20c\n\&quot;}&gt; but was &#39;d&#39;"/>`+"\n"), 10000),
		"binary":  randomBytes(1 << 20),
	}
	for _, secret := range []string{"token", "three", "key"} {
		for _, text := range []string{"log", "escapes", "binary"} {
			b.Run(secret+"/"+text, func(b *testing.B) {
				b.SetBytes(int64(len(texts[text])))
				w := secrets[secret].Writer(io.Discard)
				for b.Loop() {
					for piece := range slices.Chunk(texts[text], 32<<10) {
						_, _ = w.Write(piece)
					}
				}
			})
		}
	}
}
