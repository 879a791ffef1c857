package scaffold

import "slices"

// limits returns the JDKs that the compiler's level and the enforcer allow.
func (r *reactor) limits() (j jvm) {
	levels := []string{r.properties["maven.compiler.release"], r.properties["maven.compiler.source"], r.properties["maven.compiler.target"], r.properties["java.version"]}
	releases := levels[:1:1]
	for _, compiler := range r.plugins("maven-compiler-plugin") {
		releases = append(releases, compiler.text("configuration", "release"))
		levels = append(levels, compiler.text("configuration", "release"), compiler.text("configuration", "source"), compiler.text("configuration", "target"))
	}
	for _, level := range levels {
		j.compilesFor(major(r.resolve(level)))
	}
	if slices.ContainsFunc(releases, func(level string) bool { return r.resolve(level) != "" }) {
		j.oldest = max(j.oldest, 9) // which brought --release
	}
	for _, enforcer := range r.plugins("maven-enforcer-plugin") {
		for _, holder := range append(enforcer.all("executions", "execution"), enforcer) {
			asked := r.resolve(holder.text("configuration", "rules", "requireJavaVersion", "version"))
			j.oldest = max(j.oldest, major(find(`^[\[(]?([\d.]+)`, asked)))
			if end := find(`, *([\d.]+[\])])$`, asked); end != "" {
				// "[11,17)" ends before 17, and "[11,17.1)" within it.
				last := major(end[:len(end)-1])
				if has(`^(1\.)?\d+(\.0)*\)$`, end) {
					last--
				}
				j.atMost(last)
			}
		}
	}
	return j
}
