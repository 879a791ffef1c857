package gpu

import (
	"strings"

	"faultline/internal/version"
)

// brands turns nvidia-smi's names into those of NVIDIA_REQUIRE_CUDA.
var brands = map[string]string{
	"Tesla":                          "tesla",
	"NVIDIA":                         "nvidia",
	"NVIDIA RTX":                     "nvidiartx",
	"Quadro":                         "quadro",
	"Quadro RTX":                     "quadrortx",
	"GeForce":                        "geforce",
	"GeForce RTX":                    "geforcertx",
	"Titan":                          "titan",
	"Titan RTX":                      "titanrtx",
	"NVIDIA Virtual Applications":    "vapps",
	"NVIDIA Virtual PC":              "vpc",
	"NVIDIA Virtual Compute Server":  "vcs",
	"NVIDIA RTX Virtual Workstation": "vws",
	"NVIDIA Cloud Gaming":            "cloudgaming",
}

// details are what only `nvidia-smi -q` tells.
type details struct {
	cuda   string
	brands map[string]string // by the card's UUID
}

func parseDetails(text string) details {
	found := details{brands: map[string]string{}}
	brand := ""
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, " : ")
		value = strings.TrimSpace(value)
		switch strings.TrimSpace(name) {
		case "CUDA Version":
			if version.Is(value) {
				found.cuda = value
			}
		case "Product Brand":
			brand = brands[value]
		case "GPU UUID": // which follows the card's brand
			found.brands[value] = brand
		}
	}
	return found
}
