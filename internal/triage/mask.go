package triage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"faultline/internal/version"
)

// A maskRule replaces one kind of text that varies between runs.
type maskRule struct {
	schemeRange
	re          *regexp.Regexp
	replacement string
	replaceFunc func(match string) string // instead of replacement
	literals    []string                  // every match holds one of these, which spares most texts the regular expression
}

func (m maskRule) needs(literals ...string) maskRule {
	m.literals = literals
	return m
}

// maskRules apply in order. Digits that are part of a name stay, so that test_int8 is not test_int16.
var maskRules = sync.OnceValue(func() []maskRule {
	replace := func(expr, replacement string) maskRule {
		return maskRule{re: regexp.MustCompile(expr), replacement: replacement}
	}
	replaceFunc := func(expr string, fn func(string) string) maskRule {
		return maskRule{re: regexp.MustCompile(expr), replaceFunc: fn}
	}
	return []maskRule{
		// Quotation marks, which depend on the locale.
		replace("[‘’`\"“”]", "'").needs("‘", "’", "`", `"`, "“", "”"),
		// What tools append to a message.
		replace(` -> \[Help \d+\]| \(\w+\.(?:scala|java):\d+\)$| \[-[Wf][\w=+-]+\]$| \(core dumped\)`, "").needs(" -> ", " (", " [-"),
		// Dates.
		replace(`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d+ )?[A-Z][a-z]{2}\b|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d+\b|\d [AP]M\b`, "0").
			needs("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Ma", "Apr", "Ju", "Aug", "Sep", "Oct", "Nov", "Dec", " AM", " PM"),
		// The scheme and host of a URL.
		replace(`\b[a-z][a-z0-9+]*://[^\s/'()]*`, " /").needs("://"),
		// UUIDs.
		replace(`(?i)[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}`, "0").needs("-", "_"),
		// A ClassCastException, as JDK 8 words it.
		replace(`class (\S+ cannot be cast to )class (\S+).*`, "$1$2").needs(" cannot be cast"),
		// Spark's task and executor.
		replace(`\(TID \d+[^)]*\)(?: \([^)]*executor[^)]*\))?`, "").needs("(TID"),
		// mktemp's names.
		replaceFunc(`/tmp/[\w-]+[.-][A-Za-z0-9]{6,10}\b`, maskTempName).needs("/tmp/"),
		// Of a path, only the file's name stays.
		replace(`(^|[\s'(\[=<,:])(?:[A-Z]:\\|~?/|\.\.?/)(?:[^\s/\\'():,]*[/\\])*`, "$1").needs("/", `:\`),
		replace(`(?:[\w.+-]+/)+([\w.+-]+\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp|inl|o|so|a|py|java|scala|jar|txt|cmake|log|xml))\b`, "$1").needs("/"),
		// Other temporary names.
		replace(`\btmp[._-]?\w{6,}|\bcc\w{6}\.(?:o|s|ltrans\w*)\b|\b(?:pip-[a-z]+(?:-[a-z]+)?|cmTC|TryCompile)[_-]\w+|\bpart-\d[\w-]+`, "tmp").
			needs("tmp", ".o", ".s", ".ltrans", "pip-", "cmTC", "TryCompile", "part-"),
		replaceFunc(`\b[A-Za-z][\w-]*[.-][A-Za-z0-9]{6,10}\b`, maskRandomSuffix).needs(".", "-"),
		// Hosts and ports.
		replaceFunc(`\b[A-Za-z][\w-]*(?:\.[\w-]+)*:\d{2,5}\b`, maskHost),
		replace(`\b(?:ip|runner|node|worker|host|executor|fv-az|gpu)-?\d[\w.-]*`, "0").
			needs("ip", "runner", "node", "worker", "host", "executor", "fv-az", "gpu"),
		// Addresses and hashes.
		replace(`0[xX][0-9a-fA-F]+|@[0-9a-f]{5,}\b`, "0").needs("0x", "0X", "@"),
		replaceFunc(`\b[0-9a-f]{7,}\b`, maskHash),
		// Numbers that name an error stay: joined to the word, they escape the masks below.
		replace(`(?i)\b(code|signal|status|errno|xid|error)[ :=]+(\d{1,3})\b([^.:]|$)`, "${1}_is$2$3"),
		// C++ inline namespaces and ABI tags.
		replace(`\b(?:CUB|THRUST)_\d+\w*::|\b__\d+::|\b__cxx11::|\[abi:\w+\]`, "").needs("::", "[abi:"),
		// Scala suffixes.
		replace(`_(?:2\.1\d|3\b)`, "").needs("_2.1", "_3"),
		// A version that is joined to its product's name.
		replace(`(?i)(^|[^a-z])(jdk|openjdk|java|cuda|cu|scala|spark|hadoop|gcc|g\+\+|clang|python|py|cp|cpython|sm|compute|GLIBC|GLIBCXX|CXXABI|debian|ubuntu|rocky|rockylinux)[-_]?\d[\d.]*`, "$1$2"),
		// Generated names: lambdas, anonymous classes, Py4J's objects and Spark's columns.
		replace(`\$\$Lambda[\w$/]*|\$\d+`, "$$").needs("$"),
		replace(`\bo\d+\.|#\d+L?\b`, ""),
		// Versions and long numbers.
		replace(`\d+(?:\.\d+)+(?:[-+_.]?(?i:snapshot|final|release|(?:rc|m|a|b|alpha|beta|dev|post|preview)\.?\d*\b|\d+))*|\d{4,}`, "0"),
		// Other numbers, with their units.
		replace(`(?i)(?:\B-|\bv|\b)\d\w*(?:[-+]\d+)?(?: ?(?:[kmgt]i?b|bytes?|ms|s|(?:milli)?seconds?|minutes?|min)\b)?`, "0"),
		// Runs of masked numbers, such as a time of day.
		replace(`0(?:[\s.,:/_+-]*0)+`, "0"),
		// A shared library's version.
		replace(`[-_.]?0*(\.so)[.0]*`, "$1").needs(".so"),
		// The slashes in a class's name.
		replace(`\b/\b`, ".").needs("/"),
		// White space.
		replace(`\s+`, " "),
	}
})

