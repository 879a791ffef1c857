package releases

import (
	"context"
	"regexp"
	"strings"

	"deps.dev/util/semver"
)

var pypiPackages = ecosystem{compare: semver.PyPI.Compare, list: listPyPI, origin: originOnPyPI}

func listPyPI(ctx context.Context, q PackageQuery, older, newer string) (versions []string, err error) {
	files, err := pythonFiles(ctx, q)
	wantsPrereleases := isPythonPrerelease(older) || isPythonPrerelease(newer)
	for _, file := range files {
		if file.yanked || isPythonPrerelease(file.version) && !wantsPrereleases {
			continue
		}
		if v := variant(file.version); v == "" || v == variant(older) || v == variant(newer) {
			versions = append(versions, file.version)
		}
	}
	return versions, err
}

var (
	pythonPrerelease = regexp.MustCompile(`(?i)^[^+]*\d[._-]?(a|b|c|rc|pre|dev)`)
	// commitInVersion matches what setuptools-scm, versioneer and NumPy write: +g1a2b3c4, +12.g1a2b3c4, +git20240101.1a2b3c4.
	commitInVersion = regexp.MustCompile(`\+(?:.*\.)?(?:g|git\.?|git\d{8}\.)([0-9a-f]{7,40})(?:\.d\d{8}|\.dirty)?$|\+([0-9a-f]{7,40})$`)
	hardwareVariant = regexp.MustCompile(`\+(cpu|cu\d+|cuda[\d.]*\d|rocm[\d.]*\d|xpu)`)
)

func isPythonPrerelease(version string) bool { return pythonPrerelease.MatchString(version) }

// variant returns the hardware that a build is for, as in 2.1.0+cu121. One for other hardware is no step between two.
func variant(version string) string {
	return strings.TrimPrefix(hardwareVariant.FindString(version), "+")
}
