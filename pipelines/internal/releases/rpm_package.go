package releases

import "faultline/internal/version"

var rpmPackages = ecosystem{compare: version.Compare}
