// Package memo does a piece of work once, however many goroutines ask for it at the same moment.
package memo

import "sync"

// Map remembers results by key. Its zero value is ready.
type Map[K comparable, V any] struct{ slots sync.Map }

type slot[V any] struct {
	sync.Mutex
	value V
	done  bool
}

// Do returns the key's value, and calls work for it if no call has succeeded yet. An error is not
// remembered: the next caller tries for itself.
func (m *Map[K, V]) Do(key K, work func() (V, error)) (V, error) {
	stored, _ := m.slots.LoadOrStore(key, &slot[V]{})
	s := stored.(*slot[V])
	s.Lock()
	defer s.Unlock()
	if s.done {
		return s.value, nil
	}
	value, err := work()
	if err == nil {
		s.value = value
		s.done = true
	}
	return value, err
}

// Forget makes the next call for the key work again.
func (m *Map[K, V]) Forget(key K) { m.slots.Delete(key) }

// Clear forgets every key.
func (m *Map[K, V]) Clear() { m.slots.Clear() }
