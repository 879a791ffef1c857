package reprolock

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxUnpacked bounds what a lock may unpack to, in bytes.
const maxUnpacked = 16 << 20

// A compressor takes a megabyte, and a report packs a lock for each of thousands of cells.
var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// JSON returns what String packs. The HTML page packs it in the browser, since locks compress far better together.
func (l *Lock) JSON() string {
	data, _ := json.Marshal(l) // plain data cannot fail
	return string(data)
}

// String returns the lock as a word that needs no quotes: JSON, compressed with zlib, in base64 for URLs.
func (l *Lock) String() string {
	var packed bytes.Buffer
	zip := compressors.Get().(*zlib.Writer)
	defer compressors.Put(zip)
	zip.Reset(&packed)
	_, _ = io.WriteString(zip, l.JSON()) // a buffer takes everything
	_ = zip.Close()
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

var errDamaged = errors.New("it is cut short or damaged; copy the whole command again")

// Parse reads what String wrote. It ignores white space, which a mail program may have added.
func Parse(text string) (*Lock, error) {
	word := strings.Join(strings.Fields(text), "")
	zip, err := zlib.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(word)))
	if err != nil {
		return nil, errDamaged
	}
	data, err := io.ReadAll(io.LimitReader(zip, maxUnpacked))
	if err != nil {
		return nil, errDamaged
	}
	var l Lock
	err = json.Unmarshal(data, &l)
	if l.Format > format {
		return nil, fmt.Errorf("it is in format %d, but this Faultline reads up to %d; upgrade it", l.Format, format)
	}
	if err != nil || l.ID == "" || l.Example == "" {
		return nil, errDamaged
	}
	return &l, nil
}
