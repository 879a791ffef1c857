package tracing

import (
	"context"
	"fmt"
	"sync"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/otel/log"
	"go.opentelemetry.io/otel/log/global"
)

const (
	// A collector gets the start of a step's output as it comes, and the end afterwards. The cell's log has it all.
	headBytes = 4 << 20
	tailBytes = 256 << 10
	// summaryBytes is how much of the end goes on the span itself.
	summaryBytes = 8 << 10

	// Writes are gathered into records, since a record for each line would overflow the exporter's queue.
	recordBytes = 16 << 10
	recordDelay = 100 * time.Millisecond
)

// output sends what a step prints as log records of its span, in the form that Dagger shows as a process's output.
type output struct {
	ctx context.Context // has the span

	mu      sync.Mutex
	total   int
	pending []byte      // of the head
	timer   *time.Timer // sends pending; nil if none is running
	tail    []byte      // at least the last tailBytes
}

func (o *output) add(p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if room := headBytes - o.total; room > 0 {
		o.pending = append(o.pending, p[:min(room, len(p))]...)
		if o.timer == nil {
			o.timer = time.AfterFunc(recordDelay, o.sendPending)
		}
	}
	o.total += len(p)
	o.tail = append(o.tail, p...)
	if len(o.tail) > 2*tailBytes {
		o.tail = append(o.tail[:0], last(o.tail, tailBytes)...)
	}
}

func (o *output) sendPending() {
	o.mu.Lock()
	defer o.mu.Unlock()
	whole := wholeCharacters(o.pending)
	o.send(whole)
	o.pending = o.pending[len(whole):]
	o.timer = nil
}

// close sends what is left, and returns the end of the output.
func (o *output) close() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	rest := o.pending
	o.pending = nil
	afterHead := max(0, o.total-headBytes)
	if afterHead > tailBytes {
		rest = fmt.Appendf(rest, "\n== %d bytes are only in the cell's log\n", afterHead-tailBytes)
	}
	o.send(append(rest, last(o.tail, min(afterHead, tailBytes))...))
	o.emit("", log.Bool("stdio.eof", true))
	return validText(string(last(o.tail, summaryBytes)))
}

func (o *output) send(text []byte) {
	for len(text) > 0 {
		part := text
		if len(part) > recordBytes {
			part = wholeCharacters(part[:recordBytes])
		}
		o.emit(validText(string(part)))
		text = text[len(part):]
	}
}

func (o *output) emit(text string, attributes ...log.KeyValue) {
	var record log.Record
	record.SetTimestamp(time.Now())
	record.SetBody(log.StringValue(text))
	record.AddAttributes(log.Int("stdio.stream", 1))
	record.AddAttributes(attributes...)
	global.Logger(scope).Emit(o.ctx, record)
}

func last(text []byte, n int) []byte { return text[max(0, len(text)-n):] }

// wholeCharacters leaves out a character whose last bytes are still to come.
func wholeCharacters(text []byte) []byte {
	for i := max(0, len(text)-utf8.UTFMax+1); i < len(text); i++ {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
