package triage

import (
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

const (
	maxCrashFile   = 2 << 20
	maxHeaderLines = 25
	maxLibraries   = 200
)

// A crashReport is what HotSpot writes when it dies: an hs_err file, or the head of one on the console.
type crashReport struct {
	record.Crash
	headline    diagnosis // of the line that says what happened
	outOfMemory bool
	nullCall    bool   // it jumped to address 0
	library     string // the file name in Frame
	symbol      string // the function in Frame, without arguments
}

var (
	crashBanner = regexp.MustCompile(`# A fatal error has been detected by the Java|# There is insufficient memory for the Java`)
	crashSignal = regexp.MustCompile(`#\s+((SIG[A-Z]+|EXCEPTION_\w+) \(0x\w+\) at pc=(0x\w+).*)`)
	crashReason = regexp.MustCompile(`^#\s+((?:Internal Error|Out of Memory Error|Native memory allocation|fatal error:|guarantee\(|assert\(|Error:).*)`)
	processID   = regexp.MustCompile(`pid=\d+`)
	nativeFrame = regexp.MustCompile(`^[CVv] +(?:\[(.*?)\+0x\w+\]|0x\w+)? *(.*?)(?:\+0x\w+)?(?: +\(\S+:\d+\))?$`)
	javaFrame   = regexp.MustCompile(`^[jJA] +(?:\d+%? +)?(?:[cC][12] +|jvmci +)?([\w$./<>]+)\(`)
	mappedFile  = regexp.MustCompile(`^[0-9a-fx]+(?:-[0-9a-f]+ \S+ \S+ \S+ \S+)?\s+(/.*\.(?:so|dylib)[\w.-]*)(?: \(deleted\))?$`)
	// Libraries in which unrelated faults end alike: in memcpy, free or abort.
	systemLibrary = regexp.MustCompile(`^(?:libc|libm|libstdc\+\+|libgcc_s|libpthread|ld-linux[\w-]*|libsystem_\w+)[.-]`)
)

// readCrash returns nil if the file holds no crash report.
func readCrash(file io.Reader) (*crashReport, error) {
	text, err := io.ReadAll(io.LimitReader(file, maxCrashFile))
	d := new(document)
	d.add(text, 1)
	i := slices.IndexFunc(d.lines, startsCrash)
	if i < 0 {
		return nil, err
	}
	return parseCrash(d, i), err
}

func startsCrash(l line) bool {
	return crashBanner.MatchString(l.text) || crashSignal.MatchString(l.text)
}

// parseCrash reads the report that begins at line start, and returns nil if none does.
func parseCrash(d *document, start int) *crashReport {
	if !startsCrash(d.lines[start]) {
		return nil
	}
	c := &crashReport{
		headline:    d.diagnosisAt(start, record.JVMCrash),
		outOfMemory: strings.Contains(d.lines[start].text, "insufficient memory"),
	}
	c.headline.cause = strings.TrimLeft(c.headline.cause, "# ")
	c.headline.identity = nil
	const (
		inHeader = iota
		inFrames
		inLibraries
	)
	section := inHeader
	pid := ""
	for i := start; i < len(d.lines); i++ {
		text := d.lines[i].text
		switch {
		case i < start+maxHeaderLines && section == inHeader && c.readHeaderLine(d, i):
			pid = cmp.Or(pid, processID.FindString(text))
		case i > start && crashSignal.MatchString(text) && processID.FindString(text) != pid:
			return c // another JVM's report; one with the same pid is this JVM's hs_err file, printed later
		case strings.HasPrefix(text, "Native frames:"), strings.HasPrefix(text, "Java frames:"):
			section = inFrames
		case text == "Dynamic libraries:":
			section = inLibraries
		case section == inFrames && c.JavaFrame == "":
			m := javaFrame.FindStringSubmatch(text)
			if m != nil {
				c.JavaFrame = sanitize(m[1], maxCause)
			}
		case section == inLibraries && len(c.Libraries) < maxLibraries && strings.Contains(text, "/"):
			m := mappedFile.FindStringSubmatch(text)
			if m != nil && !slices.Contains(c.Libraries, sanitize(m[1], maxCause)) {
				c.Libraries = append(c.Libraries, sanitize(m[1], maxCause))
			}
		}
	}
	return c
}

// readHeaderLine takes in line i if it is one of the comment lines that open a report, and says whether it was.
func (c *crashReport) readHeaderLine(d *document, i int) bool {
	l := d.lines[i]
	signal := crashSignal.FindStringSubmatch(l.text)
	reason := crashReason.FindStringSubmatch(l.text)
	switch {
	case signal != nil && c.Signal == "":
		c.Signal = signal[2]
		c.nullCall = strings.Trim(signal[3], "0x") == ""
		c.headline.cause = signal[1]
		c.headline.line = l.number
	case reason != nil && c.Signal == "":
		c.outOfMemory = c.outOfMemory || containsAny(l.text, []string{"Out of Memory", "OutOfMemory"})
		// That banner says more than the failed allocation does.
		if !strings.HasPrefix(c.headline.cause, "There is insufficient") {
			withoutPID, _, _ := strings.Cut(reason[1], ", pid=")
			c.headline.cause = reason[1]
			c.headline.line = l.number
			c.headline.identity = []string{withoutPID}
		}
	case strings.HasSuffix(l.text, "# Problematic frame:") && i+1 < len(d.lines) && c.Frame == "":
		c.setFrame(strings.TrimLeft(d.lines[i+1].text, "# "))
	default:
		return false
	}
	return true
}

func (c *crashReport) setFrame(text string) {
	java := javaFrame.FindStringSubmatch(text)
	native := nativeFrame.FindStringSubmatch(text)
	switch {
	case java != nil:
		c.Frame = sanitize(text, maxCause)
		c.JavaFrame = sanitize(java[1], maxCause)
	case native != nil:
		c.Frame = sanitize(demangleAll(text), maxCause)
		c.library = path.Base(native[1])
		c.symbol = functionName(demangleAll(native[2]))
	}
}

// diagnosis identifies the crash by its native function, or by the Java frame where that function says too little.
func (c *crashReport) diagnosis(test string) diagnosis {
	diag := c.headline
	diag.rank = rankFatal
	diag.test = test
	diag.crash = &c.Crash
	if c.outOfMemory {
		diag.kind = record.OutOfMemory
		diag.identity = []string{"jvm native memory"}
		diag.hint = "The JVM could not get memory from the system: lower -Xmx, or raise the memory limit."
		return diag
	}
	if c.nullCall {
		diag.hint = "Native code called a null pointer, as when two libraries disagree on a vtable: check that they were built against the same headers."
	}

	hasOwnSymbol := c.symbol != "" && !systemLibrary.MatchString(c.library)
	byNativeFrame := slices.Concat(diag.identity, []string{c.Signal, c.library, c.symbol})
	switch {
	case c.JavaFrame != "" && c.nullCall:
		// Some JDKs show the caller as the problematic frame, and others nothing.
		diag.identity = []string{c.Signal, "null", c.JavaFrame}
	case c.JavaFrame != "" && systemLibrary.MatchString(c.library):
		diag.identity = []string{c.Signal, "system", c.JavaFrame}
	case c.JavaFrame != "" && (!hasOwnSymbol || strings.HasPrefix(c.symbol, "jni_")):
		diag.identity = append(slices.Clone(byNativeFrame), c.JavaFrame)
	case c.symbol == "" && diag.identity == nil:
		// An offset changes with every build, so only the test is left to tell two crashes apart.
		diag.identity = append(slices.Clone(byNativeFrame), shortTestName(test))
	default:
		diag.identity = byNativeFrame
		return diag
	}
	if hasOwnSymbol {
		diag.aliasIdentity = byNativeFrame // the console alone shows no Java frame
	}
	return diag
}
