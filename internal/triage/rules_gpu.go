package triage

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"faultline/internal/record"
)

// Xids 13, 31, 43 and 45 are a kernel's own faults, and 63 and 92 are corrected ones.
const hardwareXid = `(48|61|62|64|74|79|94|95|119|120|140)\b`

var brokenGPUPatterns = []string{
	`Xid \([^)]*\): ` + hardwareXid,
	`\bXid ` + hardwareXid,
	`\bXid: ` + hardwareXid,
	`(?i)(uncorrectable (?:ECC|NVLink) error)`,
	`(cudaErrorECCUncorrectable|CUDA_ERROR_ECC_UNCORRECTABLE)`,
	`(cudaErrorNvlinkUncorrectable)`,
	`(fallen off the bus)`,
	`(GPU is lost)`,
	`(Unable to determine the device handle for)`,
	`(GPU requires reset)`,
	`(RmInitAdapter failed)`,
}

var brokenGPU = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(brokenGPUPatterns, "|")) })

var newPTX = regexp.MustCompile(`PTX was compiled with an unsupported toolchain|cudaErrorUnsupportedPtxVersion|CUDA_ERROR_UNSUPPORTED_PTX_VERSION|` +
	`application ptx input.*Unsupported \.version`) // as the driver's own compiler says it, and not the toolkit's

// blameDriverForPTX makes PTX that is too new for the driver the infrastructure's fault. It corrects a failure that is
// already signed, so that the signatures which users have stored for this error stay as they are.
func blameDriverForPTX(f *record.Failure) {
	if f.Kind != record.CUDARuntime && f.Kind != record.Toolchain {
		return
	}
	// An uncaught C++ exception has its message on a line of its own.
	isReason := func(line string) bool { return strings.Contains(line, "what():") && newPTX.MatchString(line) }
	if newPTX.MatchString(f.Cause) || slices.ContainsFunc(f.Excerpt, isReason) {
		f.Kind = record.GPUDriver
		f.Infra = true
		f.Hint = "The runner's driver is too old for this PTX: upgrade it, or build machine code for this GPU's architecture."
	}
}

// gpuRules recognize a broken device or driver, which is the infrastructure's fault, and the code's own CUDA errors.
var gpuRules = []rule{
	{
		kind:     record.GPUDriver,
		rank:     rankFatal,
		patterns: brokenGPUPatterns,
		hint:     "The device itself is faulty: take it out of service, and check dmesg for Xid errors.",
	},
	{
		kind:      record.GPUDriver,
		matchOnly: true,
		hint:      "The runner's driver is too old for this CUDA, or absent: check nvidia-smi.",
		patterns: []string{
			`CUDA driver version is insufficient`,
			`cudaErrorInsufficientDriver`,
			`NVIDIA driver on your system is too old`,
			`unsatisfied condition: cuda`,
			`forward compatibility was attempted on non supported HW`,
			`unsupported display driver / cuda driver combination`,
			`cudaErrorCallRequiresNewerDriver`,
			`CUDA_ERROR_(?:SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED_ON_DEVICE)`,
			`cudaError(?:SystemDriverMismatch|CompatNotSupportedOnDevice)`,
		},
	},
	{
		kind:      record.GPUDriver,
		matchOnly: true,
		patterns: []string{
			`no CUDA-capable device is detected`,
			`cuInit\S* (?:failed|returned|results in)`,
			`cudaError(?:NoDevice|DevicesUnavailable|SystemNotReady|StubLibrary)`,
			`CUDA_ERROR_(?:NO_DEVICE|SYSTEM_NOT_READY|STUB_LIBRARY)`,
			`CUDA-capable device\S* (?:is/are|are|is) busy or unavailable`,
			`Driver/library version mismatch`,
			`Failed to initialize NVML`,
			`NVIDIA-SMI has failed`,
			`Found no NVIDIA driver`,
			`No CUDA GPUs are available`,
			`^No devices were found`,
			`(?i)CUDA.*system not yet initialized`,
			`CUDA driver is a stub library`,
			`(?:libcuda|libnvidia-ml)\.so\.1: cannot open shared object file`,
			`nvidia-container-cli: \w+ error`,
			`could not select device driver`,
			`unresolvable CDI devices`,
			`NVMLError_(?:DriverNotLoaded|LibraryNotFound)`,
			`NVML Shared Library Not Found`,
			`CUDA driver initialization failed`,
		},
	},
	{
		kind:      record.CUDARuntime,
		matchOnly: true,
		hint:      "The binary has no code that this GPU and driver can run: check the architectures it was built for.",
		patterns: []string{
			`no kernel image is available`,
			`invalid device function`,
			`the provided PTX was compiled with an unsupported toolchain`,
			`device kernel image is invalid`,
			`a PTX JIT compilation failed`,
		},
	},
	{
		kind:      record.CUDARuntime,
		matchOnly: true,
		patterns: []string{
			`an illegal (?:memory access|instruction) was encountered`,
			`misaligned address`,
			`device-side assert triggered`,
			`unspecified launch failure`,
			`too many resources requested for launch`,
			`invalid configuration argument`,
			`the launch timed out and was terminated`,
			`invalid device ordinal`,
			`invalid resource handle`,
			`operation not permitted when stream is capturing`,
			`=== Invalid __\w+__ (?:read|write)`,
		},
	},
	{
		// A peer's exit is the fault of whatever ended it, which the log usually shows too.
		schemeRange: sinceV2,
		kind:        record.CUDARuntime,
		rank:        rankWrapper + 1,
		hint:        "Another rank exited or cannot be reached: look for the first error of the other ranks.",
		complete:    withNCCLReason,
		patterns:    []string{`(ncclRemoteError)`, `NCCL [Ee]rror.*(remote process exited)`},
	},
	{
		// NCCL's "last error" may be a known fault, such as a lack of memory, which then wins.
		schemeRange: sinceV2,
		kind:        record.CUDARuntime,
		rank:        rankKnownFault - 1,
		hint:        "Run with NCCL_DEBUG=WARN to see which call failed, and check the size of /dev/shm.",
		unless:      `error(?: #\S+)?: .*(?:undefined|not declared|no member)|undefined (?:reference|symbol)|;$|[=!]= ?nccl|^case `,
		complete:    withNCCLReason,
		patterns: []string{
			`\b(nccl(?:UnhandledCudaError|SystemError|InternalError|InvalidUsage|InvalidArgument))\b`,
			`NCCL[ _](?:[Ee]rror|ERROR|failure).*?(?i:(unhandled[ _](?:cuda|system)[ _]error|internal[ _]error|invalid[ _](?:usage|argument)))`,
		},
	},
	{
		kind:   record.CUDARuntime,
		unless: `error(?: #\S+)?: .*(?:undefined|not declared|no member)|undefined reference|_SUCCESS\b[^_]*$`,
		patterns: []string{
			`\b(cudaError[A-Z]\w+)`,
			`\b(CUDA_ERROR_[A-Z_]+)`,
			`\b((?:CUBLAS|CUDNN|CUSPARSE|CUSOLVER|CURAND)_STATUS_[A-Z_]+)`,
			`\b(CUFFT_\w*(?:ERROR|FAILED))`,
			`\b(nccl(?:UnhandledCuda|Internal)Error)`,
			`(?:Cuda|CudaFatal)Exception: .+`,
			`(?i)\bCUDA (?:runtime )?(?:error|failure)(?::| at| encountered| \d| in ).+`,
			`GPUassert: .+`,
			`Xid \([^)]*\): (13|31|43)\b`,
			`thrust::\S*system_error.+`,
		},
	},
}
