package triage

import (
	"regexp"

	"faultline/internal/record"
)

// pythonRules recognize modules that are missing, or that do not fit the versions installed with them.
var pythonRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.BinaryIncompat,
		hint:        "A compiled module was built for another version of NumPy or of Python: install versions that were built for each other.",
		complete:    withImportingPackage,
		patterns: []string{
			`(?:Value|Import)Error: ([\w.]+ size changed), may indicate binary incompatibility`,
			`(compiled using NumPy) \S+ cannot be run in`,
			`(module compiled against A[BP]I version)`,
			`Error: (numpy\._?core\.\w+ failed to import)`,
			`Error: (_ARRAY_API not found)`,
			`Error: (\S+ does not export expected C function \S+)`,
			`Error: (C function \S+ has wrong signature)`,
			`(Python version mismatch): module was compiled for`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.BinaryIncompat,
		hint:        "Two packages do not fit together: check the versions of the one that raised this and of the one that it names.",
		patterns: []string{
			`Error: (Descriptors cannot (?:not )?be created directly)`,
			`(Detected (?:incompatible|mismatched) Protobuf Gencode/Runtime)`,
			`Error: (operator \S+ does not exist)`,
			`Error: (Couldn't load custom C\+\+ ops)`,
			`(PyTorch and \w+ were compiled with different CUDA)`,
			`(Python in worker has different version)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.JNILink,
		hint:        "A compiled module needs a library or symbol that is not there: check that it was built for the versions installed with it.",
		unless:      "version .(?:GLIBC|CXXABI|GCC|GOMP)",
		patterns: []string{
			`(?:ImportError|OSError|Original error was): .*(undefined symbol: [^\s,]+)`,
			`(?:ImportError|OSError|Original error was): .*?([^\s/:]+): (cannot open shared object file)`,
			`(?:ImportError|OSError): .*(cannot allocate memory in static TLS block)`,
			`ImportError: .*((?i:symbol not found)[^:']*:? '?\w+)`,
			`ImportError: (DLL load failed while importing \w+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.BinaryIncompat,
		rank:        rankImport,
		hint:        "The installed version of this module lacks the name: check which release removed or added it.",
		patterns: []string{
			`ImportError: cannot import name '?(\w+)'?(?: from (?:partially initialized module )?'([\w.]+)')?`,
			`AttributeError: (?:partially initialized )?module '?([\w.]+)'? (?:from '[^']*' )?has no attribute '?(\w+)`,
			"AttributeError: `([\\w.]+)` was removed",
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.BinaryIncompat,
		rank:        rankImport,
		hint:        "Install the version that the message asks for, or hold back the package that asks.",
		patterns: []string{
			`ImportError: (.*(?:requires (?:version )?\S* ?'?[\d>]|[\d'] or (?:newer|higher|later)|is required for a normal functioning|only supports ).*)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.MissingClass,
		rank:        rankImport,
		hint:        "Check that this module is installed for the Python that ran.",
		patterns: []string{
			`(?:ModuleNotFoundError|ImportError|Original error was|python[\d.]*): No module named '?([\w.]*\w)`,
			`ImportError: Error importing plugin .*No module named '([\w.]+)`,
			`ImportError: Missing optional dependency '([\w.-]+)'`,
			`PackageNotFoundError: (?:No package metadata was found for )?([\w.-]+)$`,
			`DistributionNotFound: The '([\w.-]+)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.CompileError,
		rank:        rankImport,
		hint:        "Check that this file is written for the version of Python that ran.",
		when:        around(-3, -1, `^File ".*\.py", line \d+$`),
		complete:    withSourceFile,
		patterns:    []string{`^(?:Syntax|Indentation)Error: .+`},
	},
}

var (
	installedPackage = regexp.MustCompile(`(?:site|dist)-packages/(\w+)`)
	sourcePosition   = regexp.MustCompile(`^File "(.*)", line \d+$`)
)

// withImportingPackage names the package that was built for another ABI, which the message does not.
func withImportingPackage(d *document, c candidate, diag *diagnosis) bool {
	j := d.findBefore(c.at, 8, installedPackage)
	if j < 0 {
		return false
	}
	name := installedPackage.FindStringSubmatch(d.lines[j].text)[1]
	diag.cause += " (while importing " + name + ")"
	return true
}

func withSourceFile(d *document, c candidate, diag *diagnosis) bool {
	j := d.findBefore(c.at, 3, sourcePosition)
	if j < 0 {
		return false
	}
	diag.cause = d.lines[j].text + ": " + c.text
	diag.identity = append(diag.identity, sourcePosition.FindStringSubmatch(d.lines[j].text)[1])
	return true
}
