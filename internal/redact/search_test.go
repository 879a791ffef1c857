package redact

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"faultline/internal/testenv"
)

const packedSecret = "made:up-SYNTHETIC"

// settings is long enough to be compressed, and has the value as Java writes it.
func settings(value string) []byte {
	return []byte(strings.Repeat("key=value\n", 50) + "pw=" + strings.ReplaceAll(value, ":", `\:`) + "\n")
}

func zipped(method uint16, files ...[]byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i, file := range files {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: fmt.Sprint("file", i), Method: method})
		_, _ = entry.Write(file)
	}
	_ = w.Close()
	return out.Bytes()
}

func jar(files ...[]byte) []byte { return zipped(zip.Deflate, files...) }

func tarred(files ...[]byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i, file := range files {
		_ = w.WriteHeader(&tar.Header{Name: fmt.Sprint("file", i), Size: int64(len(file))})
		_, _ = w.Write(file)
	}
	_ = w.Close()
	return out.Bytes()
}

func gzipped(file []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(file)
	_ = w.Close()
	return out.Bytes()
}

func through(t *testing.T, file []byte, command ...string) []byte {
	t.Helper()
	testenv.NeedProgram(t, command[0], command[0])
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = bytes.NewReader(file)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// expectSearched checks that the secret is found in what pack makes of it, and that a clean file is read whole.
func expectSearched(t *testing.T, pack func([]byte) []byte) {
	t.Helper()
	secrets := New(packedSecret)
	for value, want := range map[string]bool{packedSecret: true, "another value": false} {
		file := pack(settings(value))
		in := bytes.NewReader(file)
		if found, err := secrets.In(iotest.HalfReader(in)); found != want || err != nil || (!found && in.Len() > 0) {
			t.Errorf("In: %v, %v with %q, and %d bytes unread", found, err, value, in.Len())
		}
		if found, err := secrets.InArchive(iotest.OneByteReader(bytes.NewReader(file))); found != want || err != nil {
			t.Errorf("InArchive: %v, %v with %q", found, err, value)
		}
	}
}

func TestArchives(t *testing.T) {
	other := settings(strings.Repeat("other", 500))
	noise := randomBytes(3 * history)
	half := func(file []byte) []byte { return file[:len(file)/2] }
	for name, pack := range map[string]func([]byte) []byte{
		"jar":                   func(f []byte) []byte { return jar(other, nil, f, other) },
		"stored zip":            func(f []byte) []byte { return zipped(zip.Store, f) },
		"tar":                   func(f []byte) []byte { return tarred(other, f) },
		"jar in a jar":          func(f []byte) []byte { return jar(jar(other), jar(f)) },
		"jar stored in a jar":   func(f []byte) []byte { return zipped(zip.Store, jar(other), jar(f)) },
		"jar in a tar.gz":       func(f []byte) []byte { return gzipped(tarred(other, jar(f))) },
		"jar after a large one": func(f []byte) []byte { return tarred(gzipped(noise), jar(f)) },
		"jar behind a script":   func(f []byte) []byte { return append([]byte("#!/bin/sh\nexec java -jar $0\n"), jar(f)...) },
		"jar with no directory": func(f []byte) []byte { return bytes.Split(jar(f), []byte("PK\x07\x08"))[0] },
		"after a cut gzip":      func(f []byte) []byte { return tarred(half(gzipped(noise[:9000])), jar(f)) },
		"after a cut jar":       func(f []byte) []byte { return tarred(half(jar(noise[:9000])), gzipped(f)) },
		"after gzip members":    func(f []byte) []byte { return slices.Concat(bytes.Repeat(gzipped(other), 200), jar(f)) },
		"across gzip members":   func(f []byte) []byte { return slices.Concat(gzipped(f[:len(f)-5]), gzipped(f[len(f)-5:])) },
		"after bare signatures": func(f []byte) []byte {
			return append([]byte("PK\x03\x04 \x1f\x8b\x08 BZh91AY&SY \xfd7zXZ\x00 \x28\xb5\x2f\xfd\x00\xff"), jar(f)...)
		},
	} {
		t.Run(name, func(t *testing.T) { expectSearched(t, pack) })
	}
}

func TestCompressors(t *testing.T) {
	const zipWith = `import io, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w", getattr(zipfile, sys.argv[1])) as z:
    z.writestr("first", "text" * 99)
    z.writestr("second", sys.stdin.buffer.read())
sys.stdout.buffer.write(out.getvalue())`
	for name, command := range map[string][]string{
		"gzip":         {"gzip"},
		"bzip2":        {"bzip2"},
		"xz":           {"xz"},
		"zstd":         {"zstd", "-19"},
		"zip":          {"zip", "-q"},
		"zip of bzip2": {"python3", "-c", zipWith, "ZIP_BZIP2"},
		"zip of LZMA":  {"python3", "-c", zipWith, "ZIP_LZMA"},
	} {
		t.Run(name, func(t *testing.T) {
			expectSearched(t, func(f []byte) []byte { return through(t, f, command...) })
			expectSearched(t, func(f []byte) []byte {
				return tarred(through(t, settings("first"), command...), through(t, tarred(jar(f)), command...))
			})
		})
	}
}

func expectRefused(t *testing.T, found bool, err error, why string) {
	t.Helper()
	if found || !errors.Is(err, ErrUnchecked) || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, %v; want a refusal with %q", found, err, why)
	}
}

