package narrow

import "maps"

// mavenFilter serves Maven's test plugins together, since their options take one way into Maven.
func mavenFilter(tests []string) map[string]string {
	readings := jvmTests(tests)
	if readings == nil {
		return nil
	}
	files := surefireFilter(readings)
	maps.Copy(files, scalaTestFilter(readings))
	size := 0
	for _, text := range files {
		size += len(text)
	}
	if size > maxVariable {
		return nil
	}
	return files
}
