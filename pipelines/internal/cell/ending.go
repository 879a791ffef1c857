package cell

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"faultline/internal/panics"
	"faultline/internal/record"
	"faultline/internal/redact"
	"faultline/internal/triage"
	"faultline/pipelines/internal/gpu"
	"faultline/pipelines/internal/sandbox"
)

// ending is how an attempt ended. A stage that ends one early returns it as an error.
type ending struct {
	status   record.Status
	reason   string
	failures []record.Failure
	final    bool  // another attempt would end the same
	retired  bool  // it took devices out of the pool
	cause    error // the Go error that it was made from, if any
}

func (e *ending) Error() string { return string(e.status) + ": " + e.reason }

func (e *ending) writeTo(c *record.Cell) {
	c.Status = e.status
	c.Reason = e.reason
	c.SetFailures(e.failures)
}

// permanent is an error that another attempt would meet again.
type permanent struct{ error }

func permanentf(format string, args ...any) error { return permanent{fmt.Errorf(format, args...)} }

func isPermanent(err error) bool {
	if errors.Is(err, sandbox.ErrNoConda) || errors.Is(err, gpu.ErrExhausted) {
		return true
	}
	return errors.As(err, new(permanent)) || errors.As(err, new(*panics.Error))
}

// cannot ends a cell that this machine cannot run, or not to its end.
func (m *Machine) cannot(status record.Status, reason string) *ending {
	if !m.Strict {
		return &ending{status: status, reason: reason}
	}
	failure := triage.New(record.Engine, reason)
	return &ending{status: record.Error, reason: reason, failures: []record.Failure{failure}, final: true}
}

// fault turns a Go error into the infrastructure's failure.
func (m *Machine) fault(err error) *ending {
	text := redact.URLs(m.Secrets.String(strings.ReplaceAll(err.Error(), "\n", "; ")))
	failure := triage.New(kindOfFault(err, text), text)
	return &ending{status: record.Error, reason: text, failures: []record.Failure{failure}, final: isPermanent(err), cause: err}
}

func kindOfFault(err error, text string) record.Kind {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return record.DiskFull
	}
	var explained record.Failure
	// The error may be a panic of triage itself, which must not escape a second time.
	_ = panics.Catch(func() (err error) {
		explained, err = triage.Explain(strings.NewReader(text), triage.Evidence{ExitCode: 1})
		return err
	})
	if explained.Infra {
		return explained.Kind
	}
	return record.Engine
}

// Abandon marks a cell that an error of the infrastructure kept from starting.
func (m *Machine) Abandon(c *record.Cell, err error) { m.fault(err).writeTo(c) }