// mask removes from s what differs between two occurrences of one fault.
func mask(scheme int, s string, values []string) string {
	s = demangleAll(s[:min(len(s), maxLine)])
	s = maskValues(s, values)
	for _, m := range maskRules() {
		switch {
		case !m.inScheme(scheme), m.literals != nil && !containsAny(s, m.literals):
		case m.replaceFunc != nil:
			s = m.re.ReplaceAllStringFunc(s, m.replaceFunc)
		default:
			s = m.re.ReplaceAllString(s, m.replacement)
		}
	}
	s = strings.Trim(s, " .:")
	return s[:min(len(s), 400)]
}

var (
	digit    = regexp.MustCompile(`\d`)
	hashLike = regexp.MustCompile(`^[0-9a-f]{7,}$`)
	// Masking these would make one message differ between the cell that has the value and those that do not.
	commonWord = regexp.MustCompile(`(?i)^(?:[a-z]{1,3}|true|false|none|null|auto|default|main|master|latest|stable|debug|release|static|shared|` +
		`local|native|host|device|test|java|scala|spark|cuda|python|linux|enabled|disabled)$`)
)

// maskValues masks the cell's own values, so that one fault has one signature in all cells.
func maskValues(s string, values []string) string {
	// One value may be part of another.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, v := range slices.SortedFunc(slices.Values(values), longestFirst) {
		switch {
		case hashLike.MatchString(v): // a log may abbreviate it
			s = regexp.MustCompile(`\b`+v[:7]+`[0-9a-f]*\b`).ReplaceAllString(s, "0")
		case len(v) < 2 || !strings.Contains(s, v):
		case version.Is(v) && !strings.ContainsAny(v, "!:"): // maskRules know versions, but not their epochs
		case strings.HasPrefix(v, "/"):
			s = strings.ReplaceAll(s, strings.TrimSuffix(v, "/"), "/dir")
		case commonWord.MatchString(v):
			s = maskWord(s, `(=)`, v) // only as a setting's value
		default:
			s = maskWord(s, `(^|[^A-Za-z0-9])`, v)
		}
	}
	return s
}

