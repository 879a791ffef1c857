package narrow

// gradleFilter returns patterns as --tests takes them, one a line.
func gradleFilter(tests []string) map[string]string {
	readings := jvmTests(tests)
	if readings == nil {
		return nil
	}
	var patterns []string
	if byMethod(readings) {
		for _, t := range readings {
			// JUnit 4 counts the parameters as part of a method's name.
			patterns = append(patterns, t.class+"."+t.method(), t.class+"."+t.method()+"[*]")
		}
	} else {
		for _, class := range classes(readings) {
			patterns = append(patterns, class, class+"$*")
		}
	}
	return map[string]string{"patterns": lines(patterns)}
}
