package container

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"faultline/internal/state"
	"faultline/pipelines/internal/engine"
)

// contents returns engine.Base's Contents. It reads the whole image, so the answer is stored by the image's layers. Those
// stay the same in a cached build, which the ID does not under Docker's containerd store.
func (r *runtime) contents(ctx context.Context, image imageInfo) (string, error) {
	dir, err := r.State.Make("cache", "images")
	if err != nil {
		return "", err
	}
	layers := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", image.RootFS.Layers, image.Config, engine.Volatile))
	stored := filepath.Join(dir, fmt.Sprintf("contents-%x.json", layers[:12]))
	var known string
	if data, err := os.ReadFile(stored); err == nil && json.Unmarshal(data, &known) == nil {
		return known, nil
	}
	files, err := r.listFiles(ctx, image)
	if err != nil {
		return "", fmt.Errorf("cannot read the built image: %w", err)
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q\n", image.Config)
	slices.Sort(files)
	for _, file := range files {
		fmt.Fprintln(sum, file)
	}
	contents := fmt.Sprintf("sha256:%x", sum.Sum(nil))
	return contents, state.WriteJSON(stored, contents)
}

// listFiles describes the files of a container that never starts, so the image needs no tool for it.
func (r *runtime) listFiles(ctx context.Context, image imageInfo) ([]string, error) {
	r.noteUse(image)
	name := "faultline-" + engine.Nonce()
	defer r.removeContainer(name)
	if _, err := r.output(ctx, slices.Concat([]string{"create", "--name", name}, r.commonArgs(image), []string{image.ID})...); err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := r.command(ctx, "export", name)
	cmd.Stderr = &stderr
	archive, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	files, readErr := describeFiles(archive)
	_, _ = io.Copy(io.Discard, archive) // or else the program would never end
	if err := cmd.Wait(); err != nil {
		return nil, fmt.Errorf("%s export: %w: %s", r.name, err, lastLine(stderr.String()))
	}
	return files, readErr
}

// describeFiles returns a line for each file of a tar archive that is not volatile.
func describeFiles(archive io.Reader) (files []string, err error) {
	entries := tar.NewReader(archive)
	buffer := make([]byte, 1<<20)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		name := path.Clean("/" + header.Name)[1:]
		if slices.ContainsFunc(engine.Volatile, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			continue
		}
		sum := sha256.New()
		if _, err := io.CopyBuffer(sum, entries, buffer); err != nil {
			return nil, err
		}
		files = append(files, fmt.Sprintf("%q %c %o %d:%d %q %x", name, header.Typeflag, header.Mode, header.Uid, header.Gid, header.Linkname, sum.Sum(nil)))
	}
}
