package triage

import "faultline/internal/record"

// toolchainRules recognize compilers, build tools and system libraries that are missing or do not fit together.
var toolchainRules = []rule{
	{
		kind: record.Toolchain,
		hint: "This CUDA release does not support the host compiler: use one within its range.",
		patterns: []string{
			`(unsupported (?:GNU|clang|Microsoft Visual Studio) version)`,
			`(Host compiler targets unsupported OS)`,
			`/bits/(?:floatn|mathcalls)\S*\(\d+\): error: (?:invalid combination|identifier "_Float|exception specification is incompatible)`,
			`std_function\.h\S* error: (parameter packs not expanded)`,
		},
	},
	{
		kind: record.Toolchain,
		hint: "This CUDA release does not know the GPU architecture: check the list of architectures.",
		patterns: []string{
			`(Unsupported gpu architecture)`,
			`(is not defined for option 'gpu-(?:architecture|name|code)')`,
			`(Unsupported \.version)`,
		},
	},
	{
		kind: record.Toolchain,
		patterns: []string{
			`(?:nvcc|ptxas|nvlink) fatal *: (?:Unknown option|Value '|Failed to preprocess host|Cannot find compiler|Path to libdevice|Input file .* newer than toolkit).*`,
			`C(?:\+\+)? compiler cannot create executables`,
			`no acceptable C compiler found`,
			`configure: error: [^i].+`,
			`No CMAKE_\w+_COMPILER could be found`,
			`is not able to compile a simple test program`,
			`is not a full path (?:to an existing compiler tool|and was not found in the PATH)`,
			`CMAKE_\w+_COMPILER not set`,
			`CMake \S+ or higher is required`,
			`Compatibility with CMake < \S+ has been removed`,
			`(Could NOT find \w+)`,
			`Could not find a package configuration file provided by.*`,
			`Could not find a configuration file for package.*`,
			`Failed to find nvcc`,
			`Could not find .?nvcc`,
			`Failed to detect a default CUDA architecture`,
			`CMake was unable to find a build program`,
			`requires the language dialect .*`,
			`error: unrecognized command[- ]line option \S+`,
			`error: invalid value '\S+' in '-std=`,
			`(cannot execute \S*cc1\w*)`,
			`error trying to exec \S+`,
			`error.*(?:requires (?:at least )?C\+\+ ?\d+|C\+\+ ?\d+ (?:or \w+ )?(?:compatible compiler )?is required)`,
			`CUDA compiler and CUDA toolkit headers are incompatible`,
			`version of CUB in your include path is not compatible`,
			`error.*CUDA versions? (?:below|<) \S+ (?:is|are) not supported`,
			`The detected CUDA version .* mismatches`,
			`ld(?:\.\w+)?: (?:error: )?((?:cannot find|unable to find library|library not found for) [^\s:]+)`,
			`error while loading shared libraries: ([^\s:]+)`,
			`fatal error: ((?:cuda|cuda_runtime|cuda_runtime_api|jni|jni_md|Python|stdio|stdlib|crt/host_config)\.h): No such file`,
			`JAVA_HOME (?:is not set|is set to an invalid|environment variable is not defined correctly)`,
			`CUDA_HOME environment variable is not set`,
			`No compiler is provided in this environment`,
			`(?i)exec format error`,
			`requires Maven version \S+`,
			`Minimum supported Gradle version is`,
			`DWARF error: invalid or unhandled FORM`,
			`Error: no such instruction`,
		},
	},
	// Scripts often try a command and go on without it.
	{
		kind: record.Toolchain,
		rank: rankUnresolved - 1,
		hint: "Check that the image or the conda packages provide this command.",
		when: nearEnd,
		patterns: []string{
			`([^\s:/]+): (?i:command not found)`,
			`^\S+: (?:line )?\d+: (?:\S*/)?([^\s:/]+): not found`,
			`^g?make(?:\[\d+\])?: (?:\S*/)?([^\s:/]+): No such file or directory`,
			`exec: \\?"(\S+?)\\?": executable file not found`,
			`executable file .(\S+). not found in`,
			`Cannot run program "(?:\S*/)?(\S+)".*error=2`,
			`env: .(\w+).: No such file`,
			`(Error running link command): [Nn]o such file`,
			`(bad interpreter): `,
			`command '(?:\S*/)?(\S+)' failed: No such file`,
			`(Unable to locate a Java Runtime)`,
		},
	},
	{
		kind:     record.Toolchain,
		rank:     rankToolFailed,
		detail:   `.`,
		patterns: []string{`^CMake Error.*`},
	},
}

// nearEnd reports whether line i is about the last thing that the step, or a failing test, printed.
func nearEnd(d *document, i int) bool {
	if d.near(i, 1, 4, loggedExit) || d.lines[i].test > 0 {
		return true
	}
	messagesAfter := 0
	for _, l := range d.lines[i+1 : min(len(d.lines), i+300)] {
		startsMessage := !l.isFrame && !l.indented && l.tag == noTag
		if startsMessage && !epilogue.MatchString(l.text) {
			messagesAfter++
		}
	}
	return messagesAfter <= 6 && len(d.lines)-i < 300 && !laterException(d, i)
}

var laterException = around(1, 300, `^(?:Exception in thread|(?:[A-Z][a-z]+)+Error: )`)
