package redact

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// zipHeader is what precedes each entry of a zip file, and so of a jar or a wheel.
type zipHeader struct {
	Signature               uint32
	Version, Flags, Method  uint16
	Time, CRC               uint32
	CompressedSize, Size    uint32
	NameLength, ExtraLength uint16
}

const (
	zipEncrypted   = 1 // a flag
	zipLastVersion = 63
	zipDeflate     = 8
	zipDeflate64   = 9
	zipLZMA        = 14
	zipPPMd        = 98
)

var (
	errZipMethod = errors.New("unsupported compression method")
	errZipEnd    = errors.New("no header follows the entry")
)

// openZipEntry leaves an entry alone that is stored, or whose compression has a signature of its own.
func openZipEntry(d *decoders, w *window) (io.Reader, error) {
	var header zipHeader
	if err := binary.Read(w, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	// A program that reads zip files holds the signature too.
	name := w.peek(int(header.NameLength))
	if byte(header.Version) > zipLastVersion || len(name) == 0 || bytes.IndexByte(name, 0) >= 0 {
		return nil, errors.New("not a zip header")
	}
	headerEnd := len(name) + int(header.ExtraLength)
	w.entryStart = w.offset() + int64(headerEnd)
	if header.Flags&zipEncrypted != 0 {
		return nil, nil
	}
	switch header.Method {
	case zipDeflate:
		w.skip(headerEnd)
		return openDeflate(d, w)
	case zipLZMA:
		w.skip(headerEnd)
		return openZipLZMA(w)
	case zipDeflate64, zipPPMd:
		return nil, errZipMethod
	}
	return nil, nil
}

func openDeflate(d *decoders, w *window) (io.Reader, error) {
	if d.deflate == nil {
		d.deflate = flate.NewReader(w)
	}
	return zipEntry{d.deflate, w}, d.deflate.(flate.Resetter).Reset(w, nil)
}

// openZipLZMA turns zip's header of an LZMA stream into the usual one.
func openZipLZMA(w *window) (io.Reader, error) {
	var header struct {
		Version, Length uint16
		Properties      [5]byte
	}
	if err := binary.Read(w, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	unknownSize := bytes.Repeat([]byte{0xFF}, 8)
	content, err := lzma.NewReader(io.MultiReader(bytes.NewReader(header.Properties[:]), bytes.NewReader(unknownSize), w))
	return zipEntry{content, w}, err
}

// zipEntry fails where its stream seems to end but no zip header follows. An entry that was cut short can take
// the files after it for its own, and has no checksum of its own to show that.
type zipEntry struct {
	content io.Reader
	window  *window
}

func (e zipEntry) Read(p []byte) (int, error) {
	n, err := e.content.Read(p)
	if errors.Is(err, io.EOF) && string(e.window.peek(2)) != "PK" {
		err = errZipEnd
	}
	return n, err
}
