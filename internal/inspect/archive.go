package inspect

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on an archive. They are checked against the sizes that it declares, before anything is inflated.
const (
	archiveLimit = 16 << 30 // all entries, those of nested archives included
	entryLimit   = 4 << 30  // a library or an archive inside it
	classLimit   = 32 << 20
	ratioLimit   = 200 // for an entry that is too large for memory
	entriesLimit = 1_000_000
	depthLimit   = 4
)

var (
	errClassSize = errors.New("oversized: a class file past the limit of 32 MiB")
	errChanged   = errors.New("the archive changed while it was read")
)

const versionsFolder = "META-INF/versions/"

var (
	libraryName = regexp.MustCompile(`\.so(\.\d+)*$`)
	// Folders that launchers put on the class path.
	jarFolder = regexp.MustCompile(`(^|/)(libs?|lib-provided|jars)/`)
)

func isArchive(name string) bool {
	return slices.Contains([]string{".jar", ".war", ".ear", ".zip"}, strings.ToLower(path.Ext(name)))
}

// isClass leaves out the descriptors of modules and packages, which every jar may have and no code links to.
func isClass(name string) bool {
	base := path.Base(name)
	return strings.HasSuffix(base, ".class") && base != "module-info.class" && base != "package-info.class" &&
		!strings.HasPrefix(base, "._") // macOS metadata
}

func releaseOf(entry string) (release int, rest string) {
	if after, ok := strings.CutPrefix(entry, versionsFolder); ok {
		number, rest, _ := strings.Cut(after, "/")
		if n, err := strconv.Atoi(number); err == nil && n > 0 {
			return n, rest
		}
	}
	return 0, entry
}

// readAhead serves small reads from a window of the file. The zip reader makes two or more for each entry,
// and entries are mostly read in order. It is not safe for concurrent use.
type readAhead struct {
	from   io.ReaderAt
	window []byte
	start  int64
}

func (r *readAhead) ReadAt(p []byte, offset int64) (int, error) {
	const size = 32 << 10
	inside := func() bool { return offset >= r.start && offset-r.start <= int64(len(r.window)-len(p)) }
	if !inside() && len(p) < size {
		r.window = slices.Grow(r.window[:0], size)[:size]
		n, _ := r.from.ReadAt(r.window, offset) // if it falls short, the read below meets the error
		r.window = r.window[:n]
		r.start = offset
	}
	if !inside() {
		return r.from.ReadAt(p, offset)
	}
	return copy(p, r.window[offset-r.start:]), nil
}

func openArchive(c *contents) (*zip.Reader, error) {
	archive, err := zip.NewReader(&readAhead{from: c}, c.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no entry is ever written out by its name
		return nil, damaged(err)
	}
	if len(archive.File) > entriesLimit {
		return nil, errors.New("oversized archive: past the limit of 1,000,000 entries")
	}
	for _, entry := range archive.File {
		size := entry.UncompressedSize64
		problem := ""
		switch {
		case strings.HasSuffix(entry.Name, ".class") && size > classLimit:
			problem = "32 MiB for a class file"
		case size <= inMemory || !isArchive(entry.Name) && !libraryName.MatchString(entry.Name):
		case size > entryLimit:
			problem = "4 GiB for an entry"
		case size/ratioLimit > min(entry.CompressedSize64, uint64(c.Size())):
			problem = "200 times its packed size"
		}
		if problem != "" {
			return nil, fmt.Errorf("oversized archive: %s unpacks to %d bytes, past the limit of %s", printable(entry.Name), size, problem)
		}
	}
	return archive, nil
}

