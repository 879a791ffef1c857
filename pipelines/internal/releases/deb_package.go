package releases

import (
	"context"
	"errors"
	"strings"

	debian "pault.ag/go/debian/version"
)

var debPackages = ecosystem{compare: compareDeb, list: listSystemPackage}

func compareDeb(a, b string) int {
	versionA, errA := debian.Parse(a)
	versionB, errB := debian.Parse(b)
	if errA != nil || errB != nil {
		return strings.Compare(a, b)
	}
	return debian.Compare(versionA, versionB)
}

func listSystemPackage(context.Context, PackageQuery, string, string) ([]string, error) {
	return nil, errors.New("the repositories of a system's packages are known only inside its image")
}
