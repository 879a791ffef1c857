package releases

import (
	"context"
	"strings"

	"faultline/internal/matrix"
)

// fromCommand reads one release a line, each with an optional date after it.
func fromCommand(ctx context.Context, q Query) ([]Release, error) {
	out, err := q.output(ctx, q.Dir, "sh", "-ec", q.Name)
	if err != nil {
		return nil, err
	}
	var list []Release
	for line := range strings.Lines(strings.TrimPrefix(string(out), "\ufeff")) {
		words := strings.Fields(line)
		if len(words) == 2 {
			if date, ok := matrix.ParseDate(words[1]); ok {
				list = append(list, Release{words[0], date})
				continue
			}
		}
		for _, name := range words {
			list = append(list, Release{Name: name})
		}
	}
	return list, nil
}
