package inspect

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"faultline/internal/record"
)

type classVersion struct{ major, minor int }

func (v classVersion) jdk() int { return v.major - 44 }

// preview classes load on their own release alone.
func (v classVersion) preview() bool { return v.minor == 0xffff }

func (v classVersion) runsOn(jdk int) bool { return v.jdk() == jdk || v.jdk() < jdk && !v.preview() }

var inflaters = sync.Pool{New: func() any { return flate.NewReader(bytes.NewReader(nil)) }}

// peekVersion reads a class's version alone. An inflater runs ahead as far as its input goes, so it gets
// only enough for the first block's code tables. If that fails, the answer runs on no JDK, so that the class
// is read in full.
func peekVersion(entry *zip.File) classVersion {
	var packed [160]byte
	head := make([]byte, 8)
	n := 0
	if raw, err := entry.OpenRaw(); err == nil && entry.Method == zip.Deflate {
		n, _ = io.ReadFull(raw, packed[:])
		r := inflaters.Get().(io.Reader)
		_ = r.(flate.Resetter).Reset(bytes.NewReader(packed[:n]), nil) // never fails
		n, _ = io.ReadFull(r, head)
		inflaters.Put(r)
	}
	if n < len(head) {
		head = peek(entry, len(head))
	}
	if len(head) < 8 || !bytes.HasPrefix(head, []byte(classMagic)) {
		return classVersion{minor: 0xffff}
	}
	return classVersion{minor: bigEndian(head[4:6]), major: bigEndian(head[6:8])}
}

// loadedBy returns the classes that a JDK sees: of a multi-release jar's copies, the newest that is not above it.
func (u *unit) loadedBy(jdk int) []*class {
	visible := func(c *class) bool { return c.release == 0 || u.multiRelease && jdk >= 9 && c.release <= jdk }
	newest := map[string]int{}
	for _, c := range u.classes {
		if c.release > 0 && visible(c) {
			newest[c.name] = max(newest[c.name], c.release)
		}
	}
	return filtered(u.classes, func(c *class) bool { return c.release == newest[c.name] })
}

func classTooNew(inv *inventory) []record.Finding {
	var findings []record.Finding
	for _, u := range inv.units {
		if inv.JDK == 0 || u.embedded {
			continue
		}
		var fit, unfit []*class
		for _, c := range u.loadedBy(inv.JDK) {
			if c.classFile == nil || c.runsOn(inv.JDK) {
				fit = append(fit, c)
			} else {
				unfit = append(unfit, c)
			}
		}
		if len(unfit) == 0 || optional(unfit, fit) {
			continue
		}
		worst := slices.MaxFunc(unfit, func(a, b *class) int { return a.major - b.major })
		needs := fmt.Sprintf("JDK %d", worst.jdk())
		if worst.preview() {
			needs = "the preview features of " + needs
		}
		findings = append(findings, finding("class-too-new", []string{u.name},
			"%s has %s that JDK %d cannot load: %s needs %s (class file version %d, where JDK %d reads up to %d)",
			u.describe(), count(len(unfit), "class", "classes"), inv.JDK, javaName(worst.name), needs, worst.major, inv.JDK, inv.JDK+44))
	}
	return findings
}

// optional recognizes a library's back end for newer JDKs, which it loads by reflection where it can: a
// small part of the jar, in or just below the packages of the rest, that is no program and that the rest
// does not link to.
func optional(unfit, fit []*class) bool {
	if len(unfit)*10 > len(fit) {
		return false
	}
	packages := map[string]bool{}
	linked := map[string]bool{}
	for _, c := range fit {
		packages[packageOf(c.name)] = true
		if c.classFile != nil {
			for _, ref := range c.refs {
				linked[ref] = true
			}
		}
	}
	return !slices.ContainsFunc(unfit, func(c *class) bool {
		own := packageOf(c.name)
		below := strings.Count(own, "/") >= 2 && packages[packageOf(own)] // com/acme is no one library's
		return c.hasMain || linked[c.name] || !packages[own] && !below
	})
}
