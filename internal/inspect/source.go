package inspect

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"faultline/internal/panics"
)

// source is a file, on disk or inside an archive. It is opened anew for each pass, so that few are open at once.
type source struct {
	name   string // as reported; "app.jar!/lib/libx.so" inside an archive
	open   func(context.Context) (*contents, error)
	onDisk string // its path, unless it is inside an archive
}

// contents is an open source.
type contents struct {
	*io.SectionReader
	close func()
}

func (s source) base() string { return path.Base(s.name) }

func (s source) fail(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "stat" {
		err = pathErr.Err // it would repeat the name
	}
	return fmt.Errorf("%s: %w", printable(s.name), err)
}

// list returns the regular files in and below paths, and the folders that are git clones. Links are followed, and
// a file that several lead to is listed once.
func list(ctx context.Context, paths []string, base string) (files, clones []source, err error) {
	var errs []error
	seen := map[string]bool{}
	var visit func(file string, named bool)
	visit = func(file string, named bool) {
		s := diskSource(file, base)
		info, err := os.Stat(file)
		if err != nil {
			if named || isArchive(file) || errors.Is(err, fs.ErrPermission) { // a stray broken link is not an input
				errs = append(errs, s.fail(err))
			}
			return
		}
		target, err := filepath.Abs(file)
		if err == nil {
			target, err = filepath.EvalSymlinks(target)
		}
		if err != nil || seen[target] || ctx.Err() != nil {
			errs = append(errs, s.fail(err))
			return
		}
		seen[target] = true
		switch {
		case info.Mode().IsRegular():
			files = append(files, s)
		case info.IsDir():
			entries, err := os.ReadDir(file)
			errs = append(errs, s.fail(err))
			for _, e := range entries {
				if e.Name() == ".git" {
					clones = append(clones, s)
				}
				if !passedOver(file, e.Name()) {
					visit(filepath.Join(file, e.Name()), false)
				}
			}
		case named:
			errs = append(errs, s.fail(errors.New("not a regular file or a folder")))
		}
	}
	for _, p := range paths {
		visit(p, true)
	}
	return files, clones, errors.Join(errs...)
}

// passedOver reports whether an entry of a folder is no part of the program around it. It is still read if
// it is named outright.
func passedOver(folder, name string) bool {
	if shaded, ok := strings.CutPrefix(name, "original-"); ok { // the shade plugin's input, beside its output
		_, err := os.Stat(filepath.Join(folder, shaded))
		return err == nil
	}
	// connect-repl, among Spark 4's jars, is the class path of another program.
	return name == ".git" || name == ".faultline" || name == "connect-repl"
}

func diskSource(file, base string) source {
	name := filepath.Clean(file)
	if base != "" {
		absBase, _ := filepath.Abs(base) // on an error, Rel fails and the name stays
		absFile, _ := filepath.Abs(file)
		if rel, err := filepath.Rel(absBase, absFile); err == nil && filepath.IsLocal(rel) {
			name = rel
		}
	}
	return source{name: filepath.ToSlash(name), onDisk: file, open: func(context.Context) (*contents, error) {
		f, err := os.Open(file)
		if err != nil {
			return nil, err
		}
		info, err := f.Stat()
		if err != nil {
			f.Close()
			return nil, err
		}
		return &contents{io.NewSectionReader(f, 0, info.Size()), func() { f.Close() }}, nil
	}}
}

// inMemory is the largest entry that is unpacked into memory. A larger one goes to a temporary file.
const inMemory = 32 << 20

// unpack gives random access to an archive's entry. The zip reader refuses more bytes than the entry declares.
func unpack(ctx context.Context, entry *zip.File) (*contents, error) {
	size := int64(entry.UncompressedSize64)
	if size <= inMemory {
		var data bytes.Buffer
		err := inflate(entry, &data)
		return inMemoryContents(data.Bytes()), err
	}
	r, err := entry.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer r.Close()
	f, err := os.CreateTemp("", "faultline-inspect-")
	if err != nil {
		return nil, err
	}
	c := &contents{io.NewSectionReader(f, 0, size), func() { f.Close(); os.Remove(f.Name()) }}
	if _, err := io.Copy(f, cancelable{ctx, r}); err != nil {
		c.close()
		return nil, damaged(err)
	}
	return c, nil
}

func inMemoryContents(data []byte) *contents {
	return &contents{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func() {}}
}

// inflate replaces the buffer's bytes with the entry's.
func inflate(entry *zip.File, into *bytes.Buffer) error {
	r, err := entry.Open()
	if err != nil {
		return damaged(err)
	}
	defer r.Close()
	into.Reset()
	into.Grow(int(entry.UncompressedSize64) + bytes.MinRead)
	_, err = into.ReadFrom(r)
	return damaged(err)
}

// damaged explains an error from the zip reader. One from the file system is left as it is.
func damaged(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); err == nil || system {
		return err
	}
	return fmt.Errorf("truncated or corrupt archive (%w)", err)
}

type cancelable struct {
	ctx context.Context
	io.Reader
}

func (c cancelable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}

// parallel calls f for each index below n, and joins the errors in that order.
func parallel(ctx context.Context, n int, f func(i int) error) error {
	errs := make([]error, n)
	var g errgroup.Group
	g.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i := 0; i < n && ctx.Err() == nil; i++ {
		g.Go(func() error {
			errs[i] = panics.Catch(func() error { return f(i) })
			return nil
		})
	}
	return errors.Join(g.Wait(), errors.Join(errs...))
}
