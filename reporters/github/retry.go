package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

const (
	maxAttempts     = 4
	maxWait         = 5 * time.Minute // for rate limits, in all; what is left undone is done by the next run
	maxRequests     = 500             // half of GITHUB_TOKEN's hourly 1,000, which other workflows share
	writesPerMinute = 60              // GitHub allows 80
)

// errRejected marks an error that concerns one request. After any other, further requests would fare no better.
var errRejected = errors.New("rejected")

var errForbidden = errors.New("GITHUB_TOKEN needs `issues: write`, or `pull-requests: write` on a pull request, which a fork's never has")

// pacer keeps a run within GitHub's rate limits. go-github has no retry, and knows a rate limit only as a 403.
type pacer struct {
	sleep    func(context.Context, time.Duration) error
	waited   time.Duration
	requests int
	writes   []time.Time
	// forbidden says what the token lacks if GitHub refuses.
	forbidden error
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// do makes a request until it succeeds or trying is of no use. After a failure that leaves open whether GitHub
// acted, landed, if it is given, finds out, so that nothing is created twice.
func (p *pacer) do(ctx context.Context, request func() error, landed func() (bool, error)) error {
	for attempt := 1; ; attempt++ {
		p.requests++
		if p.requests > maxRequests {
			return fmt.Errorf("stopped after %d requests; the next run goes on", maxRequests)
		}
		err := request()
		if err == nil {
			return nil
		}
		response := responseOf(err) //nolint:bodyclose // go-github has closed it
		wait, limited := rateLimit(response, err)
		switch {
		case limited && (p.waited+wait > maxWait || attempt > maxAttempts):
			return fmt.Errorf("rate limited for another %s; the next run goes on: %w", wait.Round(time.Second), err)
		case limited:
			p.waited += wait
		case response != nil && response.StatusCode < http.StatusInternalServerError:
			return p.explain(response.StatusCode, err)
		case attempt >= maxAttempts:
			return err
		default:
			wait = time.Second << attempt / 4
		}
		if err := p.sleep(ctx, wait); err != nil {
			return err
		}
		if !limited && landed != nil {
			if done, err := landed(); done || err != nil {
				return err
			}
		}
	}
}

// write is do for a request that changes something.
func (p *pacer) write(ctx context.Context, request func() error, landed func() (bool, error)) error {
	return p.do(ctx, func() error {
		if n := len(p.writes); n >= writesPerMinute {
			if err := p.sleep(ctx, time.Until(p.writes[n-writesPerMinute].Add(time.Minute))); err != nil {
				return err
			}
		}
		p.writes = append(p.writes, time.Now())
		return request()
	}, landed)
}

func responseOf(err error) *http.Response {
	if e, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return e.Response
	}
	if e, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return e.Response
	}
	if e, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return e.Response
	}
	return nil
}

// rateLimit tells a rate limit from a refusal, and says how long GitHub asks to be left alone.
func rateLimit(r *http.Response, err error) (time.Duration, bool) {
	if r == nil || r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(r.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(max(0, seconds)) * time.Second, true
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && r.Header.Get("X-RateLimit-Remaining") == "0" {
		return min(max(0, time.Until(time.Unix(reset, 0))), 24*time.Hour) + time.Second, true
	}
	return time.Minute, r.StatusCode == http.StatusTooManyRequests || strings.Contains(err.Error(), "rate limit")
}

func (p *pacer) explain(status int, err error) error {
	switch status {
	case http.StatusUnauthorized:
		return fmt.Errorf("GITHUB_TOKEN is not valid: %w", err)
	case http.StatusForbidden, http.StatusNotFound:
		return fmt.Errorf("%w: %w", p.forbidden, err)
	case http.StatusGone:
		return fmt.Errorf("the repository has issues turned off: %w", err)
	}
	return fmt.Errorf("%w: %w", errRejected, err)
}
