package releases

import "faultline/internal/version"

var condaPackages = ecosystem{compare: version.Compare}
