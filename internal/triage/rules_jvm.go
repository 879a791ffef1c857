package triage

import "faultline/internal/record"

const className = `[\w$/.]+`

// jvmRules recognize classes, modules and native libraries that do not load or link.
var jvmRules = []rule{
	{
		kind: record.Toolchain,
		hint: "The binary was built on a newer system than it runs on: build on the oldest one, or ship its C++ runtime.",
		patterns: []string{
			"version .(GLIBC|GLIBCXX|CXXABI|GCC|GOMP)_[\\d.]+' (not found)",
		},
	},
	{
		kind: record.JDKMismatch,
		hint: "The class files are newer than the JVM or tool that reads them: run a newer one, or compile for an older release.",
		patterns: []string{
			`(UnsupportedClassVersion)`,
			`(Unsupported class file major version)`,
			`(Unsupported major\.minor version)`,
			`(class file has wrong version)`,
			`(compiled by a more recent version of the Java)`,
			`(Java \d+ \(\d+\) is not supported by the current version of Byte Buddy)`,
		},
	},
	{
		kind: record.JDKMismatch,
		hint: "This JDK closes its internals: pass the --add-opens or --add-exports flags that the library needs, or use an older JDK.",
		patterns: []string{
			`module ((?:java|jdk)\.[\w.]+) does not "?(?:opens?|exports?) ([\w.]+)`,
			`(InaccessibleObject)`,
			`(sun\.misc\.Unsafe or java\.nio\.DirectByteBuffer)\S* ?\w*\) not available`,
		},
	},
	{
		kind:     record.JDKMismatch,
		when:     around(1, 1, `asm\d*\.ClassReader\.<init>`),
		patterns: []string{`(IllegalArgumentException)(?:: null)?$`},
	},
	{
		kind: record.JDKMismatch,
		patterns: []string{
			`(invalid (?:target|source) release)`,
			`(release version) \d+ not supported`,
			`((?:Source|Target) option) \S+ is no longer supported`,
			`(invalid flag: --release)`,
			`(Unrecognized (?:VM )?option):? '?(--add-|--enable-|-?[A-Z]\w+)`,
			`(bad constant pool index: 0)`,
			`(object java\.lang\.Object in compiler mirror not found)`,
			`(is not a valid choice for '?-(?:release|target))`,
			`(Could not determine java version from)`,
			`(requires (?:at least )?(?:JVM|Java|JDK) )(?:runtime version )?\d+`,
			`(Detected JDK).* is not in the allowed range`,
			`(getSubject is (?:supported only if|not supported))`,
			`(The Security Manager is deprecated and will be removed)`,
			`(No matching toolchains found|Cannot find a Java installation on your machine)`,
			`(class file) .*[(/]java/\w+/.* is broken`,
			`(package javax\.xml\.bind\S* does not exist)`,
			`(Dependency requires at least JVM)`,
			`(?:NoSuchMethodError|NoSuchFieldError):? '?(?:[\w.$\[\]]+ )?((?:java|sun|jdk)\.[\w.$<>]+)`,
			`(NoSuchFieldError):? .*com\.sun\.tools\.javac`,
			`(?:NoClassDefFoundError|ClassNotFoundException): ((?:javax[./](?:xml[./](?:bind|ws)|activation)|sun[./]misc|sun[./]reflect|jdk[./]\w+|java[./]\w+)[./]` + className + `)`,
			`(ClassLoaders\$AppClassLoader cannot be cast to)`,
			`(NoSuchMethodException: java\.nio\.DirectByteBuffer)`,
		},
	},
	{
		kind:   record.JNILink,
		refine: withParameters,
		hint:   "The library lacks this native method, or was never loaded: check that the jar and the library come from one build.",
		patterns: []string{
			`UnsatisfiedLink(?:Error:)? '?(?:[\w.$\[\]]+ )?([\w$]+\.[\w.$]+)\(`,
		},
	},
	{
		kind: record.JNILink,
		patterns: []string{
			`UnsatisfiedLink(?:Error)?.*(undefined symbol: [^\s,]+)`,
			`UnsatisfiedLink(?:Error)?.*?([^\s/:]+): (cannot open shared object file)`,
			`UnsatisfiedLink(?:Error)?:? (no \S+ in java\.library\.path)`,
			`Could not locate native dependency \S+`,
			`File \S+\.so was not found inside JAR`,
			`UnsatisfiedLinkError(?:: .+|$)`,
			`[»?] UnsatisfiedLink .+`,
			`(?:ImportError|OSError): .*(undefined symbol: [^\s,]+)`,
			`(?:ImportError|OSError): .*?([^\s/:]+): (cannot open shared object file)`,
		},
	},
	{
		kind: record.BinaryIncompat,
		hint: "A jar was built for another Scala version: check that every _2.1x suffix on the classpath agrees.",
		patterns: []string{
			`(?:NoClassDefFound(?:Error:)?|ClassNotFound(?:Exception:)?) ([\w$/.]+\$class)\b`,
			`(?:NoClassDefFound(?:Error:)?|ClassNotFound(?:Exception:)?) (scala[./](?:Serializable|Cloneable|\$less\$colon\$less|Predef\$\$less\$colon\$less|jdk[./]\S+|collection[./](?:Gen[A-Z]\w+|Traversable\w*|IterableOnce\w*|\w+Ops|\w+Like|\w+Factory|generic[./]CanBuildFrom|immutable[./](?:ArraySeq|LazyList)|mutable[./](?:WrappedArray|ArrayOps))))\b`,
			`(conflicting cross-version suffixes)`,
			`(?i)(Scala signature) \S+ has wrong version`,
			`(TASTy signature has wrong version)`,
		},
	},
	{
		kind:     record.BinaryIncompat,
		refine:   withParameters,
		patterns: []string{`(NoSuchMethod)(?:Error:)? '?(?:[\w.$\[\]]+ )?([\w$]+\.[\w.$<>]+)\(`},
	},
	{
		kind: record.BinaryIncompat,
		patterns: []string{
			`(NoSuchField)Error: (?:Class \S+ does not have member field '\S+ )?([\w$]+)`,
			`(?:NoSuchMethod|NoSuchField|AbstractMethod|IncompatibleClassChange|IllegalAccess|Verify|ClassFormat|Instantiation)Error(?::.*|$)`,
			`[»?] (?:NoSuchMethod|NoSuchField|AbstractMethod|IncompatibleClassChange) .*`,
			`LinkageError: loader constraint violation.*`,
			`InvalidClassException: (\S+); (local class incompatible)`,
			`(Scala module) \S+ (requires Jackson Databind version)`,
			`(Incompatible Jackson version)`,
			`(numpy\.\w+ size changed, may indicate binary incompatibility)`,
			`(compiled using NumPy \S+ cannot be run in)`,
			`(module compiled against A[BP]I version)`,
			`(Python in worker has different version)`,
			`Py4JException: (?:Method|Constructor) \S+\(.*\) does not exist`,
			`(cannot assign instance of \S*SerializedLambda)`,
		},
	},
	{
		kind: record.MissingClass,
		hint: "scala-library is missing from the classpath of the JVM that failed, which may be a child process.",
		patterns: []string{
			`(?:NoClassDefFound(?:Error:)?|ClassNotFound(?:Exception:)?) (scala[./]` + className + `)`,
		},
	},
	{
		kind:   record.MissingClass,
		unless: `Could not initialize class|Could not initiali\S*\.\.\.`,
		patterns: []string{
			`ClassNotFoundException:.*Failed to find (?:the )?data source: ([\w.]*\w)`,
			`(?:NoClassDefFoundError|ClassNotFoundException): (?:java\.lang\.ClassNotFoundException: )?(?:Class )?(` + className + `)`,
			`[»?] (?:NoClassDefFound|ClassNotFound) (` + className + `)`,
			`Could not find or load main class (\S+)`,
			`Error: Failed to load class (\S+)`,
			`('JavaPackage' object is not callable)`,
			`TypeNotPresentException: Type (\S+)`,
		},
	},
	{
		kind: record.Unknown,
		rank: rankUncaught,
		hint: "The class's static initializer threw earlier: look for the first ExceptionInInitializerError, perhaps in an executor's log.",
		patterns: []string{
			`Could not initialize class \S+`,
		},
	},
	{
		kind:     record.MissingClass,
		rank:     rankUnresolved - 1,
		hint:     "Check that this module is installed for the Python that ran.",
		patterns: []string{`(?:ModuleNotFound|Import)Error: (No module named \S+)`},
	},
}
