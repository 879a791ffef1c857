package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"faultline/internal/record"
)

// nativeScope says where the classes that the libraries are meant for can be: in these packages and in the
// libraries' own archives, or else anywhere.
func (inv *inventory) nativeScope() (packages map[string]bool, everywhere bool) {
	served := map[string][]*binary{}
	for _, b := range inv.binaries {
		for class := range b.jni {
			pkg, _ := cutLast(class)
			served[pkg] = append(served[pkg], b)
		}
	}
	packages = map[string]bool{}
	claimed := map[*binary]bool{}
	for _, u := range inv.units {
		for _, c := range u.classes {
			pkg := packageOf(c.name)
			if _, seen := packages[pkg]; !seen {
				packages[pkg] = len(served[mangle(pkg)]) > 0
				for _, b := range served[mangle(pkg)] {
					claimed[b] = true
				}
			}
		}
	}
	return packages, slices.ContainsFunc(inv.binaries, func(b *binary) bool {
		return !claimed[b] && len(b.jni)+len(b.unusable) > 0
	})
}

// gap is the native methods of a class that the libraries meant for it do not export.
type gap struct {
	in        *unit
	class     *class
	methods   []method
	libraries []*binary
	rival     *binary // another copy of the library, which has some of them
}

func (b *binary) binds(class string, m method) bool {
	short, long := m.symbols(class)
	return b.exports[short] || b.exports[long]
}

// portable reports whether b is one of several platforms' libraries in an archive.
func (b *binary) portable() bool { return b.in != nil && b.in.foreign > 0 }

// neverBuilt reports whether a gap is the publisher's rather than skew. A release that packs its classes
// with libraries for three platforms or more was built as one, and commonly declares methods that are for
// Windows alone or were never written.
func (g gap) neverBuilt(m method) bool {
	release := g.in.foreign >= 2 && slices.ContainsFunc(g.libraries, func(b *binary) bool { return b.in == g.in })
	return release && (g.in.witness == nil || !g.in.witness.binds(g.class.self, m))
}

func (inv *inventory) gaps() []gap {
	var all []gap
	known := map[string]bool{} // the mangled names of the classes with native methods
	for _, u := range inv.units {
		for _, c := range u.parsed() {
			// JNA binds native methods to plain C functions.
			if len(c.natives) > 0 && (c.self == "com/sun/jna/Native" || !slices.Contains(c.refs, "com/sun/jna/Native")) {
				all = append(all, gap{in: u, class: c})
				known[mangle(c.self)] = true
			}
		}
	}
	for i := range all {
		all[i].libraries = inv.meantFor(all[i], known)
	}
	// One small jar beside libraries that are for nothing else: they were given as a pair.
	code := filtered(inv.units, func(u *unit) bool { return len(u.classes) > 0 })
	if len(code) == 1 && code[0].small() && !slices.ContainsFunc(all, func(g gap) bool { return len(g.libraries) > 0 }) {
		for i, g := range all {
			all[i].libraries = filtered(inv.binaries, func(b *binary) bool {
				return g.in.foreign == 0 && libraryName.MatchString(b.name) && !systemLibrary.MatchString(b.linkName())
			})
		}
	}

	var gaps []gap
	for _, g := range all {
		// Each machine needs every method, and so does each copy of a library, since only one is loaded.
		for _, libraries := range grouped(g.libraries, func(b *binary) machine { return b.machine }) {
			absent := gap{in: g.in, class: g.class, libraries: libraries}
			for _, m := range g.class.natives {
				if !g.neverBuilt(m) && !slices.ContainsFunc(libraries, func(b *binary) bool { return b.binds(g.class.self, m) }) {
					absent.methods = append(absent.methods, m)
				}
			}
			gaps = append(append(gaps, absent), staleCopies(g, libraries)...)
		}
	}
	return filtered(gaps, func(g gap) bool { return len(g.methods) > 0 })
}

// meantFor returns the libraries that show a tie to a class, by the strongest kind of tie that any shows.
func (inv *inventory) meantFor(g gap, known map[string]bool) []*binary {
	class := mangle(g.class.self)
	pkg, simple := cutLast(class)
	own := filtered(inv.binaries, func(b *binary) bool { return len(b.jni[class]) > 0 })
	if len(own) > 0 { // with their copies, which may be too old to know the class
		return filtered(inv.binaries, func(b *binary) bool {
			return slices.ContainsFunc(own, func(o *binary) bool { return o.base() == b.base() })
		})
	}
	return filtered(inv.binaries, func(b *binary) bool {
		if slices.ContainsFunc(g.class.natives, func(m method) bool { return b.flaw(g.class.self, m) != "" }) {
			return true
		}
		for other := range b.jni {
			switch otherPkg, otherSimple := cutLast(other); {
			case otherSimple == simple && !known[other]: // shading has moved the class
				return true
			case otherPkg == pkg && !b.portable(): // else the class may be for another system
				return true
			}
		}
		return !b.portable() && slices.ContainsFunc(g.class.strings, func(s string) bool {
			return b.base() == "lib"+s+".so" || strings.HasSuffix("/"+s, "/"+b.base())
		})
	})
}

