package triage

import "faultline/internal/record"

// resourceRules recognize a full disk, a lack of memory, and a failed container engine or runner.
var resourceRules = []rule{
	{kind: record.DiskFull, matchOnly: true, unless: `inotify|file watchers|/dev/full|/dev/shm|shared memory`, patterns: []string{
		`(?i)No space left on device`, `(?i)Disk quota exceeded`, `There is not enough space on the disk`, `You don't have enough free space in`,
		`more space needed on the \S+ filesystem`, `\bENOSPC\b`, `low on resource: ephemeral-storage`, `database or disk is full`,
		`No space available in any of the local directories`, `Not enough free space`,
	}},
	{kind: record.OutOfMemory, hint: "The GPU ran out of memory: check for other processes on it, and the size of the memory pool.", patterns: []string{
		`(cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY|CUBLAS_STATUS_ALLOC_FAILED|CUDNN_STATUS_ALLOC_FAILED)`, `(?i)CUDA\b.{0,40}(out of memory)`,
		`(rmm::out_of_memory|bad_alloc: out_of_memory|Maximum pool size exceeded|Could not allocate native memory)`, `(GpuOOM|GpuRetryOOM|GpuSplitAndRetryOOM):`,
		`(cuda\.memory\.OutOfMemoryError|OOM when allocating tensor)`,
	}, unless: `cudaError[^M]`},
	{kind: record.OutOfMemory, hint: "Raise the JVM's limit (-Xmx, or Spark's driver and executor memory), or look for what holds on to memory.", patterns: []string{
		`(OutOfMemoryError)(?:: ((?:[A-Za-z]+ ?){1,3})|\b)`, `[»?] (OutOfMemory) ((?:[A-Za-z]+ ?){1,3})`, `(OutOfDirectMemoryError)`,
		`(Could not reserve enough space for)`, `error: (Java heap space|GC overhead limit exceeded)`, `^> (Java heap space|GC overhead limit exceeded|Metaspace)$`, `(JVM (?:heap space is exhausted|garbage collector is thrashing))`,
	}, unless: `-XX:\S*OutOfMemoryError|^\S*OutOfMemoryError\S*\.java|(?i:test)\w*OutOfMemoryError`},
	{kind: record.OutOfMemory, hint: "The compiler was killed, most likely for memory: build with fewer jobs.", patterns: []string{
		`'\S+' (died due to signal 9)`, `(Killed signal terminated program)`, `internal compiler error: (Killed)`, `ld (terminated with signal 9)`,
		`(unable to execute command: Killed)`, `(virtual memory exhausted)`, `(out of memory allocating)`, `(LLVM ERROR: out of memory)`,
		`(?:ptxas|nvlink) fatal *: (Memory allocation failure)`, `(?i)(catastrophic error: out of memory)`,
	}},
	{kind: record.OutOfMemory, matchOnly: true, unless: `cudaError[^M]`, patterns: []string{
		`std::bad_alloc`, `\b(?:_Array)?MemoryError\b`, `Cannot allocate memory`, `\bOOMKilled(?:$|[^"':=]|\W+true)`, `Out of memory: Kill`, `oom-kill(?:er|:| event)`,
		`Container killed by YARN for exceeding`, `running beyond (?:physical|virtual) memory limits`, `fatal error: (?:runtime: )?out of memory`,
	}},
	{kind: record.OutOfMemory, rank: rankIndirect, hint: "The kernel's OOM killer is the usual sender of SIGKILL: check the memory limit, and dmesg.", patterns: []string{
		`^(Killed)$`, `: +\d+ (Killed)(?: |$)`, `\*\*\* .*\] (Killed)`, `Process Exit Code: (137)`, `Container .*(?:[Ee]xit code is|[Ee]xit status:) (137)`, `exited with code (137)`,
	}},
	{kind: record.Engine, unless: `nvidia|executable file|not found in \$PATH`, patterns: []string{
		`Cannot connect to the Docker daemon`, `permission denied while trying to connect to the [Dd]ocker`, `failed to connect to the docker API`,
		`Cannot connect to Podman`, `unable to connect to Podman`, `OCI runtime (?:create|start|exec) failed`, `Error: OCI runtime error`, `error during connect: `,
		`failed to create shim task`, `cannot set up namespace using`, `cannot clone: Operation not permitted`, `error creating overlay mount`,
		`Could not find a valid Docker environment`, `failed to (?:start|provision|connect to) (?:the )?(?:[Dd]agger )?engine`, `rpc error: code = Unavailable`,
		`The runner has received a shutdown signal`, `runner.* lost communication with the server`, `hudson\.remoting\.ChannelClosedException`,
		`did not get container start message`, `slirp4netns (?:failed|sync pipe)`, `AgentOfflineException`, `Job failed \(system failure\)`,
	}},
}
