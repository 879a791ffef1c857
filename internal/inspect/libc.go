package inspect

import (
	"maps"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"faultline/internal/record"
	"faultline/internal/version"
)

// runtimeTooNew finds symbol versions that the target's C or C++ library lacks.
func runtimeTooNew(inv *inventory) []record.Finding {
	var findings []record.Finding
	for _, r := range []struct{ kind, prefix, library, given string }{
		{"glibc-too-new", "GLIBC_", "libc.so.6", inv.GLIBC},
		{"glibcxx-too-new", "GLIBCXX_", "libstdc++.so.6", inv.GLIBCXX},
		{"glibcxx-too-new", "CXXABI_", "libstdc++.so.6", ""},
	} {
		if r.prefix == "CXXABI_" && inv.GLIBCXX != "" {
			continue // the target is not the libstdc++ among the inputs
		}
		providers := filtered(inv.binaries, func(b *binary) bool { return b.linkName() == r.library })
		for _, b := range inv.binaries {
			has := r.given
			target := "the target"
			paths := []string{b.name}
			if has == "" {
				for _, p := range nearest(b, providers) {
					if v := newest(p.defines, r.prefix); v != "" && (has == "" || version.Compare(v, has) > 0) {
						has = v
						target = p.name
						paths = []string{b.name, p.name}
					}
				}
			}
			needs := newest(slices.Collect(maps.Keys(b.requires)), r.prefix)
			if has == "" || needs == "" || version.Compare(needs, has) <= 0 {
				continue
			}
			why := ""
			if symbols := b.requires[r.prefix+needs]; len(symbols) > 0 {
				why = " (for " + some(mapped(slices.Sorted(slices.Values(symbols)), readable)) + ")"
			}
			findings = append(findings, finding(r.kind, paths, "%s needs %s%s%s, but %s has only up to %s%s",
				b.describe(), r.prefix, needs, why, target, r.prefix, has))
		}
	}
	return findings
}

// newest returns the highest number among the symbol versions with a prefix, or "".
func newest(names []string, prefix string) string {
	best := ""
	for _, name := range names {
		if name == "GLIBC_ABI_DT_RELR" { // marks packed relocations, which came with this release
			name = "GLIBC_2.36"
		}
		if v, ok := strings.CutPrefix(name, prefix); ok && dotted.MatchString(v) && (best == "" || version.Compare(v, best) > 0) {
			best = v
		}
	}
	return best
}

// readable demangles a C++ symbol, to at most 256 characters.
func readable(symbol string) string { return demangle.Filter(symbol, demangle.MaxLength(8)) }
