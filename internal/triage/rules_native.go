package triage

import "faultline/internal/record"

// nativeMemoryRules recognize a lack of memory that a native engine reports. They come before the JVM's,
// whose errors have similar names.
var nativeMemoryRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.OutOfMemory,
		hint:        "The engine's own memory limit was reached: raise its pool or off-heap size, or lower the parallelism.",
		patterns: []string{
			`(Not enough spark off-heap execution memory)`,
			`(Exceeded memory (?:pool cap|allocator limit))`,
			`Resources exhausted: (Failed to allocate additional|Additional allocation failed)`,
			`(OutOfMemoryException): `,
			`(CpuRetryOOM|CpuSplitAndRetryOOM):`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.OutOfMemory,
		unless:      `(?i)cuda|java\.lang`,
		patterns: []string{
			`(ArrowMemoryError)`,
			`(DefaultCPUAllocator): (?:can't allocate|not enough) memory`,
			`(?:^|\b(?:torch|ray\.exceptions|\w+\.memory|\w+\.errors)\.)(OutOfMemoryError): (?:[A-Z]{3} out of|Task was killed|Out of memory|Allocation)`,
			`^(memory allocation of) \d+ bytes failed`,
			`(JavaScript heap out of memory)`,
		},
	},
}

// nativeBuildRules recognize the errors of build tools and compilers besides those of C, C++, Java and Scala.
var nativeBuildRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankCompile,
		patterns: []string{
			`^(error\[E\d+\]: .+)`,
			`(relocation truncated to fit): (\w+)`,
			`mold: error: (undefined symbol.+)`,
			`error (LNK\d+: .+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankCompile,
		when:        around(-14, -1, `^Error compiling Cython file`),
		patterns:    []string{`([^\s/\\]+(?:\.pyx:|\.pxd:|\.pxi:))\d+:\d+: (.+)`},
	},
	{
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankToolFailed + 1,
		hint:        "The build needs a file that nothing makes: check whether a dependency moved or renamed it.",
		patterns: []string{
			`ninja: error: '(.+?)', needed by .* missing and no known rule`,
			`No rule to make target .(.+?)', needed by`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Toolchain,
		rank:        rankToolReason,
		patterns: []string{
			`ninja: (?:error|fatal): (.+)`,
			`meson\.build:\d+:\d+: ERROR: (.+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Toolchain,
		rank:        rankToolFailed + 1,
		patterns: []string{
			`nvcc fatal *: (.+)`,
			`\bld(?:\.\w+)?: .*(file format not recognized|unrecognized option .+|unknown option.+)`,
		},
	},
}
