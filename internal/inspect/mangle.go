package inspect

import (
	"fmt"
	"strconv"
	"strings"
)

// mangle spells a name as a JNI symbol does (JNI specification, "Resolving Native Method Names"). It takes a
// class file's modified UTF-8, in which each sequence is one UTF-16 unit, as the escapes need.
func mangle(name string) string {
	var out strings.Builder
	for i := 0; i < len(name); i++ {
		unit := rune(name[i])
		switch {
		case unit >= 0xe0 && i+2 < len(name):
			unit = unit&0x0f<<12 | rune(name[i+1]&0x3f)<<6 | rune(name[i+2]&0x3f)
			i += 2
		case unit >= 0xc0 && i+1 < len(name):
			unit = unit&0x1f<<6 | rune(name[i+1]&0x3f)
			i++
		}
		switch escape := strings.IndexRune("_;[", unit); {
		case 'a' <= unit && unit <= 'z', 'A' <= unit && unit <= 'Z', '0' <= unit && unit <= '9':
			out.WriteRune(unit)
		case unit == '/':
			out.WriteByte('_')
		case escape >= 0:
			out.WriteString("_" + strconv.Itoa(escape+1))
		default:
			fmt.Fprintf(&out, "_0%04x", unit)
		}
	}
	return out.String()
}

// symbols returns the two names that the JVM looks a native method up by: without and with its parameters.
func (m method) symbols(class string) (short, long string) {
	parameters, _, _ := strings.Cut(strings.TrimPrefix(m.descriptor, "("), ")")
	short = "Java_" + mangle(class) + "_" + mangle(m.name)
	return short, short + "__" + mangle(parameters)
}

// isSeparator tells an underscore between two parts of a mangled name from one that starts an escape.
func isSeparator(mangled string, i int) bool {
	return mangled[i] == '_' && (i+1 == len(mangled) || mangled[i+1] < '0' || mangled[i+1] > '3')
}

// cutLast splits a mangled name at its last separator.
func cutLast(mangled string) (before, after string) {
	for i := len(mangled) - 1; i >= 0; i-- {
		if isSeparator(mangled, i) {
			return mangled[:i], mangled[i+1:]
		}
	}
	return "", mangled
}

// splitJNI returns the mangled class and method of a JNI symbol.
func splitJNI(symbol string) (class, method string, ok bool) {
	name, ok := strings.CutPrefix(symbol, "Java_")
	if !ok {
		return "", "", false
	}
	// In "__1" the second underscore starts an escape, for a name such as _get. Before an array parameter,
	// in "___3", it does not.
	for i := 0; i+1 < len(name); i++ {
		if name[i] == '_' && name[i+1] == '_' && isSeparator(name, i+1) {
			name = name[:i]
		}
	}
	class, method = cutLast(name)
	return class, method, class != ""
}

var primitives = map[byte]string{
	'B': "byte", 'C': "char", 'D': "double", 'F': "float", 'I': "int", 'J': "long", 'S': "short", 'Z': "boolean",
}

// String spells the method as in Java source: sum(long[], String).
func (m method) String() string {
	rest, _, _ := strings.Cut(strings.TrimPrefix(m.descriptor, "("), ")")
	var parameters []string
	for {
		element := strings.TrimLeft(rest, "[")
		if element == "" {
			return m.name + "(" + strings.Join(parameters, ", ") + ")"
		}
		brackets := strings.Repeat("[]", len(rest)-len(element))
		name := primitives[element[0]]
		rest = element[1:]
		if element[0] == 'L' {
			name, rest, _ = strings.Cut(rest, ";")
			name = name[strings.LastIndexByte(name, '/')+1:]
		}
		parameters = append(parameters, name+brackets)
	}
}
