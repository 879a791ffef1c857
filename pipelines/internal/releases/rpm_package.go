package releases

import rpm "github.com/knqyf263/go-rpm-version"

var rpmPackages = ecosystem{compare: compareRPM}

func compareRPM(a, b string) int { return rpm.NewVersion(a).Compare(rpm.NewVersion(b)) }
