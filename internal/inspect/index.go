package inspect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"slices"
	"strings"
)

// unit is one element of a class path: a jar, or a folder of class files.
type unit struct {
	source       // open is nil for a folder
	classes      []*class
	version      string   // from the manifest
	artifacts    []string // the Maven artifacts that it was made from, as "name-version"
	scalaVersion string   // from a scala-library's own properties
	multiRelease bool
	embedded     bool    // a resource of another jar, and so on no class path
	foreign      int     // its native libraries for other platforms than the target
	witness      *binary // one of those, if it is for Linux: what that exports, the target's should too
	hasBinary    bool
}

// class is a class file. Its name comes from its path.
type class struct {
	name       string // with slashes, and no ".class"
	entry      int    // in the archive
	crc        uint32
	release    int // N, if it is under META-INF/versions/N
	*classFile     // nil unless a check needs it
}

// describe names the unit and, where the name does not, its version.
func (u *unit) describe() string {
	if u.version != "" && !strings.Contains(u.base(), u.version) {
		return fmt.Sprintf("%s (version %s)", u.name, u.version)
	}
	return u.name
}

func (u *unit) path() string { return u.name }

// small units cost nothing to read whole, and are likely the user's own.
func (u *unit) small() bool { return len(u.classes) <= 100 }

func (u *unit) has(name string) bool {
	return slices.ContainsFunc(u.classes, func(c *class) bool { return c.name == name })
}

func (u *unit) parsed() []*class {
	return filtered(u.classes, func(c *class) bool { return c.classFile != nil })
}

func javaName(internal string) string { return strings.ReplaceAll(internal, "/", ".") }

// index is the first pass.
func (inv *inventory) index(ctx context.Context, files []source) error {
	parts := make([]inventory, len(files))
	err := parallel(ctx, len(files), func(i int) error { return parts[i].addFile(ctx, files[i]) })
	folders := map[string]*unit{}
	for _, part := range parts {
		inv.binaries = append(inv.binaries, part.binaries...)
		inv.origins = append(inv.origins, part.origins...)
		for _, u := range part.units {
			if first := folders[u.name]; first != nil {
				first.classes = append(first.classes, u.classes...)
				continue
			}
			if u.open == nil {
				folders[u.name] = u
			}
			inv.units = append(inv.units, u)
		}
	}
	return errors.Join(err, inv.readPacked(ctx))
}

func (inv *inventory) addFile(ctx context.Context, file source) error {
	c, err := file.open(ctx)
	if err != nil {
		return file.fail(err)
	}
	defer c.close()
	switch {
	case isArchive(file.name):
		budget := uint64(archiveLimit)
		return inv.addArchive(ctx, &unit{source: file}, c, 0, &budget)
	case strings.HasSuffix(file.name, ".class"):
		return file.fail(inv.addClassFile(file, c))
	}
	head := make([]byte, elfHead)
	n, _ := c.ReadAt(head, 0)
	if _, ok := machineOf(head[:n]); !ok {
		if libraryName.MatchString(file.name) && strings.HasPrefix(elfMagic, string(head[:min(n, len(elfMagic))])) {
			return file.fail(errELF)
		}
		return nil // not native code, or a linker script
	}
	b := &binary{source: file}
	if err := b.read(ctx, c); err != nil || !b.loadable {
		return file.fail(err)
	}
	inv.binaries = append(inv.binaries, b)
	return nil
}

// addClassFile adds a class to the folder that its package starts in.
func (inv *inventory) addClassFile(file source, c *contents) error {
	if c.Size() > classLimit {
		return errClassSize
	}
	var data bytes.Buffer
	if _, err := io.Copy(&data, c); err != nil {
		return err
	}
	parsed, err := parseClass(data.Bytes())
	if err != nil || !isClass(file.name) {
		return err
	}
	root, ok := strings.CutSuffix("/"+file.name, "/"+parsed.self+".class")
	root = strings.TrimPrefix(root, "/")
	if !ok {
		root = path.Dir(file.name)
	}
	release := 0
	if before, number, ok := strings.Cut(root, versionsFolder); ok {
		root = before
		release, _ = releaseOf(versionsFolder + number + "/")
	}
	inv.units = append(inv.units, &unit{
		source: source{name: path.Clean(root)}, multiRelease: true,
		classes: []*class{{name: parsed.self, crc: crc32.ChecksumIEEE(data.Bytes()), release: release, classFile: parsed}},
	})
	return nil
}

// parseClasses is the second pass.
func (inv *inventory) parseClasses(ctx context.Context) error {
	packages, everywhere := inv.nativeScope()
	runtime := inv.scalaRuntime()
	return parallel(ctx, len(inv.units), func(i int) error {
		u := inv.units[i]
		if u.open == nil || len(u.classes) == 0 {
			return nil
		}
		whole := everywhere || u.small() || u.hasBinary || !runtime.tolerant() && !scalaOwnJar.MatchString(u.base()) && u.mayHoldScala()
		wanted := func(c *class) bool { return whole || packages[packageOf(c.name)] }
		if inv.JDK == 0 && !slices.ContainsFunc(u.classes, wanted) {
			return nil
		}
		return u.fail(u.parse(ctx, wanted, inv.JDK))
	})
}

// parse reads the wanted classes, and all of them if one is too new for jdk.
func (u *unit) parse(ctx context.Context, wanted func(*class) bool, jdk int) error {
	c, err := u.open(ctx)
	if err != nil {
		return err
	}
	defer c.close()
	archive, err := openArchive(c)
	if err != nil {
		return err
	}
	if u.classes[len(u.classes)-1].entry >= len(archive.File) {
		return errChanged
	}
	all := jdk > 0 && slices.ContainsFunc(u.loadedBy(jdk), func(c *class) bool {
		return !wanted(c) && ctx.Err() == nil && !peekVersion(archive.File[c.entry]).runsOn(jdk)
	})
	var data bytes.Buffer
	var first error
	for _, c := range u.classes {
		if !all && !wanted(c) || ctx.Err() != nil {
			continue
		}
		entry := archive.File[c.entry]
		err := inflate(entry, &data)
		if err == nil {
			c.classFile, err = parseClass(data.Bytes())
		}
		if err != nil && !errors.Is(err, errNotClass) && first == nil { // resources may have any name
			first = fmt.Errorf("%s: %w", printable(entry.Name), err)
		}
	}
	return first
}

func packageOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }
