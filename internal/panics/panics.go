// Package panics keeps a bug in one piece of work from ending the process, and with it everyone's results.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Error is a panic that was caught.
type Error struct {
	Value any
	Stack string
}

func (e *Error) Error() string { return fmt.Sprint("internal error in Faultline: ", e.Value) }

// Catch returns the error of work, or its panic as an *Error.
func Catch(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Error{value, string(debug.Stack())}
		}
	}()
	return work()
}
