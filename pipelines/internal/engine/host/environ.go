package host

import (
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"faultline/internal/credentials"
	"faultline/internal/environ"
)

// withheld are the variables through which a script could act as the CI job, or take an outer run's
// values for its own.
var withheld = regexp.MustCompile(`^(GITHUB_(TOKEN|ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)|GH_TOKEN|GH_ENTERPRISE_TOKEN|ACTIONS_.*|INPUT_.*|DAGGER_(SESSION|CLOUD)_.*|MATRIX_.*|GIT_(DIR|WORK_TREE|INDEX_FILE))$`)

// Environ returns the environment as a script may see it.
func Environ(env environ.Env, hidden []string) []string {
	return env.Without(func(name string) bool {
		return withheld.MatchString(name) || credentials.IsVariable(name) || slices.Contains(hidden, name)
	})
}

// OS is an operating system as /etc/os-release names it.
type OS struct{ ID, Version, Codename string }

func (o OS) String() string { return o.ID + o.Version }

// ThisOS returns the machine's.
var ThisOS = sync.OnceValue(func() OS {
	data, _ := os.ReadFile("/etc/os-release")
	field := func(name string) string {
		if m := regexp.MustCompile(`(?m)^` + name + `="?([^"\n]*)`).FindSubmatch(data); m != nil {
			return string(m[1])
		}
		return ""
	}
	if id := field("ID"); id != "" {
		return OS{id, field("VERSION_ID"), field("VERSION_CODENAME")}
	}
	return OS{ID: runtime.GOOS}
})

// NamedBy reports whether an image or a value names the OS, as debian:12, debian:bookworm-slim,
// nvidia/cuda:12.6.3-devel-ubuntu22.04 and rockylinux:9 do.
func (o OS) NamedBy(text string) bool {
	version := o.Version
	if o.ID != "ubuntu" && o.ID != "alpine" {
		version, _, _ = strings.Cut(version, ".") // elsewhere a point release is the same system
	}
	expr := regexp.QuoteMeta(o.ID) + `(linux)?[:_-]?` + strings.ReplaceAll(regexp.QuoteMeta(version), `\.`, `\.?`)
	if o.Codename != "" {
		expr += "|" + regexp.QuoteMeta(o.Codename)
	}
	return regexp.MustCompile(`(?i)(^|[^a-z])(` + expr + `)($|[^a-z0-9])`).MatchString(text)
}
