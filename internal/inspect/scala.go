package inspect

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
)

var (
	// The suffix of a cross-built artifact: spark-sql_2.12-3.5.6.jar, or semanticdb_2.13.8-4.5.0.jar for a
	// compiler plugin. An OSGi bundle such as emf_2.12.0.jar has none.
	scalaSuffix = regexp.MustCompile(`_(2\.(?:9|1[0-3])|3)(?:-|\.jar$)|_(2\.1[0-3])\.\d+-`)
	scalaOwnJar = regexp.MustCompile(`(?:^|[.-])scala-(library|reflect|compiler)(?:-([23]\.\d+\.\d+.*))?\.jar$`)
	sourcesJar  = regexp.MustCompile(`-(sources|javadoc)\.jar$`)
)

// scalaRuntime is the scala-library among the inputs.
type scalaRuntime struct {
	present bool
	version string // the oldest, if known
}

func (inv *inventory) scalaRuntime() scalaRuntime {
	var r scalaRuntime
	for _, u := range inv.units {
		if v, ok := u.scalaLibrary(); ok {
			r.present = true
			if r.version == "" || v != "" && version.Compare(v, r.version) < 0 {
				r.version = v
			}
		}
	}
	return r
}

// scalaLibrary reports whether u is scala-library or has it merged in, and its version if that is known.
func (u *unit) scalaLibrary() (string, bool) {
	if u.embedded || sourcesJar.MatchString(u.name) {
		return "", false
	}
	if m := scalaOwnJar.FindStringSubmatch(u.base()); m != nil && m[1] == "library" {
		return cmp.Or(u.scalaVersion, m[2]), true
	}
	if u.has("scala/Predef") || u.has("scala/Predef$") || u.has("scala/Option") {
		return u.scalaVersion, true
	}
	return "", false
}

// tolerant reports whether this Scala's compiler survives a corrupt ScalaInlineInfo. Before 2.12, the
// default back end did not read it.
func (r scalaRuntime) tolerant() bool {
	fixed := "2.13.5"
	if version.Series(r.version, 2) == "2.12" {
		fixed = "2.12.13"
	}
	return version.Is(r.version) && (version.Compare(r.version, fixed) >= 0 || version.Compare(r.version, "2.12.0-M1") < 0)
}

// mayHoldScala saves inflating the large Java jars. Any sizable Scala code has an object, whose class is
// named with a final dollar sign.
func (u *unit) mayHoldScala() bool {
	return len(u.scalaBuilds()) > 0 ||
		slices.ContainsFunc(u.classes, func(c *class) bool { return strings.HasSuffix(c.name, "$") })
}

// scalaBuild is evidence that something was built for a Scala binary version.
type scalaBuild struct {
	series, what string
	in           *unit
}

func (u *unit) scalaBuilds() []scalaBuild {
	if u.embedded || sourcesJar.MatchString(u.name) {
		return nil
	}
	var builds []scalaBuild
	add := func(series, what string) {
		if strings.HasPrefix(series, "3") {
			series = "3"
		}
		if series != "" && !slices.ContainsFunc(builds, func(b scalaBuild) bool { return b.series == series }) {
			builds = append(builds, scalaBuild{series, what, u})
		}
	}
	suffix := func(name string) string {
		if m := scalaSuffix.FindStringSubmatch(name); m != nil {
			return m[1] + m[2]
		}
		return ""
	}
	if u.open != nil {
		add(suffix(u.base()), u.name)
	}
	if m := scalaOwnJar.FindStringSubmatch(u.base()); m != nil {
		add(version.Series(m[2], 2), u.name)
	}
	if v, _ := u.scalaLibrary(); v != "" {
		add(version.Series(v, 2), fmt.Sprintf("scala-library %s in %s", v, u.name))
	}
	for _, artifact := range u.artifacts {
		add(suffix(artifact), artifact+" in "+u.name)
	}
	return builds
}

func scalaMix(inv *inventory) []record.Finding {
	var builds []scalaBuild
	for _, u := range inv.units {
		builds = append(builds, u.scalaBuilds()...)
	}
	groups := grouped(builds, func(b scalaBuild) string { return b.series })
	// Scala 3 runs on the library of 2.13, and the two can use each other's jars.
	if len(grouped(builds, func(b scalaBuild) string { return strings.Replace(b.series, "2.13", "3", 1) })) < 2 {
		return nil
	}
	// The few are likelier to be the mistake, so they come first.
	slices.SortStableFunc(groups, func(a, b []scalaBuild) int { return len(a) - len(b) })
	var parts, paths []string
	for _, group := range groups {
		parts = append(parts, fmt.Sprintf("Scala %s: %s", group[0].series, some(mapped(group, func(b scalaBuild) string { return b.what }))))
		paths = append(paths, mapped(group[:min(len(group), 10)], func(b scalaBuild) string { return b.in.name })...)
	}
	return []record.Finding{finding("scala-mix", paths, "built for Scala versions that cannot share a JVM. %s", strings.Join(parts, "; "))}
}

