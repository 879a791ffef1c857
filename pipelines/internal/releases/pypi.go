package releases

import (
	"context"

	"faultline/pipelines/internal/git"
)

func fromPyPI(ctx context.Context, q Query) ([]Release, error) {
	project := PackageQuery{Name: q.Name, Env: q.Env}
	if q.URL != "" {
		project.From = []string{git.Locate(q.Dir, q.URL)}
	}
	files, err := pythonFiles(ctx, project)
	var list []Release
	for _, file := range files {
		if !file.yanked {
			list = append(list, Release{file.version, file.uploaded})
		}
	}
	return list, err
}
