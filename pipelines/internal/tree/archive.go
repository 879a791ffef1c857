package tree

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// Pack writes the folder as a tar file, which keeps the modes and links that a CI artifact would lose.
// It stops at the first file for which check returns an error.
func Pack(dir, file string, check func(name string, content io.Reader) error) error {
	out, err := renameio.NewPendingFile(file, renameio.WithPermissions(0o666), renameio.WithTempDir(filepath.Dir(file)))
	if err != nil {
		return err
	}
	defer func() { _ = out.Cleanup() }()
	buffered := bufio.NewWriter(out)
	w := tar.NewWriter(buffered)
	err = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(name)
		header, err := tar.FileInfoHeader(info, target)
		if err != nil {
			return err
		}
		header.Name = name[len(dir)+1:]
		header.Format = tar.FormatPAX // PAX keeps fractions of a second
		if err := w.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
			return err
		}
		in, err := os.Open(name)
		if err != nil {
			return err
		}
		defer in.Close()
		return check(header.Name, io.TeeReader(in, w))
	})
	if err := errors.Join(err, w.Close(), buffered.Flush()); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
}

// Unpack reverses Pack. Nothing in the file can write outside dir.
func Unpack(file, dir string) error {
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for r := tar.NewReader(bufio.NewReader(in)); ; {
		header, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, r)
		}
		if err != nil {
			return err
		}
	}
}

func unpackEntry(root *os.Root, header *tar.Header, content io.Reader) error {
	name := path.Clean(header.Name)
	mode := header.FileInfo().Mode().Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, mode|0o700)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), root.Chtimes(name, time.Time{}, header.ModTime))
}
