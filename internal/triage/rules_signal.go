package triage

import "faultline/internal/record"

const (
	// SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV: the signals that a program brings on itself.
	crashNumber = `(?:4|6|7|8|11)\b`
	crashName   = `SIG(?:ILL|ABRT|BUS|FPE|SEGV)\b`
	crashWords  = `(?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating[ -]point exception)`
)

// signalRules recognize a process that died of a signal, as its parent or its own handler reports it.
// In the rules that use describeDeath, a group is the program or test that died.
var signalRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.OutOfMemory,
		rank:        rankSignal,
		hint:        "The kernel's OOM killer is the usual sender of SIGKILL: check the memory limit, and dmesg.",
		complete:    withoutIdentity, // the kill comes at any point
		patterns: []string{
			`(?:terminated (?:by|with)|exited on|killed by) signal:? (?:9\b|SIGKILL|Killed)`,
			`failed \(exitcode: -9\)`,
			`Signal 9 \(SIGKILL\) received`,
			`died with <Signals\.SIGKILL`,
			`Subprocess killed\*\*\*`,
			`(?:Gradle Test Executor \d+' finished with non-zero exit value|ForkMain .*failed with exit code) 137`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.JVMCrash,
		rank:        rankSignal,
		hint:        jvmCrashHint,
		matchOnly:   true,
		patterns:    []string{`(ForkMain) .*failed with exit code (13[49])`},
	},
	{
		// What a process says before it aborts.
		schemeRange: sinceV2,
		kind:        record.Unknown,
		rank:        rankLastWords,
		when:        isAborting,
		complete:    describeAbort,
		patterns: []string{
			`^what\(\): +(.+)`,
			`\] (Check failed: .+)`,
			`((?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): .+)`,
			`(double free or corruption|corrupted (?:double-linked list|size vs\. prev_size))`,
			`\*\*\* ((?:stack smashing|buffer overflow) detected)`,
			`^(pure virtual method called|terminate called without an active exception)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Unknown,
		rank:        rankLastWords,
		complete:    describeAbort,
		patterns:    []string{`^SUMMARY: (?:Address|Thread|Memory|Leak)Sanitizer: (.+)`},
	},
	{
		// A runner or a handler says so, and the run may go on with other tests.
		schemeRange: sinceV2,
		kind:        record.Unknown,
		rank:        rankSignal,
		complete:    describeDeath,
		patterns: []string{
			`Fatal Python error: ` + crashWords,
			`Test +#\d+: (\S+) \.* *(?:\*\*\*Exception: |(?:Subprocess|Child) aborted|SIG\w+\*\*\*|Bus error)`,
			`^\d+ - (\S+) \((?:SEGFAULT|ILLEGAL|NUMERICAL|Subprocess aborted|Child aborted|Bus error|` + crashName + `)\)`,
			`orker '?gw\d+'? crashed while running '(.+)'`,
			`Command '(.+)' died with <Signals\.` + crashName,
			`failed \(exitcode: -` + crashNumber,
			`Signal \d+ \(` + crashName + `\) received by PID`,
			`noticed that process rank \d+ .*exited on signal ` + crashNumber,
			`EXIT STRING: ` + crashWords,
			`terminated with signal ` + crashName,
			`is killed by signal: ` + crashWords,
			`Caught signal ` + crashNumber + ` \(`,
			`process didn't exit successfully: .(\S+).*signal: \d+, ` + crashName,
		},
	},
	{
		// A shell says so, and its script may not have cared.
		schemeRange: sinceV2,
		kind:        record.Unknown,
		rank:        rankSignal,
		when:        endsStepOrTest,
		complete:    describeDeath,
		patterns: []string{
			`: +\d+ ` + crashWords + ` *(?:\(core dumped\))? *(.*)`,
			`^(?:\[\d+\] +\d+|zsh:) (?:segmentation fault|abort|bus error|illegal hardware instruction) +(?:\(core dumped\))? *(.*)`,
			`xargs: (.+): terminated by signal ` + crashNumber,
			`\*\*\* \[(?:\S+:\d+: )?(.+)\] ` + crashWords,
			`^(?:[.FEsx]+)?` + crashWords + `(?: \(core dumped\)|: \d+)?$`,
			`\S ?` + crashWords + ` \(core dumped\)$`,
			`^Command terminated by signal ` + crashNumber,
			`timeout: the monitored command dumped core`,
		},
	},
}

var abortNearby = around(-3, 60, `^terminate called|Aborted|aborted|SIGABRT|signal 6|exitcode: -6|Check failure stack trace|\b134\b`)

// isAborting tells a process's last words from the same text in an exception that was caught.
func isAborting(d *document, i int) bool {
	return abortNearby(d, i) || i == len(d.lines)-1
}

func endsStepOrTest(d *document, i int) bool {
	return endsStep(d, i) || d.unfinishedGTest(i) != ""
}
