package git

import (
	"cmp"
	"encoding/base64"
	"strings"

	"faultline/internal/credentials"
	"faultline/internal/environ"
)

const headerVariable = "FAULTLINE_GIT_HEADER"

// withToken returns the options and the variable by which git sends a CI job's token. A token that was given is for
// the whole server. The job's own is only for its own repository, whose older LFS files a bisect needs: elsewhere it
// would shut out the runner's credentials.
func withToken(env environ.Env) (options, variables []string) {
	server := cmp.Or(env.Get("GITHUB_SERVER_URL"), "https://github.com")
	token := strings.TrimSpace(env.Get(credentials.GitToken))
	var urls []string
	switch repository := env.Get("GITHUB_REPOSITORY"); {
	case token != "":
		urls = []string{server + "/"}
		_, host, _ := strings.Cut(server, "://")
		options = []string{"-c", "url." + server + "/.insteadOf=git@" + host + ":"}
	case env.Get("GITHUB_TOKEN") != "" && repository != "":
		token = env.Get("GITHUB_TOKEN")
		urls = []string{server + "/" + repository, server + "/" + repository + ".git"}
	default:
		return nil, nil
	}
	for _, url := range urls {
		key := "http." + url + ".extraHeader"
		// The empty value drops any header of the user's, since a server refuses two. The token stays off the command line.
		options = append(options, "-c", key+"=", "--config-env="+key+"="+headerVariable)
	}
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	return options, []string{headerVariable + "=" + header}
}
