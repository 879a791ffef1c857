package conda

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"faultline/internal/record"
)

// maxPins bounds the bytes of pins in a variable. Linux starts no program if one is longer than 128 KiB.
const maxPins = 100 << 10

// hold returns the files that pins.sh and held.sh read.
func hold(holds []record.Hold) map[string]string {
	versions := map[string][]string{}
	var overridden []string
	for _, h := range holds {
		if h.Commit != nil || record.CheckPackageVersion(h.Name, h.Version) != nil {
			continue
		}
		_, name := record.SplitName(h.Name)
		versions[name] = append(versions[name], h.Version)
		if h.Mode == record.Override {
			overridden = append(overridden, name)
		}
	}
	var pins, stems []string
	size := 0
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		allowed := distinct(versions[name])
		spec := pin(name, allowed)
		size += len(spec) + len("'',")
		if size > maxPins {
			break
		}
		pins = append(pins, spec)
		for _, version := range allowed {
			stems = append(stems, stemPattern(name, version))
		}
	}
	if pins == nil {
		return nil
	}
	return map[string]string{
		"conda-pins": strings.Join(pins, "&") + "\n",
		"mamba-pins": "'" + strings.Join(pins, "','") + "'\n", // the inside of a YAML list
		"overridden": strings.Join(distinct(overridden), " ") + "\n",
		"stems":      strings.Join(stems, "\n") + "\n",
	}
}

// pin returns one spec that allows each version. Two pins of one name would both have to be met.
func pin(name string, allowed []string) string {
	if len(allowed) == 1 {
		return name + "==" + allowed[0] // with one =, 1.0 would also allow 1.0.1
	}
	// Mamba's solver cannot read a choice of builds, so those are left open.
	var versions []string
	for _, text := range allowed {
		version, _, _ := strings.Cut(text, "=")
		versions = append(versions, "=="+version)
	}
	return fmt.Sprintf("%s[version=%q]", name, strings.Join(distinct(versions), "|"))
}

// stemPattern returns a shell pattern for the NAME-VERSION-BUILD of a version's files.
func stemPattern(name, text string) string {
	version, build, hasBuild := strings.Cut(text, "=")
	if !hasBuild {
		build = "*"
	}
	return name + "-" + version + "-" + build
}

func distinct(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
