package triage

import "faultline/internal/record"

// pythonPackageRules recognize what pip, uv, Poetry and conda cannot resolve, build or install.
var pythonPackageRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankUnresolved,
		complete:    withPoetryReasons,
		patterns:    []string{`version solving failed`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		patterns: []string{
			`([A-Za-z]\w*)-\S+ (is not a supported wheel on this platform)`,
			"Distribution `([\\w.-]+).* (can't be installed) because",
			`(Unable to find installation candidates) for ([\w.-]+)`,
			`VersionConflict: \(([\w.-]+) `,
			`(resolution-too-deep|ResolutionTooDeep)`,
			`(Invalid requirement): '([^']*)`,
			`(InvalidMatchSpec|InvalidVersionSpec)\b`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		hint:        "The lock file does not match the project or the index: make it anew.",
		patterns: []string{
			`(pyproject\.toml changed significantly) since`,
			"(The lockfile) at `\\S+` needs to be updated",
			`(PACKAGES DO NOT MATCH THE HASHES)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Toolchain,
		rank:        rankUnresolved - 1,
		hint:        "Install what this build needs, or use a version with a wheel for this Python.",
		patterns: []string{
			`(?i:error): (\w+) executable not found`,
			`(can't find Rust compiler|Cargo, the Rust package manager, is not installed)`,
			`(Microsoft Visual C\+\+) \S+ or greater is required`,
			`ERROR: ((?:Dependency|Program) \S+) not found`,
			`ERROR: (Unknown compiler)\(s\)`,
			`(CMake must be installed)`,
			`(Ninja is required to load)`,
			`(Can not find valid pkg-config name)`,
			`(requires rustc) \S+ or newer`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Toolchain,
		hint:        "Check which Python the step runs, and that the project supports it.",
		patterns: []string{
			`error: (externally-managed-environment)`,
			`error: (No interpreter found) for`,
			`error: (No virtual environment found)`,
			`(is incompatible with the project's Python requirement)`,
			`Current Python version .* (is not allowed by the project)`,
			`(ensurepip is not) ?(?:available|$)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankToolReason,
		hint:        wheelHint,
		patterns:    []string{`(Backend '\S+' is not available)`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankWrapper,
		hint:        wheelHint,
		complete:    withBuildOutput,
		patterns: []string{
			`× .* did not run successfully`,
			`The build backend returned an error`,
			`Build backend failed to`,
			`Backend subprocess exited when trying`,
			`ERROR: Failed building wheel for (\S+)`,
		},
	},
}
