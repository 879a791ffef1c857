package scaffold

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"faultline/internal/version"
)

// cmakePackages are the conda packages that answer the commonest find_package calls.
var cmakePackages = map[string][]string{
	"gtest": {"gtest", "gmock"}, "catch2": {"catch2"}, "benchmark": {"benchmark"}, "boost": {"libboost-devel"}, "eigen3": {"eigen"},
	"fmt": {"fmt"}, "spdlog": {"spdlog"}, "zlib": {"zlib"}, "openssl": {"openssl"}, "nlohmann_json": {"nlohmann_json"},
	"jni": {"openjdk=17"}, "java": {"openjdk=17"}, "python": {"python"}, "python3": {"python"}, "pkgconfig": {"pkg-config"},
	"git": {"git"}, "cccl": {"cccl"}, "threads": nil, "openmp": nil, "cuda": nil, "cudatoolkit": nil,
}

var (
	cmakeComment = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	findPackage  = regexp.MustCompile(`(?i)\bfind_package\s*\(\s*([\w-]+)([^)]*)\)`)
)

// cmakeText returns all the CMake of a folder, without its comments.
func cmakeText(dir fs.FS) string {
	files := matching(`(^|/)CMakeLists\.txt$|\.cmake$`, listFiles(dir))
	return cmakeComment.ReplaceAllString(readText(dir, files...), "")
}

// addNativeToolchain is for a build in another language that also compiles the C, C++ or CUDA of its folder.
func addNativeToolchain(e *Example, dir fs.FS) {
	top := cmakeText(dir)
	if len(matching(`\.cu$`, listFiles(dir))) > 0 {
		top += "\nenable_language(CUDA)"
	}
	addCMakeToolchain(e, dir, top)
	e.Conda = appendNew(e.Conda, "ninja", "git")
}

// addCMakeToolchain gives the example its compilers, and the libraries that the CMake files of the folder require.
// Top is the text that names the languages.
func addCMakeToolchain(e *Example, dir fs.FS, top string) {
	all := cmakeText(dir)
	cmake := "cmake=3" // CMake 4 refuses a project, or a dependency of it, that allows one before 3.5
	if has(`(?i)cmake_minimum_required\s*\(\s*VERSION\s+[4-9]`, top) {
		cmake = "cmake"
	}
	e.Axes = append(e.Axes, axis{Name: "gcc", Values: []string{"13", "14"}, Own: "13"})
	e.Conda = append(e.Conda, "gcc=${gcc}", "gxx=${gcc}", "binutils", cmake, "make")
	e.Env = append(e.Env, pair{"CC", "gcc"}, pair{"CXX", "g++"})
	if has(`(?i)\bproject\s*\([^)]*\sCUDA[\s)]|(?m)^(enable_language\s*\(\s*CUDA\b|find_package\s*\(\s*CUDA(Toolkit)?\s[^)]*REQUIRED)`, top) {
		addCUDA(e, dir, all)
	}
	if has(`(?i)\bproject\s*\([^)]*\sFortran[\s)]`, top) {
		e.Conda = append(e.Conda, "gfortran=${gcc}")
	}
	addLibraries(e, all)
	e.checkCMakeDownloads(dir)
}

// addCUDA takes the project's own version from the Dockerfile beside it, if that is one that GCC 13 can serve.
func addCUDA(e *Example, dir fs.FS, cmake string) {
	cuda := axis{Name: "cuda", Values: []string{"12.6", "12.9"}, Own: "12.6"}
	own := find(`(?:CUDA_VER\w*=["']?|nvidia/cuda:)(\d+\.\d+)`, readText(dir, "Dockerfile"))
	if own != "" && version.Compare(own, "12.4") >= 0 {
		cuda.Own = own
		if !slices.Contains(cuda.Values, own) {
			cuda.Values = []string{own, "12.9"}
			version.Sort(cuda.Values)
		}
	}
	e.Axes = append(e.Axes, cuda)
	e.Compat = append(e.Compat, "cuda-gcc")
	e.GPU = true
	e.Conda = append(e.Conda, "cuda-nvcc=${cuda}", "cuda-cudart-dev=${cuda}")
	if has(`CUDA::(cublas|cufft|curand|cusolver|cusparse|npp|nvjpeg|nvrtc|nvJitLink)`, cmake) {
		// The other libraries have versions of their own, which this package ties to CUDA's.
		e.Conda = append(e.Conda, "cuda-libraries-dev=${cuda}")
	}
}

func addLibraries(e *Example, cmake string) {
	var needed, unknown []string
	if strings.Contains(cmake, "GIT_REPOSITORY") || strings.Contains(cmake, "CPMAddPackage") {
		needed = append(needed, "git")
	}
	for _, m := range findPackage.FindAllStringSubmatch(cmake, -1) {
		required := strings.Contains(m[2], "REQUIRED") || strings.EqualFold(m[1], "gtest")
		if !required || strings.EqualFold(m[1], e.Name) {
			continue
		}
		packages, known := cmakePackages[strings.ToLower(m[1])]
		needed = append(needed, packages...)
		if !known {
			unknown = appendNew(unknown, m[1])
		}
	}
	slices.Sort(needed)
	for _, entry := range needed {
		name, _, _ := strings.Cut(entry, "=")
		if !slices.ContainsFunc(e.Conda, func(other string) bool { return strings.HasPrefix(other, name+"=") }) {
			e.Conda = appendNew(e.Conda, entry)
		}
	}
	if unknown != nil {
		e.note("the build may look for %s; if it finds none, add the package to `conda`", strings.Join(unknown, ", "))
	}
}