func TestLimits(t *testing.T) {
	secrets := New(packedSecret)
	deep := settings(packedSecret)
	for range defaultLimits.depth {
		deep = gzipped(append(deep, settings("filler")...))
	}
	if found, err := secrets.In(bytes.NewReader(deep)); !found {
		t.Errorf("the secret is missed at the deepest level: %v", err)
	}
	found, err := secrets.In(bytes.NewReader(jar(append(deep, settings("filler")...))))
	expectRefused(t, found, err, "more than 8 layers")

	small := &search{secrets: secrets, limits: limits{depth: 8, bytes: 1 << 20, ratio: 100}}
	found, err = small.run(bytes.NewReader(gzipped(make([]byte, 4<<20))))
	expectRefused(t, found, err, "expands to more than 1.0 MiB")

	if found, err := New().In(bytes.NewReader(jar(deep))); found || err != nil {
		t.Errorf("with no secrets: %v, %v", found, err)
	}
}

func TestUnsupportedCompression(t *testing.T) {
	secrets := New(packedSecret)
	deflate64 := jar(settings(packedSecret))
	deflate64[8] = zipDeflate64
	found, err := secrets.In(bytes.NewReader(deflate64))
	expectRefused(t, found, err, "Deflate64")

	found, err = secrets.In(bytes.NewReader(through(t, settings(packedSecret), "xz", "--x86", "--lzma2")))
	expectRefused(t, found, err, "filter")

	found, err = secrets.In(bytes.NewReader(through(t, settings("a"), "zstd", "--long=30")))
	expectRefused(t, found, err, "window")
}

func TestPlainFilesAreLeftToTheWriter(t *testing.T) {
	if found, err := New(packedSecret).InArchive(bytes.NewReader(settings(packedSecret))); found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestReadErrorsAreReturned(t *testing.T) {
	broken := errors.New("the disk failed")
	file := jar(randomBytes(9000))
	_, err := New(packedSecret).In(io.MultiReader(bytes.NewReader(file[:5000]), iotest.ErrReader(broken)))
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// Whatever lies before an archive, its secret is found or the file is refused.
func FuzzSearch(f *testing.F) {
	f.Add(jar(settings("a")))
	f.Add(gzipped(settings("a")))
	f.Add([]byte("\x28\xb5\x2f\xfd\x00\x58\x09\x00\x00a"))
	secrets := New(packedSecret)
	last := jar(settings(packedSecret))
	f.Fuzz(func(t *testing.T, first []byte) {
		if found, err := secrets.In(bytes.NewReader(tarred(first, last))); !found && err == nil {
			t.Error("the secret is missed")
		}
	})
}

func BenchmarkInJar(b *testing.B) {
	class := append(randomBytes(1000), bytes.Repeat([]byte("Lorg/example/Parser;\x01\x00"), 150)...)
	file := jar(slices.Repeat([][]byte{class}, 2000)...)
	secrets := New(packedSecret)
	b.SetBytes(int64(2000 * len(class)))
	for b.Loop() {
		_, _ = secrets.In(bytes.NewReader(file))
	}
}
