package releases

import (
	"strings"

	debian "pault.ag/go/debian/version"
)

var debPackages = ecosystem{compare: compareDeb}

func compareDeb(a, b string) int {
	versionA, errA := debian.Parse(a)
	versionB, errB := debian.Parse(b)
	if errA != nil || errB != nil {
		return strings.Compare(a, b)
	}
	return debian.Compare(versionA, versionB)
}
