package triage

import "faultline/internal/record"

// crashRules recognize a JVM that died in native code.
var crashRules = []rule{
	{
		kind: record.JVMCrash,
		rank: rankFatal,
		patterns: []string{
			`# A fatal error has been detected by the Java`,
			`# There is insufficient memory for the Java`,
			`#\s+(?:SIG[A-Z]+|EXCEPTION_\w+) \(0x\w+\) at pc=`,
			`FATAL ERROR in native method: .*`,
		},
	},
	{
		kind:     record.JNILink,
		rank:     rankFatal,
		patterns: []string{`symbol lookup error: .*(undefined symbol: [^\s,]+)`},
		hint:     "A library needs a symbol that the one loaded with it lacks: check that they come from the same build.",
	},
	{
		kind:      record.JVMCrash,
		rank:      rankIndirect,
		matchOnly: true,
		patterns: []string{
			`An error report file with more information is saved as`,
			`Process 'Gradle Test Executor \d+' finished with non-zero exit value 13[49]`,
			`Process Exit Code: 13[49]`,
		},
		hint: "The JVM died in native code: keep hs_err_pid*.log among the artifacts to see where.",
	},
}
