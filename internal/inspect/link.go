package inspect

import (
	"debug/elf"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/record"
)

var (
	// systemLibrary matches the libraries that version all their symbols, so that an import with no version
	// is not from one of them.
	systemLibrary = regexp.MustCompile(`^(lib(c|m|dl|rt|pthread|util|resolv|stdc\+\+|gcc_s|gomp|atomic)\.so\.\d+|ld-linux.*|ld64\.so.*)$`)
	systemVersion = regexp.MustCompile(`^(GLIBC|GLIBCXX|CXXABI|GCC)_`)
	// hostSymbol matches what libraries leave to the process that loads them, often without linking to it.
	hostSymbol = regexp.MustCompile(`^(_?Py|JNI_|JVM_|JNU_|__|_Unwind_|pthread_|shm_|sem_|clock_|omp_|GOMP_|_Z(n[wa]|d[la])|` +
		`_Z(T[VISTh])?N?K?(S[tabsiod]|10__cxxabiv1|9__gnu_cxx)|dl(open|sym|close|error|addr)$|` +
		`(a?(sin|cos|tan)h?|atan2|sincos|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|ceil|floor|l*round|l*rint|trunc|fmod|fma|fmin|fmax|erfc?|[lt]gamma)[fl]?$)`)
)

// nearest returns the candidates that b could load: those for its machine and, if any are in its own folder,
// only those.
func nearest(b *binary, candidates []*binary) []*binary {
	candidates = filtered(candidates, func(c *binary) bool { return c != b && c.machine == b.machine })
	if beside := filtered(candidates, func(c *binary) bool { return path.Dir(c.name) == path.Dir(b.name) }); len(beside) > 0 {
		return beside
	}
	return candidates
}

// missingSymbols finds symbols that a binary expects of a sibling among the inputs, and that none exports.
func missingSymbols(inv *inventory) []record.Finding {
	byName := map[string][]*binary{}
	for _, b := range inv.binaries {
		byName[b.linkName()] = append(byName[b.linkName()], b)
		if b.base() != b.linkName() {
			byName[b.base()] = append(byName[b.base()], b)
		}
	}
	families := map[*binary]map[string]bool{}
	hasFamily := func(b *binary, name string) bool {
		if families[b] == nil {
			families[b] = map[string]bool{}
			for symbol := range b.exports {
				families[b][family(symbol)] = true
			}
		}
		return name != "" && families[b][name]
	}

	var findings []record.Finding
	for _, b := range inv.binaries {
		linked, complete := dependencies(b, byName)
		if libraryName.MatchString(b.name) && !strings.HasPrefix(b.base(), "lib") {
			complete = false // a plugin, which may also call the program that loads it
		}
		// A copy of a linked library that lies elsewhere will not be loaded in its place.
		others := filtered(inv.binaries, func(o *binary) bool {
			return o != b && o.machine == b.machine && o.linkName() != b.linkName() &&
				!slices.ContainsFunc(linked, func(l *binary) bool { return l.linkName() == o.linkName() })
		})
		blamed := map[*binary]bool{}
		var missing []string
		for _, s := range b.imports {
			exports := func(o *binary) bool { return o.exports[s.Name] }
			if systemVersion.MatchString(s.Version) || slices.ContainsFunc(linked, exports) ||
				hostSymbol.MatchString(s.Name) || slices.ContainsFunc(others, exports) {
				continue
			}
			suspects := suspectsFor(s, linked, others, complete, hasFamily)
			for _, suspect := range suspects {
				blamed[suspect] = true
			}
			if len(suspects) > 0 {
				missing = append(missing, s.Name)
			}
		}
		if len(missing) == 0 {
			continue
		}
		slices.Sort(missing)
		suspects := slices.SortedFunc(maps.Keys(blamed), func(a, b *binary) int { return strings.Compare(a.name, b.name) })
		findings = append(findings, finding("jni-missing-symbol", append([]string{b.name}, mapped(suspects, (*binary).path)...),
			"%s needs %s missing from %s, so it was likely built against another version: %s",
			b.describe(), count(len(missing), "symbol", "symbols"), some(mapped(suspects, (*binary).describe)), some(mapped(missing, bothNames))))
	}
	return findings
}

// suspectsFor returns the binaries that should have had a symbol, or none if it may come from a library that
// is not among the inputs.
func suspectsFor(s elf.Symbol, linked, others []*binary, complete bool, hasFamily func(*binary, string) bool) []*binary {
	if s.Library != "" { // a versioned symbol names its library
		return filtered(linked, func(l *binary) bool { return l.linkName() == s.Library })
	}
	name := family(s.Name)
	related := func(b *binary) bool { return hasFamily(b, name) }
	switch kin := filtered(linked, related); {
	case len(kin) > 0:
		return kin
	case !complete:
		return nil
	case len(linked) > 0:
		return linked
	}
	return filtered(others, related) // it counts on its sibling being loaded first
}

// dependencies returns the inputs that loading b brings in, system libraries aside. They are complete if b
// needs nothing else.
func dependencies(b *binary, byName map[string][]*binary) (linked []*binary, complete bool) {
	complete = true
	for queue := []*binary{b}; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].needed {
			name = path.Base(name)
			if systemLibrary.MatchString(name) {
				continue
			}
			found := nearest(queue[0], byName[name])
			complete = complete && len(found) > 0
			for _, l := range found {
				if l != b && !slices.Contains(linked, l) {
					linked = append(linked, l)
					queue = append(queue, l)
				}
			}
		}
	}
	return linked, complete
}

var outerName = regexp.MustCompile(`^_Z(?:T[VIST])?N?K?(\d+)`)

// family is what the symbols of one library tend to share: the outer C++ name, or a C name's first word.
func family(symbol string) string {
	if m := outerName.FindStringSubmatch(symbol); m != nil {
		rest := symbol[len(m[0]):]
		n, _ := strconv.Atoi(m[1]) // too many digits give the largest number
		return rest[:min(n, len(rest))]
	}
	if word, _, ok := strings.Cut(symbol, "_"); ok {
		return word
	}
	return ""
}

// bothNames gives a C++ symbol as people read it and as the loader's error spells it.
func bothNames(symbol string) string {
	name := readable(symbol)
	if name == symbol || len(symbol) > 200 {
		return name
	}
	return name + " [" + symbol + "]"
}
