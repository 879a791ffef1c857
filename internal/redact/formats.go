package redact

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// format is a kind of compressed stream.
type format struct {
	signature string
	// open reads the stream's header. It returns no reader if nothing compressed follows.
	open func(*decoders, *window) (io.Reader, error)
}

var formats = []format{
	{"PK\x03\x04", openZipEntry},
	{"\x1f\x8b\x08", openGzip},
	{"BZh", openBzip2},
	{"\xfd7zXZ\x00", openXz},
	{"\x28\xb5\x2f\xfd", openZstd},
}

const maxSignature = 6

// signatureStarts has the first two bytes of each signature.
var signatureStarts = func() (starts [1 << 16]bool) {
	for _, f := range formats {
		starts[uint16(f.signature[0])<<8|uint16(f.signature[1])] = true
	}
	return starts
}()

func formatOf(head []byte) *format {
	for i := range formats {
		if bytes.HasPrefix(head, []byte(formats[i].signature)) {
			return &formats[i]
		}
	}
	return nil
}

// decoders are those that are costly to make, kept for a layer's next stream.
type decoders struct {
	deflate io.ReadCloser
	gzip    gzip.Reader
	zstd    *zstd.Decoder
}

func openGzip(d *decoders, w *window) (io.Reader, error) { return &d.gzip, d.gzip.Reset(w) }

func openBzip2(_ *decoders, w *window) (io.Reader, error) {
	// Three letters turn up in any text, and the decoder takes megabytes, so the first block's mark must follow.
	if !bytes.HasSuffix(w.peek(10), []byte("1AY&SY")) {
		return nil, nil
	}
	return bzip2.NewReader(w), nil
}

func openXz(_ *decoders, w *window) (io.Reader, error) { return xz.NewReader(w) }

// maxZstdWindow is four times what the highest level uses without --long.
const maxZstdWindow = 512 << 20

func openZstd(d *decoders, w *window) (io.Reader, error) {
	if d.zstd != nil {
		return d.zstd, d.zstd.Reset(w)
	}
	// With a concurrency of 1 it starts no goroutine, so it needs no Close.
	var err error
	d.zstd, err = zstd.NewReader(w, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return d.zstd, err
}

// unsupported tells a sound stream that a decoder cannot read from a damaged one, and says what it is.
// A program that reads zstd holds its signature too, so that one counts only where a file could start.
func unsupported(err error, atFileStart bool) string {
	tooWide := errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errZipMethod):
		return "a zip entry that is compressed with Deflate64 or PPMd"
	case tooWide && atFileStart:
		return "a zstd stream with a window of more than 512 MiB"
	case strings.HasPrefix(err.Error(), "xz: ") && strings.Contains(err.Error(), "filter"): // its errors have no types
		return "an xz stream with a filter other than LZMA2"
	}
	return ""
}
