package triage

import (
	"slices"

	"faultline/internal/record"
)

// inCompiler recognizes an exception of the compiler's own by its frames, or by what the build tool says around it.
func inCompiler(d *document, i int) bool {
	if mayNameCompiler(d, i) && hasCompilerFrames(d, i) && !hasREPLFrames(d, i) {
		return true
	}
	return compilerContext(d, i)
}

// mayNameCompiler spares most stack traces the regular expression of hasCompilerFrames.
func mayNameCompiler(d *document, i int) bool {
	words := []string{"scala.tools.", "dotty.", "javac", "scala.reflect.", "while compiling"}
	return slices.ContainsFunc(d.lines[i+1:min(len(d.lines), i+15)], func(l line) bool { return containsAny(l.text, words) })
}

var (
	hasCompilerFrames = around(1, 14, `^(?:at )?(?:[\w.]+/)?(?:scala\.tools\.(?:nsc|asm)|dotty\.tools\.dotc|com\.sun\.tools\.javac|scala\.reflect\.internal\.SymbolTable\.throwAssertionError)[.(]|^while compiling: `)
	hasREPLFrames     = around(1, 14, `scala\.tools\.nsc\.(?:interpreter|\w*Runner|CommonRunner)|\$iw|scala\.reflect\.runtime|\.launcher\.`)
	compilerContext   = around(-2, -1, `Execution failed for task '\S*:compile\w*Scala'|uncaught exception during compilation|Error while emitting`)
)

const (
	cFile   = `([^\s/\\:(]+\.(?:c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl|ipp|tcc)|\b[a-z_]+)`
	jvmFile = `([^\s/\\:]+\.(?:scala|java|sbt))`
)

// compilerRules recognize a compiler's crashes and its diagnostics.
var compilerRules = []rule{
	{
		kind:     record.CompilerCrash,
		when:     around(1, 14, `InlineInfoAttribute`),
		patterns: []string{`(java\.lang\.)\w+Exception`},
		hint:     "A library's inline information is corrupt, as after shading: drop -opt:l:inline, or use Scala 2.12.13, 2.13.5 or later.",
	},
	{
		kind:     record.CompilerCrash,
		patterns: []string{`(ClassBType\.info not yet assigned)`},
		hint:     "This follows an earlier crash of the back end, often on a shaded jar: try without -opt:l:inline, or a newer Scala.",
	},
	{
		kind: record.CompilerCrash,
		patterns: []string{
			`'\S+' died due to signal \d+`,
			`(?i)internal compiler error.*`,
			`'\S+' died with status 0xC\w+`,
			`\b(?:ptxas|nvlink) fatal *: .*[Ii]nternal.*`,
			`\): internal error: .+`,
			`LLVM ERROR: .+`,
			`clang\S* (?:frontend )?command failed due to signal`,
			`frontend command failed with exit code 1[3]\d`,
			`Segmentation fault signal terminated program \S+`,
			`ld terminated with signal (?:11|6)`,
			`scala\.reflect\.internal\.FatalError.*`,
		},
	},
	{
		kind:   record.CompilerCrash,
		when:   inCompiler,
		unless: `uncaught exception during|Compil(?:e|ation)Failed|CompilerException|MissingRequirement`,
		refine: withCompilerFrame,
		patterns: []string{
			`assertion failed.*`,
			`\bjava\.lang\.(\w+(?:Exception|Error))\b`,
			`(scala\.MatchError|Types\$TypeError|java\.util\.NoSuchElementException)`,
		},
	},
	{
		kind:      record.CompilerCrash,
		rank:      rankCrashBanner,
		matchOnly: true,
		patterns: []string{
			`uncaught exception during compilation.*`,
			`An exception has occurred in the compiler`,
			`Error while emitting`,
			`Exception when compiling`,
			`PLEASE submit a bug report`,
			`unhandled exception while running \S+`,
			`An unhandled exception was thrown in the compiler`,
		},
	},
	{
		kind:   record.CompileError,
		rank:   rankCompile,
		detail: `^(?:symbol|required|found) *:`,
		when:   isDiagnostic,
		patterns: []string{
			jvmFile + `:\d+:(?:\d+:)? error: (.+)`,
			jvmFile + `:\[\d+,\d+\] (?:error: )?(.+)`,
			jvmFile + `:\d+:(?:\d+:)? (.+)`,
			`-- (\[E\d+\] [\w ]*Error): \S*?` + jvmFile,
		},
	},
	{
		kind:   record.CompileError,
		rank:   rankCompile,
		unless: `\.(?:scala|java):|^\S+\.py:|^(?:collect2|Error)`,
		patterns: []string{
			cFile + `:\d+:(?:\d+:)? (?:fatal )?error: (.+)`,
			cFile + `\(\d+(?:,\d+)?\): (?:fatal |catastrophic )?error(?: #?[\w-]+)?: (.+)`,
			`undefined reference to .+`,
			`multiple definition of [^;]+`,
			`ld(?:\.lld)?: error: (?:undefined|duplicate) symbol.+`,
			`Undefined symbols for architecture`,
			`(?:ptxas|nvlink)\b.* (?:error|fatal) +: (.+)`,
			`error: (?:bad symbolic reference|missing or invalid dependency detected|error while loading \w+,).*`,
			`relocation \S+ against .* can not be used`,
			`error: scala\.reflect\.internal\.MissingRequirementError.+`,
		},
	},
	{
		kind:      record.CompileError,
		rank:      rankToolFailed,
		matchOnly: true,
		patterns: []string{
			`COMPILATION ERROR`,
			`Compilation fail(?:ed|ure)`,
			`^(?:one|two|three|four|\d+) errors? (?:found|generated|detected in the compilation)`,
			`ld returned 1 exit status`,
			`No warnings can be incurred under`,
			`warnings found and -Werror specified`,
		},
	},
}

// isDiagnostic tells a compiler's error from its warning, which has the same form, and from a test's position.
func isDiagnostic(d *document, i int) bool {
	l := d.lines[i]
	if l.test > 0 || compilerWarning(d, i) {
		return false
	}
	if l.tag == tagError || compilerError(d, i) {
		return true
	}
	return l.tag == noTag && errorCount(d, i)
}

var (
	compilerError   = around(0, 0, `^\S+ error: |^-- \[E|^Error: `)
	errorCount      = around(1, 12, `^\w+ errors? found`)
	compilerWarning = around(0, 0, `^\S+ (?:warning|note): `)
)
