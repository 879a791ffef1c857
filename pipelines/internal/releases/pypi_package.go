package releases

import "faultline/internal/version"

var pypiPackages = ecosystem{compare: version.Compare}
