package inspect

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"faultline/internal/record"
)

// files maps paths to contents.
type files map[string][]byte

func merge(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// under returns the files moved into a folder.
func (f files) under(prefix string) files {
	moved := files{}
	for name, data := range f {
		moved[prefix+name] = data
	}
	return moved
}

func (f files) only(prefixes ...string) files {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ []byte) bool {
		return !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	})
	return kept
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, data := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return dir
}

func jar(t testing.TB, parts ...files) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	all := merge(parts...)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		entry, err := w.Create(name)
		must(t, err)
		_, err = entry.Write(all[name])
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func manifest(lines string) files {
	return files{"META-INF/MANIFEST.MF": []byte("Manifest-Version: 1.0\r\n" + lines + "\r\n")}
}

func run(t testing.TB, dir, tool string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		t.Skipf("needs %s to build its inputs", tool)
	}
	cmd := exec.Command(tool, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
}

// javac compiles sources, which alternate a file's name and its text.
func javac(t testing.TB, release string, sources ...string) files {
	t.Helper()
	in, out := files{}, t.TempDir()
	for pair := range slices.Chunk(sources, 2) {
		in[pair[0]] = []byte(pair[1])
	}
	args := []string{"-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "--release", release, "-d", out}
	run(t, in.write(t), "javac", slices.AppendSeq(args, maps.Keys(in))...)
	classes := files{}
	must(t, fs.WalkDir(os.DirFS(out), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			classes[name], err = os.ReadFile(filepath.Join(out, name))
		}
		return err
	}))
	return classes
}

// cc builds a shared library with gcc or g++. It links to the libraries in beside.
func cc(t testing.TB, compiler, source string, beside files, flags ...string) []byte {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("needs a compiler that writes ELF")
	}
	dir := merge(beside, files{"source.c": []byte(source)}).write(t)
	args := append([]string{"-shared", "-fPIC", "source.c", "-o", "out", "-L.", "-Wl,--no-as-needed"}, flags...)
	for name := range beside {
		args = append(args, "-l:"+name)
	}
	run(t, dir, compiler, args...)
	data, err := os.ReadFile(filepath.Join(dir, "out"))
	must(t, err)
	return data
}

// exporting builds a library with these functions.
func exporting(t testing.TB, names ...string) []byte {
	t.Helper()
	return cc(t, "gcc", "void "+strings.Join(names, "(void) {}\nvoid ")+"(void) {}\n", nil)
}

// ported relabels a library as another machine's, for want of a cross compiler.
func ported(library []byte, arch byte) []byte {
	library = slices.Clone(library)
	library[18], library[19] = arch, 0
	return library
}

func inspect(t *testing.T, in files, o Options) ([]record.Finding, error) {
	o.Base = in.write(t)
	report, err := Paths(t.Context(), []string{o.Base}, o)
	return report.Findings, err
}

// finds checks for exactly one finding, of a kind, whose message has each text; or lacks it, after "!".
func finds(t *testing.T, in files, o Options, kind string, texts ...string) record.Finding {
	t.Helper()
	findings, err := inspect(t, in, o)
	must(t, err)
	if len(findings) != 1 || findings[0].Kind != kind {
		t.Fatalf("want one %s, got %+v", kind, findings)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(findings[0].Message, text) == absent {
			t.Errorf("presence of %q should be %v in: %s", text, !absent, findings[0].Message)
		}
	}
	return findings[0]
}

func silent(t *testing.T, why string, in files, o Options) {
	t.Helper()
	if findings, err := inspect(t, in, o); err != nil || len(findings) > 0 {
		t.Errorf("%s: got %+v, error %v", why, findings, err)
	}
}
