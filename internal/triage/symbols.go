package triage

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var mangledSymbol = regexp.MustCompile(`\b_Z\w+`)

// demangleAll makes the C++ symbols in text readable. Some tools print them mangled and others do not.
func demangleAll(text string) string {
	return mangledSymbol.ReplaceAllStringFunc(text, demangleSymbol)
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