// addArchive lists u's classes and libraries, and those of the archives in it. budget is how many more bytes
// the outermost archive may unpack to.
func (inv *inventory) addArchive(ctx context.Context, u *unit, c *contents, depth int, budget *uint64) error {
	inv.units = append(inv.units, u) // even if it cannot be read, its name says what it was meant to be
	if depth > depthLimit {
		return u.fail(errors.New("oversized archive: nested past the limit of 4 levels"))
	}
	archive, err := openArchive(c)
	if err != nil {
		return u.fail(err)
	}
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > *budget {
			*budget = 0
			return u.fail(errors.New("oversized archive: it unpacks past the limit of 16 GiB"))
		}
		*budget -= entry.UncompressedSize64
	}
	var errs []error
	var nested []int
	for i, entry := range archive.File {
		switch name := entry.Name; {
		case isClass(name):
			release, name := releaseOf(name)
			name = strings.TrimPrefix(strings.TrimPrefix(name, "BOOT-INF/classes/"), "WEB-INF/classes/")
			u.classes = append(u.classes, &class{name: strings.TrimSuffix(name, ".class"), entry: i, crc: entry.CRC32, release: release})
		case isArchive(name):
			nested = append(nested, i)
		case libraryName.MatchString(name):
			b := &binary{source: u.inner(i, name), in: u}
			var ok bool
			if b.machine, ok = machineOf(peek(entry, elfHead)); ok && !foreignOS.MatchString(name) {
				inv.binaries = append(inv.binaries, b)
			} else {
				u.foreign++
			}
		case slices.Contains([]string{".dll", ".dylib", ".jnilib"}, path.Ext(name)):
			u.foreign++
		default:
			errs = append(errs, u.fail(u.readMetadata(entry)))
		}
	}
	inv.origins = append(inv.origins, u.originsIn(archive)...)
	for _, i := range nested {
		if *budget == 0 || ctx.Err() != nil {
			break
		}
		entry := archive.File[i]
		inner := &unit{source: u.inner(i, entry.Name)}
		inner.embedded = u.embedded || len(u.classes) > 0 && !jarFolder.MatchString(entry.Name)
		c, err := unpack(ctx, entry)
		if err != nil {
			errs = append(errs, inner.fail(err))
			continue
		}
		errs = append(errs, inv.addArchive(ctx, inner, c, depth+1, budget))
		c.close()
	}
	return errors.Join(errs...)
}

func (u *unit) inner(entry int, name string) source {
	return source{name: u.name + "!/" + name, open: func(ctx context.Context) (*contents, error) {
		c, err := u.open(ctx)
		if err != nil {
			return nil, err
		}
		defer c.close()
		archive, err := openArchive(c)
		if err != nil {
			return nil, err
		}
		if entry >= len(archive.File) || archive.File[entry].Name != name {
			return nil, errChanged
		}
		return unpack(ctx, archive.File[entry])
	}}
}

// peek returns up to n bytes from the start of an entry.
func peek(entry *zip.File, n int) []byte {
	r, err := entry.Open()
	if err != nil {
		return nil
	}
	defer r.Close()
	head := make([]byte, n)
	n, _ = io.ReadFull(r, head)
	return head[:n]
}

func (u *unit) readMetadata(entry *zip.File) error {
	name := entry.Name
	maven := strings.HasPrefix(name, "META-INF/maven/") && strings.HasSuffix(name, "/pom.properties")
	if !maven && name != "META-INF/MANIFEST.MF" && name != "library.properties" || entry.UncompressedSize64 > inMemory {
		return nil
	}
	var data bytes.Buffer
	if err := inflate(entry, &data); err != nil {
		return fmt.Errorf("%s: %w", printable(name), err)
	}
	values := map[string]string{}
	for line := range strings.Lines(data.String()) {
		if strings.HasPrefix(line, "Name: ") { // a manifest's main section has ended
			break
		}
		if i := strings.IndexAny(line, ":="); i > 0 {
			values[strings.ToLower(line[:i])] = strings.TrimSpace(line[i+1:])
		}
	}
	switch {
	case maven:
		u.artifacts = append(u.artifacts, path.Base(path.Dir(name))+"-"+values["version"])
	case name == "library.properties":
		u.scalaVersion = values["maven.version.number"]
	default:
		u.version = values["implementation-version"]
		u.multiRelease = strings.EqualFold(values["multi-release"], "true")
	}
	return nil
}
