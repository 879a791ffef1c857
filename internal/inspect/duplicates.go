package inspect

import (
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
)

// Overlaps that Spark and Hadoop have shipped for years, and that nobody who uses them can or need remove.
// Two versions of one of these artifacts are still a finding.
var (
	harmlessArtifacts = [][]string{
		{"commons-logging", "jcl-over-slf4j", "spring-jcl"}, // the bridges replace it by design
		{"commons-beanutils", "commons-beanutils-core", "commons-collections"},
		{"hadoop-client-runtime", "hadoop-shaded-guava"},
		{"hive-common", "hive-storage-api"},
		{"hive-exec", "objenesis"},
		{"arpack", "blas", "lapack"},
		{"javax.jdo", "jdo-api"},
		{"activation", "jakarta.activation-api"},
		{"jaxb-api", "jakarta.xml.bind-api"},
	}
	harmlessPrefixes = []string{
		"org/apache/spark/unused/",                               // a stub that makes the shade plugin run
		"com/google/thirdparty/publicsuffix/",                    // Guava's data, which relocating com.google.common leaves behind
		"javax/inject/", "javax/xml/stream/", "org/aopalliance/", // frozen interfaces, which many repackage
		"META-INF/",
	}
)

var versionSuffix = regexp.MustCompile(`(-\d.*)?\.jar$`)

func (u *unit) artifact() string { return versionSuffix.ReplaceAllString(u.base(), "") }

// duplicateClasses gives one finding for each set of units that disagree on some classes.
func duplicateClasses(inv *inventory) []record.Finding {
	type copied struct {
		in  *unit
		crc uint32
	}
	type clash struct {
		class string
		units []*unit
	}
	copies := map[string][]copied{}
	var names []string
	for _, u := range inv.units {
		for _, c := range u.classes {
			earlier := copies[c.name]
			if u.embedded || c.release > 0 || len(earlier) > 0 && earlier[len(earlier)-1].in == u {
				continue
			}
			copies[c.name] = append(earlier, copied{u, c.crc})
			if len(earlier) == 1 {
				names = append(names, c.name)
			}
		}
	}
	slices.Sort(names)
	var clashes []clash
	for _, name := range names {
		all := copies[name]
		differ := slices.ContainsFunc(all, func(c copied) bool { return c.crc != all[0].crc })
		if differ && !slices.ContainsFunc(harmlessPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
			clashes = append(clashes, clash{name, mapped(all, func(c copied) *unit { return c.in })})
		}
	}

	var findings []record.Finding
	for _, group := range grouped(clashes, func(c clash) string { return strings.Join(mapped(c.units, (*unit).path), "\x00") }) {
		if units := group[0].units; !harmless(units) {
			findings = append(findings, finding("duplicate-class", mapped(units, (*unit).path),
				"%s hold different copies of %s, so their order on the class path decides which runs: %s",
				some(mapped(units, (*unit).describe)), count(len(group), "class", "classes"),
				some(mapped(group, func(c clash) string { return javaName(c.class) }))))
		}
	}
	return findings
}

func harmless(units []*unit) bool {
	artifacts := grouped(units, (*unit).artifact)
	return len(artifacts) == len(units) && slices.ContainsFunc(harmlessArtifacts, func(family []string) bool {
		return !slices.ContainsFunc(units, func(u *unit) bool { return !slices.Contains(family, u.artifact()) })
	})
}
