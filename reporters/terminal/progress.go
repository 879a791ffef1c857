package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"faultline/internal/record"
	"faultline/reporters/internal/text"
	"faultline/reporters/internal/view"
)

const (
	redrawEvery = 200 * time.Millisecond
	// Some CI systems end a job that has long been silent, and people wonder much sooner.
	heartbeatEvery = time.Minute
	maxRunningRows = 8
)

// Progress shows a run as it goes. Each cell that ends gets a line. On a terminal, the cells at work and the time
// left stand below those lines; in a pipe, a line says the same after each quiet minute.
type Progress struct {
	palette
	w    io.Writer
	live bool
	stop chan struct{}

	mu          sync.Mutex
	closed      bool
	drawn       int // rows of live status on the screen
	lastLine    time.Time
	running     []*task
	total, done int
	jobs        int
	expected    time.Duration
	spent       time.Duration // by the cells that have ended
	measured    int           // how many those are, less the ones that took no work
}

type task struct {
	id, label, doing string
	started          time.Time
}

// NewProgress starts showing progress on w. Close ends it.
func NewProgress(w io.Writer) *Progress {
	p := &Progress{
		palette: newPalette(w), w: w, stop: make(chan struct{}), lastLine: time.Now(),
		live: terminalWidth(w) > 0 && os.Getenv("TERM") != "dumb",
	}
	go p.tick()
	return p
}

// Handle shows an event. Many goroutines may call it at once.
func (p *Progress) Handle(e record.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.Kind == record.EventPlanned:
		p.total = e.Total
		p.jobs = max(1, e.Jobs)
		p.expected = e.Expected
		p.done = 0
		p.spent = 0
		p.measured = 0
	case e.Kind == record.EventNote:
		p.print(Safe(e.Text))
	case e.Kind == record.EventProbe:
		line := p.dim("probe") + " "
		if e.Cell != nil {
			p.end(e.Cell)
			line += text.Line(view.Label(nil, e.Cell)) + ": "
		}
		p.print(line + text.Line(e.Text))
	case e.Cell == nil:
	case e.Kind == record.EventStage:
		p.begin(e.Cell).doing = strings.Trim(string(e.Stage)+": "+e.Text, ": ")
	case e.Kind == record.EventDone:
		p.finish(e.Cell)
	}
}

// Close takes the live status off the screen. Later events still get their lines.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.closed = true
		close(p.stop)
		p.draw("")
	}
}

func (p *Progress) begin(c *record.Cell) *task {
	if i := slices.IndexFunc(p.running, func(t *task) bool { return t.id == c.ID }); i >= 0 {
		return p.running[i]
	}
	t := &task{id: c.ID, label: view.Label(nil, c), started: time.Now()}
	p.running = append(p.running, t)
	return t
}

func (p *Progress) end(c *record.Cell) {
	p.running = slices.DeleteFunc(p.running, func(t *task) bool { return t.id == c.ID })
}

func (p *Progress) finish(c *record.Cell) {
	p.end(c)
	if p.done >= p.total {
		return // a bisect's probe, which EventProbe tells of
	}
	p.done++
	note := view.Seconds(c.Seconds)
	switch {
	case c.Resumed:
		note = "resumed"
	case c.Status == record.Skipped:
		note = c.Reason
	default:
		p.spent += time.Duration(c.Seconds * float64(time.Second))
		p.measured++
	}
	if c.Failure != nil {
		note += ", " + string(c.Failure.Kind)
	}
	if more := len(c.Failures) - 1 + view.Unlisted(c); len(c.Failures) > 0 && more > 0 {
		note += " and " + view.Count(more, "more failure")
	}
	p.print(fmt.Sprintf("%s %s%s  %s", p.dim(fmt.Sprintf("[%*d/%d]", len(fmt.Sprint(p.total)), p.done, p.total)),
		pad(p.status(c.Status), 10), text.Line(view.Label(nil, c)), p.dim(note)))
}

func (p *Progress) tick() {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		if p.live {
			p.draw("")
		} else if !p.closed && len(p.running) > 0 && time.Since(p.lastLine) >= heartbeatEvery {
			p.print(strings.Join(p.statusRows(), "\n"))
		}
		p.mu.Unlock()
	}
}

func (p *Progress) print(lines string) {
	p.lastLine = time.Now()
	p.draw(lines + "\n")
}

// draw replaces the live status with lines and a fresh status, in one write so that nothing flickers.
func (p *Progress) draw(lines string) {
	if p.drawn > 0 {
		lines = "\r" + ansi.CursorUp(p.drawn) + ansi.EraseScreenBelow + lines
	}
	p.drawn = 0
	if p.live && !p.closed && (len(p.running) > 0 || p.done < p.total) {
		columns := terminalWidth(p.w)
		for _, row := range p.statusRows() {
			lines += ansi.Truncate(row, columns-1, "…") + "\n" // a row that wrapped could not be erased
			p.drawn++
		}
	}
	if lines != "" {
		_, _ = io.WriteString(p.w, lines) // a closed pipe must not stop the run
	}
}

func (p *Progress) statusRows() []string {
	var rows []string
	for _, t := range view.First(p.running, maxRunningRows) {
		rows = append(rows, "  "+text.Line(t.label)+"  "+p.dim(t.doing+", "+view.Seconds(time.Since(t.started).Seconds())))
	}
	status := fmt.Sprintf("%d running", len(p.running))
	if p.done < p.total {
		status = fmt.Sprintf("%d of %d done, %s", p.done, p.total, status)
		if left := p.timeLeft(); left >= time.Second {
			status += ", about " + view.Seconds(left.Round(time.Second).Seconds()) + " left"
		}
	}
	return append(rows, p.bold(status))
}

// timeLeft takes the history's word for a cell's duration until this run has shown its own pace.
func (p *Progress) timeLeft() time.Duration {
	samples := p.measured
	sum := p.spent
	if p.expected > 0 {
		samples += p.jobs
		sum += p.expected / time.Duration(p.total) * time.Duration(p.jobs)
	}
	each := sum / time.Duration(cmp.Or(samples, 1))
	cells := p.total - p.done
	work := each * time.Duration(cells)
	for _, t := range p.running {
		work -= min(each, time.Since(t.started))
	}
	return work / time.Duration(min(p.jobs, cells))
}
