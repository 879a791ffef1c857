package releases

import "faultline/internal/version"

var debPackages = ecosystem{compare: version.Compare}
