package releases

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const maxAnswer = 32 << 20

// httpClient tries again after a 429, a server error or a broken connection.
func httpClient() *http.Client {
	c := retryablehttp.NewClient()
	c.Logger = nil
	c.RetryMax = 2
	c.RetryWaitMin = 250 * time.Millisecond
	c.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return c.StandardClient()
}

// get reads an http, https or file URL. A folder reads as the names in it.
func get(ctx context.Context, address string) ([]byte, error) {
	if path, local := strings.CutPrefix(address, "file://"); local {
		entries, err := os.ReadDir(path)
		if err != nil {
			return os.ReadFile(path)
		}
		var names []byte
		for _, entry := range entries {
			names = append(names, entry.Name()+"\n"...)
		}
		return names, nil
	}
	response, err := request(ctx, address, func(*http.Request) {})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAnswer(response.Body)
}

// request makes a GET request, once prepare has added its headers. Any answer but the file or a part of it is a
// statusError. No error has the URL's password or query, which may hold a token.
func request(ctx context.Context, address string, prepare func(*http.Request)) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	prepare(r)
	response, err := httpClient().Do(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", withoutSecrets(r.URL), withoutURL(err))
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		response.Body.Close()
		return nil, statusError{withoutSecrets(r.URL), response.StatusCode}
	}
	return response, nil
}

func readAnswer(content io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(content, maxAnswer))
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

func withoutSecrets(link *url.URL) string {
	return (&url.URL{Scheme: link.Scheme, Host: link.Host, Path: link.Path}).String()
}

// statusError is a server's answer other than a file.
type statusError struct {
	url  string
	code int
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.url, e.code, http.StatusText(e.code))
}

// Is lets a caller treat a server as it does a folder.
func (e statusError) Is(target error) bool {
	if e.code == http.StatusNotFound || e.code == http.StatusGone {
		return target == fs.ErrNotExist
	}
	return e.code == http.StatusForbidden && target == fs.ErrPermission
}
