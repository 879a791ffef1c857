package releases

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

var errNoCondaClient = errors.New("no conda client was found; install micromamba (or conda) and put it on PATH")

type condaPackage struct {
	Version   string
	Timestamp int64
}

func fromConda(ctx context.Context, q Query) ([]Release, error) {
	args := []string{"search", "--json"}
	if q.URL != "" {
		args = append(args, "--override-channels", "--channel="+q.URL)
	} else {
		for _, channel := range q.Channels {
			args = append(args, "--channel="+channel)
		}
	}
	for _, client := range []string{"micromamba", "conda", "mamba"} {
		if out, err := q.output(ctx, q.Dir, client, append(args, q.Name)...); !errors.Is(err, exec.ErrNotFound) {
			return readConda(out, q.Name, err)
		}
	}
	return nil, errNoCondaClient
}

// readConda reads mamba's answer or conda's. Both may explain a failure in it.
func readConda(out []byte, name string, failed error) ([]Release, error) {
	var answer struct {
		Result struct{ Pkgs []condaPackage }
		Error  string
		Log    []struct{ Message string } `json:"log_history"`
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		return nil, errors.Join(failed, fmt.Errorf("cannot read the client's answer: %.200q", out))
	}
	if n := len(answer.Log); answer.Error == "" && n > 0 && len(answer.Result.Pkgs) == 0 {
		answer.Error = answer.Log[n-1].Message
	}
	if answer.Error != "" {
		return nil, fmt.Errorf("%.500s", answer.Error)
	}
	var byName map[string][]condaPackage
	_ = json.Unmarshal(out, &byName) // only conda's answer has this shape
	var list []Release
	for _, p := range append(answer.Result.Pkgs, byName[name]...) {
		r := Release{Name: p.Version}
		if p.Timestamp > 1e11 {
			r.Date = time.UnixMilli(p.Timestamp).UTC()
		} else if p.Timestamp > 0 {
			r.Date = time.Unix(p.Timestamp, 0).UTC()
		}
		list = append(list, r)
	}
	return list, failed
}
