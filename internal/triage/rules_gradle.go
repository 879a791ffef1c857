package triage

import "faultline/internal/record"

// gradleRules recognize the failures of Gradle, Kotlin and sbt that Maven does not have.
var gradleRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.JDKMismatch,
		hint:        "This module needs a newer Java than the build uses: raise the JDK or the toolchain, or hold the module back.",
		patterns: []string{
			`this component declares .*(compatible with Java) \d+.* the consumer needed .*compatible with Java \d+`,
			`is only (compatible with J)VM runtime version`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.JDKMismatch,
		patterns: []string{
			`(Inconsistent JVM-target compatibility)`,
			`(jvm target compatibility should be set to the same Java version)`,
			`(Unknown (?:Kotlin )?JVM target)`,
			`(Cannot inline bytecode built with JVM target)`,
			`(No (?:locally installed|compatible) toolchains) (?:match|found)`,
			`Toolchain installation .* (does not provide the required capabilities)`,
			`(Could not target platform): 'Java`,
			`(Could not initialize class org\.codehaus\.groovy\.(?:vmplugin|reflection))`,
			`(is not a valid choice for -java-output-version)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.BinaryIncompat,
		hint:        "A library was built with a newer Kotlin than the project's: raise the Kotlin plugin, or hold the library back.",
		patterns:    []string{`(compiled with an incompatible version of Kotlin)`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Toolchain,
		hint:        "The build script or a plugin uses something that this version of the build tool lacks.",
		patterns: []string{
			`(Could not find method \w+)\(\) for arguments`,
			`(Could not [gs]et unknown property '\w+')`,
			`(Configuration with name '\w+' not found)`,
			`(requires (?:at least )?Gradle) \d`,
			`(Not a valid (?:command|key): \S+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankUnresolved,
		patterns: []string{
			`No matching variant of ([\w.-]+:[\w.-]+)`,
			`Cannot choose between the (?:following|available) variants of ([\w.-]+:[\w.-]+)`,
			`Cannot find a version of '([^']+)' that satisfies`,
			`Plugin with id '([^']+)' not found`,
			`(Dependency verification failed)`,
			`Duplicate class \S+ found in modules .*?\(([\w.-]+:[\w.-]+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankCompile,
		patterns: []string{
			`^e: \S*?([^\s/\\]+(?:\.kt:|\.kts:))(?:\d+:\d+:?| \(\d+, \d+\):) (.+)`,
			`^-- (?:\[E\d+\] )?[\w ]*Error: \S*?([^\s/\\]+\.scala):\d+`,
			`^(?:build|settings) file '.*?([^/\\]+)': \d+: (.+?)(?: @ line.*)?$`,
		},
	},
	{
		// A template that is compiled to Scala, such as index.scala.html.
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankCompile,
		when:        isDiagnostic,
		detail:      `^(?:required|found) *:`,
		patterns:    []string{`([^\s/\\:]+\.scala\.\w+):\d+:(?:\d+:)? (.+)`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Unknown,
		rank:        rankToolReason,
		hint:        "Run the task that failed with --stacktrace, and check what changed in its plugin.",
		when:        gradleSaysWhy,
		patterns:    []string{`^\* What went wrong:$`},
	},
}
