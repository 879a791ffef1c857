package releases

import "faultline/internal/version"

var mavenPackages = ecosystem{compare: version.Compare}
