package advice

import (
	"fmt"
	"strings"

	"faultline/internal/record"
	"faultline/internal/shell"
)

// OwnFiles returns the lines that hold an edit's packages in the project's own files. A hold mends only what Faultline
// runs, and these mend it for the project's users too.
func OwnFiles(edit record.Edit) (lines []string) {
	if edit.Action != record.HoldPackages {
		return nil
	}
	for _, t := range edit.Terms {
		if record.IsPackage(t.Axis) {
			lines = append(lines, ownLine(t.Axis, strings.Join(t.Values, "")))
		}
	}
	return lines
}

func ownLine(name, version string) string {
	ecosystem, own := record.SplitName(name)
	switch ecosystem {
	case record.PyPI:
		return fmt.Sprintf("%s==%s  # in the requirements file", own, version)
	case record.Conda:
		return fmt.Sprintf("- %s=%s  # under dependencies, in the environment file", own, version)
	case record.Maven:
		group, artifact, _ := strings.Cut(own, ":")
		const dependency = "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"
		return fmt.Sprintf(dependency+"  <!-- in the pom's dependencyManagement -->", group, artifact, version)
	case record.Git:
		return fmt.Sprintf("GIT_TAG %s  # where CMake fetches %s, without GIT_SHALLOW", version, own)
	case record.Deb:
		return shell.Join("apt-get", "install", own+"="+version)
	case record.RPM:
		return shell.Join("dnf", "install", own+"-"+version)
	}
	return ""
}
