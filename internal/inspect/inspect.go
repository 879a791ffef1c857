// Package inspect finds version skew in jars, class files and ELF binaries without running them.
//
// The inputs are taken as one program: one class path, and the native code that it loads. They are read in
// two passes. The first lists every class from the archives' directories, and reads each native library's
// symbols. The second inflates only the classes that a check could say something about, which in a sound
// Spark distribution is a small share. Each check then looks at that inventory alone.
//
// A check speaks only on evidence. A native method with no library in sight is not a finding, since most
// class paths have optional ones; it is one once a library among the inputs is meant for its class.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Options describe where the inputs are to run.
type Options struct {
	JDK int // the feature release, such as 17; 0 for no check
	// GLIBC and GLIBCXX are the newest symbol versions of the target, such as "2.28" and "3.4.25". If one is
	// empty, a libc or libstdc++ among the inputs stands for the target; without one, there is no check.
	GLIBC, GLIBCXX string
	Base           string // if set, paths below it are reported relative to it
}

// inventory is what the inputs hold.
type inventory struct {
	Options
	units    []*unit
	binaries []*binary
	origins  []record.Origin
}

// Report is what an inspection saw.
type Report struct {
	Findings []record.Finding `json:"findings"`
	Origins  []record.Origin  `json:"origins,omitempty"`
}

var checks = []func(*inventory) []record.Finding{
	missingNatives, missingSymbols, ccclMix, runtimeTooNew,
	scalaMix, scalaMissing, scalaInlineInfo, classTooNew, duplicateClasses, commitSkew,
}

// Paths inspects files and folders. If some cannot be read, it returns an error that names each of them,
// along with the findings from the rest. Inputs that hold no class and no native code are an error too,
// since no finding would then be no evidence.
func Paths(ctx context.Context, paths []string, o Options) (Report, error) {
	if err := o.normalize(); err != nil {
		return Report{}, err
	}
	files, clones, unlisted := list(ctx, paths, o.Base)
	inv := &inventory{Options: o}
	err := errors.Join(unlisted, inv.index(ctx, files))
	err = errors.Join(err, inv.parseClasses(ctx))
	err = errors.Join(err, inv.findRegistered(ctx))
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	if err == nil && len(inv.units) == 0 && len(inv.binaries) == 0 {
		return Report{}, fmt.Errorf("nothing to inspect: no jar, class file or ELF binary in %s", cmp.Or(some(paths), "no paths"))
	}
	inv.origins = slices.Concat(inv.origins, looseOrigins(files), cloneOrigins(clones))
	report := Report{Origins: inv.origins}
	for _, check := range checks {
		report.Findings = append(report.Findings, check(inv)...)
	}
	return report, err
}

var dotted = regexp.MustCompile(`^\d+(\.\d+)+$`)

func (o *Options) normalize() error {
	o.GLIBC = strings.TrimPrefix(o.GLIBC, "GLIBC_")
	o.GLIBCXX = strings.TrimPrefix(o.GLIBCXX, "GLIBCXX_")
	switch {
	case o.JDK < 0:
		return fmt.Errorf("JDK %d is not a release; give one such as 17", o.JDK)
	case o.GLIBC != "" && !dotted.MatchString(o.GLIBC):
		return fmt.Errorf("GLIBC %q is not a version such as 2.28", o.GLIBC)
	case o.GLIBCXX != "" && (!dotted.MatchString(o.GLIBCXX) || !strings.HasPrefix(o.GLIBCXX+".", "3.4.")):
		return fmt.Errorf("GLIBCXX %q is not a version such as 3.4.25", o.GLIBCXX)
	}
	return nil
}

// finding lists each path once, in the order given. Names come from the inputs, so what could steer a
// terminal is replaced.
func finding(kind string, paths []string, format string, args ...any) record.Finding {
	f := record.Finding{Kind: kind, Message: printable(fmt.Sprintf(format, args...))}
	seen := map[string]bool{}
	for _, p := range paths {
		if !seen[p] {
			seen[p] = true
			f.Paths = append(f.Paths, printable(p))
		}
	}
	return f
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || 0x7f <= r && r < 0xa0 {
			return '?'
		}
		return r
	}, s)
}

// some spells the first few names, and counts the rest.
func some(names []string) string {
	const shown = 4
	if len(names) > shown+1 {
		names = append(slices.Clone(names[:shown]), fmt.Sprintf("%d more", len(names)-shown))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func filtered[T any](items []T, keep func(T) bool) []T {
	var out []T
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// grouped splits items by key, keeping their order within and among the groups.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
