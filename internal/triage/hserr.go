package triage

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"faultline/internal/record"
)

const (
	maxCrashFile = 2 << 20
	maxLibraries = 200
)

// A crash is HotSpot's report of its own death: an hs_err file, or the head of one on the console.
type crash struct {
	record.Crash
	at          verdict // the line that says what happened
	outOfMemory bool
	nullCall    bool // it jumped to address 0
	library     string
	symbol      string // the function in Frame, without arguments
}

var (
	crashBanner = regexp.MustCompile(`# A fatal error has been detected by the Java|# There is insufficient memory for the Java`)
	crashSignal = regexp.MustCompile(`#\s+((SIG[A-Z]+|EXCEPTION_\w+) \(0x\w+\) at pc=(0x\w+).*)`)
	crashReason = regexp.MustCompile(`^#\s+((?:Internal Error|Out of Memory Error|Native memory allocation|fatal error:|guarantee\(|assert\(|Error:).*)`)
	nativeFrame = regexp.MustCompile(`^[CVv] +(?:\[(.*?)\+0x\w+\]|0x\w+)? *(.*?)(?:\+0x\w+)?(?: +\(\S+:\d+\))?$`)
	javaFrame   = regexp.MustCompile(`^[jJA] +(?:\d+%? +)?(?:[cC][12] +|jvmci +)?([\w$./<>]+)\(`)
	mappedFile  = regexp.MustCompile(`^[0-9a-fx]+(?:-[0-9a-f]+ \S+ \S+ \S+ \S+)?\s+(/.*\.(?:so|dylib)[\w.-]*)(?: \(deleted\))?$`)
	mangled     = regexp.MustCompile(`\b_Z\w+`)
	// Libraries in which unrelated faults end alike: in memcpy, free or abort.
	systemLibrary = regexp.MustCompile(`^(?:libc|libm|libstdc\+\+|libgcc_s|libpthread|ld-linux[\w-]*|libsystem_\w+)[.-]`)
)

// readCrash returns nil if the file holds no crash report.
func readCrash(file io.Reader) (*crash, error) {
	text, err := io.ReadAll(io.LimitReader(file, maxCrashFile))
	d := new(document)
	d.add(text, 1)
	i := slices.IndexFunc(d.lines, func(l line) bool { return crashBanner.MatchString(l.text) || crashSignal.MatchString(l.text) })
	if i < 0 {
		return nil, err
	}
	return parseCrash(d, i), err
}

// parseCrash reads the report that starts at line i, and returns nil if none does.
func parseCrash(d *document, start int) *crash {
	if first := d.lines[start].text; !crashBanner.MatchString(first) && !crashSignal.MatchString(first) {
		return nil
	}
	c := &crash{at: d.verdictAt(start, record.JVMCrash), outOfMemory: strings.Contains(d.lines[start].text, "insufficient memory")}
	c.at.cause = strings.TrimLeft(c.at.cause, "# ")
	c.at.identity = nil
	section, pid := "", ""
	for i := start; i < len(d.lines); i++ {
		text := d.lines[i].text
		switch {
		case i < start+25 && section == "" && c.header(d, i):
			pid = cmp.Or(pid, processID.FindString(text))
		case i > start && crashSignal.MatchString(text) && processID.FindString(text) != pid:
			return c // another JVM's; the same one's is its hs_err file, printed later in the log
		case strings.HasPrefix(text, "Native frames:"), strings.HasPrefix(text, "Java frames:"):
			section = "frames"
		case text == "Dynamic libraries:":
			section = "libraries"
		case section == "frames" && c.JavaFrame == "":
			if m := javaFrame.FindStringSubmatch(text); m != nil {
				c.JavaFrame = tidy(m[1], maxCause)
			}
		case section == "libraries" && len(c.Libraries) < maxLibraries && strings.Contains(text, "/"):
			if m := mappedFile.FindStringSubmatch(text); m != nil && !slices.Contains(c.Libraries, tidy(m[1], maxCause)) {
				c.Libraries = append(c.Libraries, tidy(m[1], maxCause))
			}
		}
	}
	return c
}

var processID = regexp.MustCompile(`pid=\d+`)

