package inspect

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// binary is an ELF shared library or executable.
type binary struct {
	source
	in       *unit // the archive that holds it, if any
	machine  machine
	loadable bool // not an object file, a core dump or debug information
	soname   string
	needed   []string
	exports  map[string]bool
	imports  []elf.Symbol        // those that must be found
	defines  []string            // symbol versions, such as GLIBC_2.17
	requires map[string][]string // symbol versions, with the symbols that ask for each
	cccl     []string            // the CCCL versions in its symbols
	// jni maps the class part of each exported JNI name, still mangled, to the method parts.
	jni map[string][]string
	// unusable maps JNI names that it has, but that the JVM cannot look up, to the reason.
	unusable map[string]string
	texts    map[string]bool // those of the strings asked about that its data holds
}

// machine tells apart binaries that cannot be in one process.
type machine struct {
	arch  elf.Machine
	class elf.Class
	order elf.Data
}

const (
	elfMagic = "\x7fELF"
	elfHead  = 20
)

var errELF = errors.New("truncated or corrupt ELF file")

// foreignOS matches the places where jars keep ELF libraries for systems other than Linux with glibc.
var foreignOS = regexp.MustCompile(`(?i)(^|[^a-z])((free|open|net|dragonfly)bsd|sunos|solaris|android|aix|musl|alpine)([^a-z]|$)`)

func machineOf(head []byte) (machine, bool) {
	if len(head) < elfHead || !strings.HasPrefix(string(head), elfMagic) {
		return machine{}, false
	}
	m := machine{class: elf.Class(head[elf.EI_CLASS]), order: elf.Data(head[elf.EI_DATA])}
	high := head[18]
	low := head[19]
	if m.order == elf.ELFDATA2LSB {
		high, low = low, high
	}
	m.arch = elf.Machine(high)<<8 | elf.Machine(low)
	return m, true
}

func (b *binary) path() string { return b.name }

func (b *binary) describe() string {
	if b.in != nil && b.in.describe() != b.in.name {
		return fmt.Sprintf("%s (version %s)", b.name, b.in.version)
	}
	return b.name
}

// linkName is what other binaries ask for to get this one.
func (b *binary) linkName() string { return cmp.Or(b.soname, b.base()) }

// readPacked reads the libraries in archives. Of those in an archive for several machines, only the target's
// count: the machines of the loose binaries, or else this one.
func (inv *inventory) readPacked(ctx context.Context) error {
	var targets []machine
	for _, b := range inv.binaries {
		if b.in == nil {
			targets = append(targets, b.machine)
		}
	}
	if len(targets) == 0 {
		arch := map[string]elf.Machine{"arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64}[runtime.GOARCH]
		targets = []machine{{cmp.Or(arch, elf.EM_X86_64), elf.ELFCLASS64, elf.ELFDATA2LSB}}
	}
	var kept, witnesses []*binary
	for _, group := range grouped(inv.binaries, func(b *binary) *unit { return b.in }) {
		if u := group[0].in; u != nil && len(grouped(group, func(b *binary) machine { return b.machine })) > 1 {
			others := filtered(group, func(b *binary) bool { return !slices.Contains(targets, b.machine) })
			group = filtered(group, func(b *binary) bool { return slices.Contains(targets, b.machine) })
			u.foreign += len(others)
			if len(others) > 0 && len(group) > 0 {
				u.witness = others[0]
				witnesses = append(witnesses, others[0])
			}
		}
		kept = append(kept, group...)
	}
	toRead := slices.Concat(kept, witnesses)
	err := parallel(ctx, len(toRead), func(i int) error {
		b := toRead[i]
		if b.in == nil {
			return nil
		}
		c, err := b.open(ctx)
		if err != nil {
			return b.fail(err)
		}
		defer c.close()
		return b.fail(b.read(ctx, c))
	})
	inv.binaries = filtered(kept, func(b *binary) bool { return b.loadable })
	for _, b := range inv.binaries {
		if b.in != nil {
			b.in.hasBinary = true
		}
	}
	return err
}

// withELF turns what goes wrong in use into errELF. That includes panics: debug/elf is not hardened.
func withELF(c *contents, use func(*elf.File) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w (%v)", errELF, p)
		}
	}()
	f, err := elf.NewFile(c)
	if err == nil {
		err = use(f)
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", errELF, err)
	}
	return nil
}

func (b *binary) read(ctx context.Context, c *contents) error {
	return withELF(c, func(f *elf.File) error {
		if f.Type != elf.ET_DYN && f.Type != elf.ET_EXEC || f.SectionByType(elf.SHT_DYNSYM) == nil {
			return nil
		}
		b.machine = machine{f.Machine, f.Class, f.Data}
		err := errors.Join(b.readLinks(f), b.readSymbols(f), b.readTexts(ctx, f))
		b.loadable = err == nil
		return err
	})
}

func (b *binary) readLinks(f *elf.File) (err error) {
	if b.needed, err = f.ImportedLibraries(); err != nil {
		return err
	}
	names, err := f.DynString(elf.DT_SONAME)
	b.soname = cmp.Or(names...)
	return err
}

func (b *binary) readSymbols(f *elf.File) error {
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return err
	}
	b.exports = map[string]bool{}
	b.requires = map[string][]string{}
	b.jni = map[string][]string{}
	b.unusable = map[string]string{}
	// These fail when there is no such table, which is no fault.
	defined, _ := f.DynamicVersions()
	b.defines = mapped(defined, func(v elf.DynamicVersion) string { return v.Name })
	needs, _ := f.DynamicVersionNeeds()
	for _, library := range needs {
		for _, need := range library.Needs {
			if need.Flags&elf.VER_FLG_WEAK == 0 {
				b.requires[need.Dep] = nil
			}
		}
	}
	for _, s := range symbols {
		switch bind := elf.ST_BIND(s.Info); {
		case bind == elf.STB_LOCAL || s.Name == "":
		case s.Section != elf.SHN_UNDEF:
			b.exports[s.Name] = true
			if class, method, ok := splitJNI(s.Name); ok {
				b.jni[class] = append(b.jni[class], method)
			}
		case bind != elf.STB_WEAK:
			b.imports = append(b.imports, s)
			if users, ok := b.requires[s.Version]; ok {
				b.requires[s.Version] = append(users, s.Name)
			}
		}
	}
	return nil
}