// maskWord masks word where it follows the group before. It gets a number's mask, since a bisect may put
// a release or a hash in its place.
func maskWord(s, before, word string) string {
	re, err := regexp.Compile(before + regexp.QuoteMeta(word) + `($|[^A-Za-z0-9.]|\.\D|\.$)`)
	if err != nil { // the value is not UTF-8
		return s
	}
	return re.ReplaceAllString(s, "${1}0${2}")
}

// maskHash spares short words that are made of hexadecimal letters, such as "defaced".
func maskHash(s string) string {
	if digit.MatchString(s) || len(s) >= 12 {
		return "0"
	}
	return s
}

var sourceFile = regexp.MustCompile(`\.(?:c|cc|cpp|cxx|cu|cuh|h|hpp|inl|py|java|scala|txt|cmake|sh):`)

// maskHost masks "name:number" if the name looks like a host's, and not like a source file or a plain word.
func maskHost(s string) string {
	name, _, _ := strings.Cut(s, ":")
	likeHost := strings.ContainsAny(name, ".-") || digit.MatchString(name) || strings.HasPrefix(name, "localhost")
	if likeHost && !sourceFile.MatchString(s) {
		return "0"
	}
	return s
}

func maskTempName(s string) string {
	cut := strings.LastIndexAny(s, ".-") + 1
	suffix := s[cut:]
	if strings.ToLower(suffix) == suffix && !digit.MatchString(suffix) {
		return s // an extension
	}
	return s[:cut] + "0"
}

// maskRandomSuffix recognizes mktemp's names by how often they switch between digits, capitals and small letters.
func maskRandomSuffix(s string) string {
	// In ASCII, digits, capitals and small letters each lie in their own block of 32.
	const (
		capitals     = 'A' / 32
		smallLetters = 'a' / 32
	)
	cut := strings.LastIndexAny(s, ".-") + 1
	suffix := s[cut:]
	switches := 0
	for i := 1; i < len(suffix); i++ {
		from := suffix[i-1] / 32
		to := suffix[i] / 32
		startsWord := from == capitals && to == smallLetters
		if from != to && !startsWord {
			switches++
		}
	}
	if switches >= 3 && digit.MatchString(suffix) && !wordOrTypeName.MatchString(suffix) {
		return s[:cut] + "0"
	}
	return s
}

var wordOrTypeName = regexp.MustCompile(`[a-z]{4}|Int\d|Utf\d|Fp\d`)

var (
	testParameters = regexp.MustCompile(`\[.*\]`)
	testPackage    = regexp.MustCompile(`^(?:\S+\.py::|(?:[a-z_][\w-]*\.)+)`)
	// What varies in a test's name: seeds, addresses, versions and temporary paths, but not its own small numbers.
	variesInTestName = regexp.MustCompile(`(?i)(?:/[\w.-]+){2,}|0x[0-9a-f]+|@[0-9a-f]{5,}|\b[0-9a-f]{12,}\b|\d+(?:\.\d+)+(?:-(?:snapshot|rc\d+|m\d+))?|seed[=:]? ?\d+|\d{5,}|, INJECT_OOM`)
)

// shortTestName drops the package or file, which a console and a report spell differently.
func shortTestName(name string) string {
	name = testPackage.ReplaceAllString(name, "")
	name = strings.TrimSuffix(name, "()")
	return strings.ReplaceAll(name, "::", ".")
}

// maskTestName masks less than mask does, because test_size[1] and test_size[2] are different tests.
func maskTestName(name string, values []string) string {
	name = testParameters.ReplaceAllStringFunc(shortTestName(name), func(parameters string) string {
		return maskValues(parameters, values)
	})
	return variesInTestName.ReplaceAllStringFunc(name, func(s string) string {
		if s[0] == ',' {
			return "" // ", INJECT_OOM", which only some runs have
		}
		return "0"
	})
}
