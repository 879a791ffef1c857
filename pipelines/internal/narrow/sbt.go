package narrow

// sbtFilter returns the suites to run, and the texts for ScalaTest's -z, one a line.
func sbtFilter(tests []string) map[string]string {
	readings := jvmTests(tests)
	if readings == nil {
		return nil
	}
	suites := classes(readings)
	bySuite := substrings(readings)
	var texts []string
	// sbt gives every suite the same arguments, so if one must run whole, they all do.
	if len(bySuite) == len(suites) {
		for _, suite := range suites {
			texts = append(texts, bySuite[suite]...)
		}
	}
	return map[string]string{"suites": lines(suites), "substrings": lines(texts)}
}
