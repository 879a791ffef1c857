package inspect

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// declaring makes an archive whose entries claim a size that they do not have.
func declaring(t *testing.T, size uint64, names ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range names {
		entry, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size, CompressedSize64: 8})
		must(t, err)
		_, err = entry.Write([]byte(classMagic + "1234"))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func TestBadInputsAreNamedBesideTheFindings(t *testing.T) {
	empty, whole := jar(t), jar(t, files{"notes.txt": []byte("some text")})
	deep := whole
	for range depthLimit + 1 {
		deep = jar(t, files{"in.jar": deep})
	}
	library := exporting(t, "f")
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"cut.jar", whole[:len(whole)-10], "cut.jar: truncated or corrupt archive"},
		{"empty.jar", nil, "empty.jar: truncated or corrupt archive"},
		{"outer.jar", jar(t, files{"in.jar": whole[:20]}), "outer.jar!/in.jar: truncated or corrupt archive"},
		{"deep.jar", deep, "limit of 4 levels"},
		{"big.jar", declaring(t, 1<<30, "A.class"), "big.jar: oversized archive: A.class unpacks to 1073741824 bytes, past the limit of 32 MiB"},
		{"big.jar", declaring(t, 5<<30, "libx.so"), "limit of 4 GiB"},
		{"big.jar", declaring(t, 1<<30, "in.jar"), "limit of 200 times"},
		{"big.jar", declaring(t, 9<<30, "a.bin", "b.bin"), "limit of 16 GiB"},
		{"liar.jar", declaring(t, 2, "A.class"), "liar.jar: A.class: truncated or corrupt archive"},
		{"a.jar", jar(t, files{"A.class": []byte(classMagic)}), "a.jar: A.class: truncated or corrupt class file"},
		{"A.class", []byte("text"), "A.class: not a class file"},
		{"libcut.so", library[:len(library)/2], "libcut.so: truncated or corrupt ELF file"},
		{"libnil.so", nil, "libnil.so: truncated or corrupt ELF file"},
		{"n.jar", jar(t, files{"libcut.so": library[:100]}), "n.jar!/libcut.so: truncated or corrupt ELF file"},
	} {
		findings, err := inspect(t, files{c.name: c.data, "a_2.12-1.jar": empty, "b_2.13-1.jar": empty}, Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want %q", err, c.want)
		}
		if len(findings) != 1 {
			t.Errorf("beside %q: got %v, want the scala-mix", c.want, findings)
		}
	}
}

func TestBadArguments(t *testing.T) {
	dir := files{"notes.txt": []byte("text"), "libc.so": []byte("GROUP ( libc.so.6 )")}.write(t)
	for want, o := range map[string]Options{
		"nothing to inspect": {}, "such as 17": {JDK: -1}, "such as 2.28": {GLIBC: "new"}, "such as 3.4.25": {GLIBCXX: "6.0.30"},
	} {
		if _, err := Paths(t.Context(), []string{dir}, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Paths(t.Context(), []string{filepath.Join(dir, "absent")}, Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v for a path that does not exist", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Paths(ctx, []string{dir}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after a cancel", err)
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	outside := files{"b_2.13-1.jar": jar(t)}.write(t)
	dir := files{"a_2.12-\x1b[1.jar": jar(t)}.write(t)
	for name, target := range map[string]string{"lib": outside, "loop": dir, "broken": "nowhere"} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	report, err := Paths(t.Context(), []string{dir, outside}, Options{Base: dir})
	findings := report.Findings
	must(t, err)
	if want := []string{"a_2.12-?[1.jar", "lib/b_2.13-1.jar"}; len(findings) != 1 || !slices.Equal(findings[0].Paths, want) {
		t.Errorf("got %+v, want paths %v", findings, want)
	}
}

func TestLargeLibraryInAJarLeavesNoFileBehind(t *testing.T) {
	library := cc(t, "gcc", "void Java_N_a(void) {}", nil)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	entry, err := w.CreateHeader(&zip.FileHeader{Name: "libn.so", Method: zip.Store})
	must(t, err)
	_, err = entry.Write(append(library, make([]byte, inMemory)...))
	must(t, errors.Join(err, w.Close()))
	in := merge(javac(t, "11", "N.java", "class N { native void a(); native void b(); }"), files{"n.jar": out.Bytes()})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	finds(t, in, Options{}, jniKind, "N.b()")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func FuzzELF(f *testing.F) {
	f.Add(cc(f, "gcc", "int puts(const char *); void Java_a_B_c(void) { puts(\"x\"); }", nil, "-Wl,-z,noseparate-code,-z,norelro"))
	f.Fuzz(func(t *testing.T, data []byte) {
		b := &binary{}
		err := b.read(t.Context(), inMemoryContents(data))
		if err != nil && (b.loadable || !errors.Is(err, errELF)) {
			t.Errorf("loadable %v with error %v", b.loadable, err)
		}
		for _, s := range b.imports {
			if !strings.Contains(s.Name, family(s.Name)) {
				t.Errorf("%q is not part of %q", family(s.Name), s.Name)
			}
		}
	})
}

// BenchmarkSpark needs a Spark distribution, such as the folder of the pyspark package, in SPARK_HOME.
func BenchmarkSpark(b *testing.B) {
	if os.Getenv("SPARK_HOME") == "" {
		b.Skip("SPARK_HOME is not set")
	}
	for _, c := range []struct {
		name string
		jdk  int
	}{{"plain", 0}, {"jdk17", 17}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				report, err := Paths(b.Context(), []string{filepath.Join(os.Getenv("SPARK_HOME"), "jars")}, Options{JDK: c.jdk})
				findings := report.Findings
				if err != nil || len(findings) > 0 {
					b.Fatalf("got %+v, error %v", findings, err)
				}
			}
		})
	}
}