// hosts are frameworks that launch a job's jar and bring Scala with them.
var hosts = []string{"org/apache/spark/", "org/apache/flink/"}

func isHost(class string) bool {
	return slices.ContainsFunc(hosts, func(prefix string) bool { return strings.HasPrefix(class, prefix) })
}

// scalaMissing finds Scala code with no scala-library. A Spark job rightly leaves out both Spark and Scala,
// so there it takes a main class that needs Scala and never reaches Spark: one that gets a JVM of its own.
func scalaMissing(inv *inventory) []record.Finding {
	if inv.scalaRuntime().present {
		return nil
	}
	classes := map[string]*class{}
	var needy []*unit
	var example *class
	usesHost := false
	hasHost := false
	for _, u := range inv.units {
		if u.embedded {
			continue
		}
		parsed := u.parsed()
		for _, c := range parsed {
			classes[c.self] = c
			usesHost = usesHost || slices.ContainsFunc(c.refs, isHost)
		}
		hasHost = hasHost || u.has("org/apache/spark/SparkContext")
		// Java libraries have optional adapters for Scala, so a few Java classes that mention it say nothing.
		users := filtered(parsed, func(c *class) bool { return c.usesScala })
		if 2*len(users) >= max(len(u.classes), 1) || slices.ContainsFunc(users, func(c *class) bool { return c.byScalac }) {
			needy = append(needy, u)
			example = cmp.Or(example, users[0])
		}
	}
	if len(needy) == 0 {
		return nil
	}
	why := javaName(example.self) + " cannot be loaded"
	if usesHost && !hasHost {
		u, main := standalone(needy, classes)
		if main == nil {
			return nil
		}
		needy = []*unit{u}
		why = javaName(main.self) + ", a main class that runs outside Spark or Flink, cannot start"
	}
	library := "scala-library"
	for _, u := range needy {
		if builds := u.scalaBuilds(); len(builds) > 0 {
			library = "scala-library " + builds[0].series
		}
	}
	return []record.Finding{finding("scala-missing", mapped(needy, (*unit).path),
		"Scala classes in %s have no %s beside them, so %s from this class path", some(mapped(needy, (*unit).describe)), library, why)}
}

// standalone returns a main class that reaches Scala and no host.
func standalone(units []*unit, classes map[string]*class) (*unit, *class) {
	for _, u := range units {
		for _, main := range u.parsed() {
			if !main.hasMain {
				continue
			}
			scala := false
			hosted := false
			seen := map[*class]bool{main: true}
			for queue := []*class{main}; len(queue) > 0 && !hosted; queue = queue[1:] {
				scala = scala || queue[0].usesScala
				for _, ref := range queue[0].refs {
					hosted = hosted || isHost(ref)
					if c := classes[ref]; c != nil && !seen[c] {
						seen[c] = true
						queue = append(queue, c)
					}
				}
			}
			if scala && !hosted {
				return u, main
			}
		}
	}
	return nil, nil
}

// scalaInlineInfo is silent beside a Scala that survives the damage, since every Spark release has it.
func scalaInlineInfo(inv *inventory) []record.Finding {
	runtime := inv.scalaRuntime()
	if runtime.tolerant() {
		return nil
	}
	compiler := "scalac before 2.12.13 or 2.13.5"
	if runtime.version != "" {
		compiler = "scalac " + runtime.version + " (fixed in 2.12.13 and 2.13.5)"
	}
	var paths, parts []string
	for _, u := range inv.units {
		if bad := filtered(u.parsed(), func(c *class) bool { return c.badInlineInfo }); len(bad) > 0 && !u.embedded && !scalaOwnJar.MatchString(u.base()) {
			paths = append(paths, u.name)
			parts = append(parts, fmt.Sprintf("%s (%s, such as %s)", u.describe(), count(len(bad), "class", "classes"), javaName(bad[0].self)))
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return []record.Finding{finding("scala-inline-info", paths,
		"shading has corrupted the ScalaInlineInfo attribute in %s: %s can crash on it when inlining is on (-opt:l:inline)", some(parts), compiler)}
}
