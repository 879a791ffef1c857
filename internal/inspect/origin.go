package inspect

import (
	"archive/zip"
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/pins"
	"faultline/internal/record"
	"faultline/internal/skew"
)

// Origins returns only what jars and stamps among some files say of their source, which takes far less than Paths.
// A file that cannot be read says nothing. Paths below base are given relative to it.
func Origins(ctx context.Context, paths []string, base string) []record.Origin {
	files, _, _ := list(ctx, paths, base)
	parts := make([]inventory, len(files))
	_ = parallel(ctx, len(files), func(i int) error {
		if !isArchive(files[i].name) {
			return nil
		}
		return parts[i].addFile(ctx, files[i])
	})
	var origins []record.Origin
	for _, part := range parts {
		origins = append(origins, part.origins...)
	}
	return append(origins, looseOrigins(files)...)
}

func commitSkew(inv *inventory) []record.Finding { return skew.Visible(inv.origins) }

var versionInName = regexp.MustCompile(`-(\d+(\.\d+)+[^/]*)\.[jwe]ar$`)

// originsIn returns a jar's stamps, and the pins that were packed with it.
func (u *unit) originsIn(archive *zip.Reader) []record.Origin {
	version := u.version
	if m := versionInName.FindStringSubmatch(u.name); version == "" && m != nil {
		version = m[1]
	}
	var origins []record.Origin
	for _, stamp := range Stamps(archive) {
		stamp.Version = cmp.Or(stamp.Version, printable(version))
		origins = append(origins, stamp)
	}
	for _, pin := range packedPins(archive) {
		isStamped := func(o record.Origin) bool {
			return !o.Pinned && pin.Address.Known() && pins.ParseAddress(o.Repository).Key() == pin.Address.Key()
		}
		if pin.Revision != "" && !slices.ContainsFunc(origins, isStamped) {
			origins = append(origins, record.Origin{
				File: printable(pin.File), Name: pin.Name, Repository: pin.Address.String(), Revision: pin.Revision, Pinned: true,
			})
		}
	}
	for i := range origins {
		origins[i].Path = printable(u.name)
	}
	return origins
}

func packedPins(archive *zip.Reader) []pins.Pin {
	const maxFiles = 20
	files := map[string]string{}
	for _, entry := range archive.File {
		mayPin := strings.HasSuffix(entry.Name, "versions.json") || strings.HasSuffix(entry.Name, ".sha")
		if mayPin && len(files) < maxFiles {
			files[entry.Name] = readText(entry)
		}
	}
	return pins.Read(pins.Tree{Files: files})
}

// notBuilt matches the folders in which a stamp is a template, or a test's data.
var notBuilt = regexp.MustCompile(`(^|/)(src/(main|test)|testdata|test-classes)/`)

// looseOrigins reads the stamps among files, and those beside the native libraries among them.
func looseOrigins(files []source) []record.Origin {
	var origins []record.Origin
	for _, given := range grouped(files, func(s source) string { return filepath.Dir(s.onDisk) }) {
		names := mapped(given, source.base)
		libraries := filtered(names, libraryName.MatchString)
		stamps := filtered(names, stampFile.MatchString)
		shownAs := path.Dir(given[0].name)
		if len(libraries)+len(stamps) == 0 || notBuilt.MatchString(shownAs+"/") {
			continue
		}
		dir := filepath.Dir(given[0].onDisk)
		entries, _ := os.ReadDir(dir)
		beside := mapped(filtered(entries, func(e os.DirEntry) bool { return e.Type().IsRegular() }), os.DirEntry.Name)
		for _, stamp := range filtered(beside, stampFile.MatchString) {
			origin, ok := parseStamp(stamp, readSmall(filepath.Join(dir, stamp)))
			library := libraryOf(origin, filtered(beside, libraryName.MatchString))
			isOfGiven := slices.ContainsFunc(libraries, func(name string) bool { return stem(name) == stem(library) })
			if ok && (isOfGiven || slices.Contains(stamps, stamp)) {
				origin.Path = printable(path.Join(shownAs, cmp.Or(library, stamp)))
				origins = append(origins, origin)
			}
		}
	}
	return origins
}

// stem returns cudf for libcudf.so.25.
func stem(library string) string {
	return strings.TrimPrefix(libraryName.ReplaceAllString(library, ""), "lib")
}

// libraryOf returns which of the libraries beside a stamp it is of, or "".
func libraryOf(stamp record.Origin, libraries []string) string {
	for _, library := range libraries {
		if stem(library) == stamp.Name || stem(library) == stem(stamp.Name) || len(libraries) == 1 {
			return library
		}
	}
	return ""
}

// readSmall returns the start of a regular file, or "".
func readSmall(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, maxStamp))
	return string(text)
}
