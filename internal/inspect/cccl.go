package inspect

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"faultline/internal/record"
	"faultline/internal/version"
)

// CUB and Thrust put their version in an inline namespace: CUB_200805_SM_700 is 2.8.5. From 3.2 it is spelled
// _V_300200_SM_700. In a mangled name, a length comes first.
var ccclNamespace = regexp.MustCompile(`\d(?:CUB|THRUST|(?:cub|thrust)\d+_V)_(\d{6})(?:_|\d)`)

// toolkitLibrary matches NVIDIA's own libraries, which each carry a private CCCL behind a C interface.
var toolkitLibrary = regexp.MustCompile(`^lib(cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nccl|npp|nvcomp|nvjpeg|nvrtc)`)

func (b *binary) noteCCCL(text []byte) {
	if !bytes.Contains(text, []byte("CUB_")) && !bytes.Contains(text, []byte("THRUST_")) && !bytes.Contains(text, []byte("_V_")) {
		return
	}
	if m := ccclNamespace.FindSubmatch(text); m != nil {
		n, _ := strconv.Atoi(string(m[1]))
		if v := fmt.Sprintf("%d.%d.%d", n/100000, n/100%1000, n%100); !slices.Contains(b.cccl, v) {
			b.cccl = append(b.cccl, v)
		}
	}
}

func ccclMix(inv *inventory) []record.Finding {
	var findings []record.Finding
	for _, binaries := range grouped(inv.binaries, func(b *binary) machine { return b.machine }) {
		users := map[string][]*binary{}
		var versions []string
		for _, b := range binaries {
			if toolkitLibrary.MatchString(b.base()) {
				continue
			}
			for _, v := range b.cccl {
				users[v] = append(users[v], b)
				if len(users[v]) == 1 {
					versions = append(versions, v)
				}
			}
		}
		if len(versions) < 2 {
			continue
		}
		version.Sort(versions)
		var parts, paths []string
		for _, v := range versions {
			parts = append(parts, v+" in "+some(mapped(users[v], (*binary).describe)))
			paths = append(paths, mapped(users[v], (*binary).path)...)
		}
		findings = append(findings, finding("cccl-mix", paths,
			"built on different CCCL versions, whose types need not agree in layout: %s", strings.Join(parts, "; ")))
	}
	return findings
}
