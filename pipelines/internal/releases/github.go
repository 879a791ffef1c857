package releases

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/google/go-github/v60/github"
)

func fromGitHub(ctx context.Context, q Query) ([]Release, error) {
	client := github.NewClient(httpClient())
	if base := cmp.Or(q.URL, q.Env.Get("GITHUB_API_URL")); base != "" {
		var err error
		if client.BaseURL, err = url.Parse(strings.TrimSuffix(base, "/") + "/"); err != nil {
			return nil, err
		}
	}
	// The token is for the job's own server, never for one that the file names.
	if token := cmp.Or(q.Env.Get("GITHUB_TOKEN"), q.Env.Get("GH_TOKEN")); token != "" && q.URL == "" {
		client = client.WithAuthToken(token)
	}
	owner, repo, _ := strings.Cut(q.Name, "/")
	var list []Release
	for page := (&github.ListOptions{PerPage: 100, Page: 1}); page.Page != 0; {
		releases, response, err := client.Repositories.ListReleases(ctx, owner, repo, page)
		if err != nil {
			return nil, err
		}
		for _, r := range releases {
			if r.GetDraft() || (r.GetPrerelease() && !q.Prereleases) {
				continue
			}
			for _, release := range q.tagged([]string{r.GetTagName()}) {
				list = append(list, Release{release.Name, r.GetPublishedAt().Time})
			}
		}
		page.Page = response.NextPage
	}
	return list, nil
}