// header takes in line i if it is one of the comment lines that open a report.
func (c *crash) header(d *document, i int) bool {
	text := d.lines[i].text
	if m := crashSignal.FindStringSubmatch(text); m != nil && c.Signal == "" {
		c.Signal, c.nullCall = m[2], strings.Trim(m[3], "0x") == ""
		c.at.cause, c.at.line = m[1], d.lines[i].number
		return true
	}
	if m := crashReason.FindStringSubmatch(text); m != nil && c.Signal == "" {
		c.outOfMemory = c.outOfMemory || strings.Contains(text, "Out of Memory") || strings.Contains(text, "OutOfMemory")
		if reason, _, _ := strings.Cut(m[1], ", pid="); !strings.HasPrefix(c.at.cause, "There is insufficient") {
			c.at.cause, c.at.line, c.at.identity = m[1], d.lines[i].number, []string{reason}
		}
		return true
	}
	if strings.HasSuffix(text, "# Problematic frame:") && i+1 < len(d.lines) && c.Frame == "" {
		c.setFrame(strings.TrimLeft(d.lines[i+1].text, "# "))
		return true
	}
	return false
}

func (c *crash) setFrame(text string) {
	if m := javaFrame.FindStringSubmatch(text); m != nil {
		c.Frame, c.JavaFrame = tidy(text, maxCause), tidy(m[1], maxCause)
	} else if m := nativeFrame.FindStringSubmatch(text); m != nil {
		c.Frame = tidy(demangled(text), maxCause)
		c.library, c.symbol = path.Base(m[1]), functionName(demangled(m[2]))
	}
}

func demangled(text string) string {
	return mangled.ReplaceAllStringFunc(text, demangleSymbol)
}

// demangleSymbol returns the symbol as it is if it is malformed, which can make the library panic.
func demangleSymbol(symbol string) (name string) {
	defer func() {
		if recover() != nil {
			name = symbol
		}
	}()
	return demangle.Filter(symbol, demangle.MaxLength(12)) // 2^12 bytes
}

// functionName drops a C++ function's template and call arguments, return type and clone suffix, which
// change with the library's version and the compiler's.
func functionName(symbol string) string {
	var b strings.Builder
	depth := 0
	for _, r := range strings.ReplaceAll(symbol, "(anonymous namespace)::", "") {
		if r == '(' && depth == 0 {
			break
		}
		switch {
		case r == '<':
			depth++
		case r == '>' && depth > 0:
			depth--
		case depth == 0:
			b.WriteRune(r)
		}
	}
	name, _, _ := strings.Cut(strings.TrimSpace(b.String()), " [clone")
	name, _, _ = strings.Cut(name[strings.LastIndexByte(name, ' ')+1:], ".")
	return name
}

func (c *crash) verdict(test string) verdict {
	v := c.at
	v.rank, v.test, v.crash = rankFatal, test, &c.Crash
	if c.outOfMemory {
		v.kind, v.identity = record.OutOfMemory, []string{"jvm native memory"}
		v.hint = "The JVM could not get memory from the system: lower -Xmx, or raise the memory limit."
		return v
	}
	named := c.symbol != "" && !systemLibrary.MatchString(c.library)
	byFrame := slices.Concat(v.identity, []string{c.Signal, c.library, c.symbol})
	switch {
	case c.JavaFrame != "" && c.nullCall:
		// Some JDKs show the caller as the problematic frame, and others nothing.
		v.identity = []string{c.Signal, "null", c.JavaFrame}
	case c.JavaFrame != "" && systemLibrary.MatchString(c.library):
		v.identity = []string{c.Signal, "system", c.JavaFrame}
	case c.JavaFrame != "" && (!named || strings.HasPrefix(c.symbol, "jni_")):
		v.identity = append(slices.Clone(byFrame), c.JavaFrame)
	case c.symbol == "" && v.identity == nil:
		// An offset changes with every build, so only the test is left to tell two crashes apart.
		v.identity = append(slices.Clone(byFrame), shortTest(test))
	default:
		v.identity, named = byFrame, false
	}
	if named {
		v.alias = byFrame // what the console alone shows
	}
	if c.nullCall {
		v.hint = "Native code called a null pointer, as when two libraries disagree on a vtable: check that they were built against the same headers."
	}
	return v
}
