package releases

import (
	"archive/tar"
	"archive/zip"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// readCondaInfo returns the files that may name a package's source. It reads little else, since a package may have
// gigabytes.
func readCondaInfo(ctx context.Context, address string, size int64) (map[string][]byte, error) {
	open := remoteFile(func(offset int64) (io.ReadCloser, error) { return openAt(ctx, address, offset) })
	if strings.HasSuffix(address, ".tar.bz2") {
		packed, err := open(0)
		if err != nil {
			return nil, err
		}
		defer packed.Close()
		return readCondaTar(bzip2.NewReader(packed))
	}

	archive, err := zip.NewReader(open, size)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(archive.File, func(member *zip.File) bool { return strings.HasPrefix(member.Name, "info-") })
	if i < 0 {
		return nil, errors.New("the package has no metadata")
	}
	member := archive.File[i]
	offset, err := member.DataOffset()
	if err != nil {
		return nil, err
	}
	// The format stores its members as they are, so one request gets all of it.
	packed, err := open(offset)
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	plain, err := zstd.NewReader(io.LimitReader(packed, int64(member.CompressedSize64)))
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return readCondaTar(plain)
}

func readCondaTar(plain io.Reader) (map[string][]byte, error) {
	files := map[string][]byte{}
	archive := tar.NewReader(plain)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(header.Name, "./")
		if slices.Contains([]string{condaAbout, condaRecipe, rattlerRecipe}, name) {
			if files[name], err = io.ReadAll(io.LimitReader(archive, maxAnswer)); err != nil {
				return nil, err
			}
		}
		if files[condaAbout] != nil && len(files) > 1 {
			return files, nil // a package has only one of the recipes
		}
	}
}

// remoteFile opens a file at an offset.
type remoteFile func(offset int64) (io.ReadCloser, error)

func (open remoteFile) ReadAt(data []byte, offset int64) (int, error) {
	rest, err := open(offset)
	if err != nil {
		return 0, err
	}
	defer rest.Close()
	n, err := io.ReadFull(rest, data)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// openAt opens an http, https or file URL at an offset.
func openAt(ctx context.Context, address string, offset int64) (io.ReadCloser, error) {
	if path, isLocal := strings.CutPrefix(address, "file://"); isLocal {
		if plain, err := url.PathUnescape(path); err == nil {
			path = plain
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		_, _ = file.Seek(offset, io.SeekStart) // only a pipe cannot
		return file, nil
	}
	response, err := request(ctx, address, func(r *http.Request) { r.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset)) })
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK { // the server knows no ranges
		_, err = io.CopyN(io.Discard, response.Body, offset)
	}
	if err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response.Body, nil
}
