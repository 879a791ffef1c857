package releases

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// condaBuild is one file in a channel.
type condaBuild struct {
	Version   string
	Build     string
	Number    int `json:"build_number"`
	Timestamp int64
	URL       string
	Size      int64
}

func (b condaBuild) String() string { return b.Version + "=" + b.Build }

// is reports whether the build is meant by VERSION=BUILD, or by a version alone.
func (b condaBuild) is(text string) bool { return text == b.String() || text == b.Version }

// searchConda returns a package's builds for the platform that has one of the known ones, since a cell in a container
// may not have this machine's.
func searchConda(ctx context.Context, q PackageQuery, known ...string) ([]condaBuild, error) {
	hasKnown := func(b condaBuild) bool { return slices.ContainsFunc(known, b.is) }
	native, err := searchCondaFor(ctx, q, "")
	if err != nil || slices.ContainsFunc(native, hasKnown) {
		return native, err
	}
	for _, subdir := range []string{"linux-64", "linux-aarch64"} {
		if builds, _ := searchCondaFor(ctx, q, subdir); slices.ContainsFunc(builds, hasKnown) {
			return builds, nil
		}
	}
	if len(native) == 0 {
		return nil, errors.New("its channels do not have it")
	}
	return native, nil
}

func searchCondaFor(ctx context.Context, q PackageQuery, subdir string) ([]condaBuild, error) {
	args := []string{"search", "--json", "--override-channels"}
	for _, channel := range q.From {
		args = append(args, "--channel="+channel)
	}
	if len(q.From) == 0 {
		args = append(args, "--channel=conda-forge")
	}
	client := Query{Env: append(slices.Clone(q.Env), "CONDA_LOCAL_REPODATA_TTL=0")}
	if subdir != "" {
		client.Env = append(client.Env, "CONDA_SUBDIR="+subdir)
	}
	for _, command := range [][]string{{"micromamba", "--repodata-ttl=0"}, {"conda"}, {"mamba"}} {
		out, err := client.output(ctx, "", command[0], slices.Concat(args, command[1:], []string{q.Name})...)
		if errors.Is(err, exec.ErrNotFound) {
			continue
		}
		builds, err := readCondaBuilds(out, q.Name, err)
		if err != nil {
			return nil, errors.New(condaToken.ReplaceAllString(cmp.Or(context.Cause(ctx), err).Error(), "/"))
		}
		return builds, nil
	}
	return nil, errNoCondaClient
}

var (
	condaToken = regexp.MustCompile(`/t/[^/\s]+/`)
	// condaOutage matches mamba's words for a part of a channel that it went on without. Error 37 is a missing file.
	condaOutage = regexp.MustCompile(`.*(Retrying in|Download error \((\d|[^3]\d|3[^7])\)|status: (401|403|408|429|5\d\d)).*`)
)

// readCondaBuilds reads mamba's answer or conda's.
func readCondaBuilds(out []byte, name string, failed error) ([]condaBuild, error) {
	var answer struct {
		Result    struct{ Pkgs []condaBuild }
		Log       []struct{ Message string } `json:"log_history"`
		Exception string                     `json:"exception_name"`
	}
	_ = json.Unmarshal(out, &answer) // readConda says what is wrong
	if strings.HasPrefix(answer.Exception, "PackagesNotFound") {
		return nil, nil
	}
	for _, entry := range answer.Log {
		if words := condaOutage.FindString(entry.Message); words != "" {
			return nil, fmt.Errorf("a channel did not answer: %.500s", strings.TrimSpace(words))
		}
	}
	if failed != nil || !json.Valid(out) {
		_, err := readConda(out, name, failed)
		return nil, err
	}
	var byName map[string][]condaBuild
	_ = json.Unmarshal(out, &byName) // only conda's answer has this shape
	return append(answer.Result.Pkgs, byName[name]...), nil
}
