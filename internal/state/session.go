package state

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"regexp"
	"strings"

	"github.com/gofrs/flock"
)

// Session is one process's scratch folder. While it is open, the caches are not pruned.
type Session struct {
	ID  string
	Dir string

	locks    []*flock.Flock
	leftOver bool
}

var sessionSyntax = regexp.MustCompile(`^session-[a-z2-7]{10}$`)

// Begin opens a session.
func (d Dir) Begin(ctx context.Context) (*Session, error) {
	s := &Session{ID: "session-" + strings.ToLower(rand.Text()[:10])}
	s.Dir = d.Path("tmp", s.ID)
	caches, err := d.lock("cache")
	if err != nil {
		return nil, err
	}
	if _, err := caches.TryRLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	// The lock comes before the folder, or another process could take the folder for a dead session's.
	own, _ := d.lock(s.ID)
	s.locks = []*flock.Flock{caches, own}
	if err = own.Lock(); err == nil {
		_, err = d.Make("tmp")
	}
	if err == nil {
		err = os.Mkdir(s.Dir, 0o700)
	}
	if err != nil {
		return nil, errors.Join(err, s.End())
	}
	return s, nil
}

// LeaveForSweep has End keep the folder, since something of the session may still run. A later Sweep then stops that.
func (s *Session) LeaveForSweep() { s.leftOver = true }

// End removes the session's folder.
func (s *Session) End() error {
	var err error
	if !s.leftOver {
		err = Remove(s.Dir)
	}
	_ = os.Remove(s.locks[1].Path())
	for _, lock := range s.locks {
		_ = lock.Close()
	}
	return err
}

// Sweep removes what killed processes left. It first calls stop with each dead session, to end what
// still runs there. If that fails, the session is left for the next Sweep.
func (d Dir) Sweep(stop func(dead *Session) error) error {
	entries, _ := os.ReadDir(d.Path("tmp"))
	var errs []error
	for _, entry := range entries {
		if !sessionSyntax.MatchString(entry.Name()) {
			continue
		}
		lock, _ := d.lock(entry.Name())
		if free, _ := lock.TryLock(); free {
			dead := &Session{ID: entry.Name(), Dir: d.Path("tmp", entry.Name()), locks: []*flock.Flock{lock, lock}}
			if err := stop(dead); err != nil {
				errs = append(errs, err)
				dead.LeaveForSweep()
			}
			errs = append(errs, dead.End())
		}
	}
	return errors.Join(errs...)
}

// ErrBusy says that another process is using the caches.
var ErrBusy = errors.New("another Faultline process is using this state folder; try again when it has ended")

// LockCaches keeps every session out until unlock is called.
func (d Dir) LockCaches() (unlock func(), err error) {
	lock, err := d.lock("cache")
	if err != nil {
		return nil, err
	}
	if free, err := lock.TryLock(); !free {
		return nil, errors.Join(err, ErrBusy)
	}
	return func() { _ = lock.Close() }, nil
}
