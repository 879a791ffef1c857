package triage

import "faultline/internal/record"

// dependencyRules recognize packages, images and branches that do not exist or cannot be installed together.
var dependencyRules = []rule{
	{
		kind: record.DependencyResolution,
		patterns: []string{
			// Maven and Gradle
			`(?:Could not find artifact|Failure to find) ([^\s:]+:[^\s:]+)`,
			`([^\s:]+:[^\s:]+):\S+ was not found in `,
			`Could not transfer artifact ([^\s:]+:[^\s:]+).* (?:40[134]|501)\b`,
			`No versions available for ([^\s:]+:[^\s:]+)`,
			`Could not find (?:any (?:version that )?matches (?:for )?)?([\w.-]+:[\w.-]+):\S`,
			`Blocked mirror for repositories`,
			`(found version conflict\(s\) in library dependencies)`,
			`Dependency convergence error for ([^\s:]+:[^\s:]+)`,
			// pip and conda
			`Could not find a version that satisfies the requirement ([\w.-]+).*from versions: \d`,
			`(Cannot install .*) because these package versions have conflicting`,
			`Package '(\S+)' requires a different Python`,
			`nothing provides (?:requested )?([\w.+-]+)`,
			`([\w.+-]+) [^─]*?does not exist \(perhaps a`,
			`(UnavailableInvalidChannel)`,
			`CondaHTTPError: (HTTP 40[134])`,
			// apt, dnf, git and image registries
			`E: Version '\S+' for '(\S+)' was not found`,
			`E: Failed to fetch .*(404) +Not Found`,
			`No match for argument: (\S+)`,
			`(does not have a Release file)`,
			`fatal: (?:Remote branch \S+ not found|couldn't find remote ref|repository '.*' not found|invalid reference|reference is not a tree)`,
			`(manifest unknown)`,
			`manifest for (\S+?)(?::\S+)? not found`,
			`pull access denied for ([^\s,]+)`,
			`(no matching manifest for \S+)`,
			`(no image found in (?:manifest list|image index))`,
			`failed to resolve source metadata for ([^\s:]+).*: not found`,
			`(requested access to the resource is denied)`,
			`(did not resolve to an alias and no unqualified-search)`,
			`(\S+): image not known`,
		},
	},
	{
		kind: record.DependencyResolution,
		rank: rankIndirect - 1,
		patterns: []string{
			`The requested URL returned error: 40[134]`,
			`ERROR 404: Not Found`,
		},
	},
	{
		kind:   record.DependencyResolution,
		rank:   rankUnresolved,
		detail: `^(?:[├└]─|- |\S+ : Depends)`,
		patterns: []string{
			`PackagesNotFoundError.*`,
			`ResolvePackageNotFound.*`,
			`The following packages? (?:are incompatible|could not be installed|have unmet dependencies)`,
			`UnsatisfiableError: The following.*`,
		},
	},
	{
		kind: record.DependencyResolution,
		rank: rankUnresolved,
		patterns: []string{
			`Error downloading ([^\s:]+:[^\s:]*)`,
			`unresolved dependency: ([^\s;]+)`,
			`:: ([^\s;]+);\S+ not found`,
			`artifacts could not be resolved: ([^\s:]+:[^\s:]+)`,
			`Could not find a version that satisfies the requirement ([\w.-]+)`,
			`No matching distribution found for ([\w.-]+)`,
			`E: Unable to locate package (\S+)`,
			`E: Package '(\S+)' has no installation candidate`,
			`Unable to find a match: .+`,
			`Could not resolve ([\w.-]+:[\w.-]+):`,
			`No plugin found for prefix \S+`,
			`Plugin \[id: '(\S+)'.* was not found`,
			`Failed to read artifact descriptor for ([^\s:]+:[^\s:]+)`,
		},
	},
	{
		kind:     record.DependencyResolution,
		rank:     rankUnresolved,
		when:     around(-40, -1, `Missing:$`),
		patterns: []string{`^\d+\) ([\w.-]+:[\w.-]+):(?:jar:|pom:|test-jar:)`},
	},
	{
		kind: record.DependencyResolution,
		rank: rankToolFailed,
		patterns: []string{
			`Could not resolve (?:all )?(?:dependencies|files|artifacts) for.*`,
			`or one of its dependencies could not be resolved.*`,
			`Non-resolvable (?:parent|import) POM.*`,
			`Could not solve for environment specs`,
			`Encountered problems while solving`,
			`LibMambaUnsatisfiableError`,
			`ResolutionImpossible`,
			`No solution found when resolving`,
			`required artifacts? (?:is|are) missing`,
			`UNRESOLVED DEPENDENCIES`,
			`Failed to download metadata for repo`,
			`you have held broken packages`,
		},
	},
}
