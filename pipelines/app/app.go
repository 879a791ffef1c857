// Package app is Faultline's front door: what each command does, as one call.
//
// Open a project, and call Plan, Run, Bisect, BisectNew, Fix, Repro or Report. Each returns records, which the
// packages under reporters turn into text. The options are the commands' flags, and errors call them by
// those names. A mistake of the caller's is a pipelines.InputError.
//
// A failed cell is a result and not an error. A call that got far enough to have a result returns it even
// with an error, which then says what went wrong besides, such as a full disk.
package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"dagger.io/dagger"

	"faultline/internal/history"
	"faultline/internal/matrix"
	"faultline/internal/record"
	"faultline/internal/state"
	"faultline/pipelines"
)

// The records, under names that a program outside this module can write.
type (
	Run    = record.Run
	Cell   = record.Cell
	Bisect = record.Bisect
	Change = record.Change
	Event  = record.Event
)

// DefaultFile is the matrix file of a Config that names none.
const DefaultFile = "matrix.yaml"

// Config says where a project is, and what it runs with. Every field may be left out.
type Config struct {
	File  string // the matrix file
	State string // the state folder; the default is .faultline beside File
	// Environ is the environment, as NAME=value entries. Nil is the process's own.
	Environ []string
	// Dagger is a connection that the Dagger engine uses in place of its own. The caller closes it.
	Dagger *dagger.Client
	// Events is told what happens, from many goroutines at once.
	Events func(Event)
	// Command starts the command lines that reports suggest. The default is "faultline".
	Command string
	// Describe adds a reporter's text to a run's bisects before they are stored, as advice.FillAll does.
	Describe func([]Bisect) []Bisect
}

// StateName returns the state folder as the user would write it.
func (c Config) StateName() string {
	return cmp.Or(c.State, filepath.Join(filepath.Dir(c.File), state.DefaultName))
}

// Store is a state folder. It can report without a matrix file.
type Store struct {
	config Config
	dir    state.Dir
}

// OpenStore returns the state folder of a Config, which need not exist yet.
func OpenStore(config Config) *Store {
	path, err := filepath.Abs(config.StateName())
	if err != nil { // the working folder is gone, which whatever reads it reports
		path = config.StateName()
	}
	return &Store{config: config, dir: state.Dir(path)}
}

// Dir returns the folder, for pipelines.Caches and pipelines.Prune.
func (s *Store) Dir() state.Dir { return s.dir }

// Project is a matrix file with its state folder. A floating value is looked up once in its life, so open it
// again for another night.
type Project struct {
	*Store
	file     *matrix.File
	pipeline *pipelines.Project
}

// Open reads the matrix file.
func Open(config Config) (*Project, error) {
	config.File = cmp.Or(config.File, DefaultFile)
	config.Command = cmp.Or(config.Command, "faultline")
	file, err := matrix.Load(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, pipelines.InputErrorf("%s does not exist; name the matrix file with -f, or write one with `init`", config.File)
	}
	if err != nil {
		return nil, asInput(err)
	}
	store := OpenStore(config)
	pipeline := &pipelines.Project{File: file, State: store.dir, Environ: config.Environ}
	return &Project{Store: store, file: file, pipeline: pipeline}, nil
}

// newRun starts a plan's or a run's document.
func (p *Project) newRun(profile string) *Run {
	return &Run{Format: record.Format, Profile: profile, Command: p.config.Command, File: p.pipeline.FileInProject(), Axes: p.file.Keys()}
}

func (s *Store) history() (*history.History, error) {
	h, err := s.dir.History()
	if err != nil {
		return nil, err
	}
	for _, warning := range h.Warnings {
		s.say("%s", warning)
	}
	return h, nil
}

// save replaces the stored record of a run.
func (s *Store) save(run Run) error {
	if s.config.Describe != nil {
		run.Bisects = s.config.Describe(run.Bisects)
	}
	return s.dir.Save(&run)
}

func (s *Store) emit(e Event) {
	if s.config.Events != nil {
		s.config.Events(e)
	}
}

// say tells the caller something that no result holds.
func (s *Store) say(format string, args ...any) {
	s.emit(Event{Kind: record.EventMessage, Text: fmt.Sprintf(format, args...)})
}

func (s *Store) sayUnreadable(err error) { s.say("passing over a run that cannot be read: %v", err) }

// asInput marks an error as the caller's mistake.
func asInput(err error) error { return pipelines.InputErrorf("%w", err) }