func staleCopies(g gap, libraries []*binary) []gap {
	var gaps []gap
	for _, copies := range grouped(libraries, func(b *binary) string { return b.base() }) {
		for _, b := range copies {
			stale := gap{in: g.in, class: g.class, libraries: []*binary{b}}
			for _, m := range g.class.natives {
				// Copies in one archive are variants that its loader chooses among.
				i := slices.IndexFunc(copies, func(o *binary) bool { return o.binds(g.class.self, m) && (o.in == nil || o.in != b.in) })
				if i >= 0 && !b.binds(g.class.self, m) {
					stale.methods = append(stale.methods, m)
					stale.rival = copies[i]
				}
			}
			gaps = append(gaps, stale)
		}
	}
	return gaps
}

// flaw says why a function that b has for a method is of no use, if it has one.
func (b *binary) flaw(class string, m method) string {
	short, long := m.symbols(class)
	return b.unusable[short] + b.unusable[long]
}

// findRegistered looks in the libraries' data for the names and descriptors of the methods that they do not
// export, since a table for RegisterNatives holds both.
func (inv *inventory) findRegistered(ctx context.Context) error {
	wanted := map[string]bool{}
	for _, g := range inv.gaps() {
		for _, m := range g.methods {
			wanted[m.name] = true
			wanted[m.descriptor] = true
			wanted[g.class.self] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return parallel(ctx, len(inv.binaries), func(i int) error {
		if b := inv.binaries[i]; b.exports["JNI_OnLoad"] || b.exports["main"] || len(b.jni) > 0 || !libraryName.MatchString(b.name) {
			return b.fail(b.findTexts(ctx, wanted))
		}
		return nil
	})
}

// registers reports whether b looks as if it binds the method with RegisterNatives.
func (b *binary) registers(class string, m method, tied bool) bool {
	// A library that survives shading builds the descriptors that name a class when it is loaded.
	built := len(b.jni) == 0 && strings.Contains(m.descriptor, ";")
	return b.texts[m.name] && (b.texts[m.descriptor] || built) && (tied || b.texts[class])
}

func missingNatives(inv *inventory) []record.Finding {
	var gaps []gap
	for _, g := range inv.gaps() {
		g.methods = filtered(g.methods, func(m method) bool {
			return !slices.ContainsFunc(inv.binaries, func(b *binary) bool {
				tied := slices.Contains(g.libraries, b)
				return (tied || g.rival == nil) && b.registers(g.class.self, m, tied)
			})
		})
		if len(g.methods) > 0 {
			gaps = append(gaps, g)
		}
	}
	paths := func(g gap) []string {
		names := append([]string{g.in.name}, mapped(g.libraries, (*binary).path)...)
		if g.rival != nil {
			names = append(names, g.rival.name)
		}
		return names
	}
	var findings []record.Finding
	for _, group := range grouped(gaps, func(g gap) string { return strings.Join(paths(g), "\x00") }) {
		var methods []string
		for _, g := range group {
			methods = append(methods, mapped(g.methods, g.describe)...)
		}
		g := group[0]
		rival := ""
		if g.rival != nil {
			rival = fmt.Sprintf(", which may be loaded in place of %s", g.rival.describe())
		}
		findings = append(findings, finding("jni-missing-symbol", paths(g), "%s declares %s missing from %s%s: %s",
			g.in.describe(), count(len(methods), "native method", "native methods"), some(mapped(g.libraries, (*binary).describe)), rival, some(methods)))
	}
	return findings
}

func (g gap) describe(m method) string {
	symbol, long := m.symbols(g.class.self)
	if len(filtered(g.class.natives, func(o method) bool { return o.name == m.name })) > 1 {
		symbol = long
	}
	for _, b := range g.libraries {
		if flaw := b.flaw(g.class.self, m); flaw != "" {
			symbol += " " + flaw
			break
		}
	}
	return fmt.Sprintf("%s.%s [%s]", javaName(g.class.self), m, symbol)
}
