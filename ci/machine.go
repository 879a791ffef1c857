package main

import (
	"strings"

	"github.com/spf13/cobra"

	"faultline/pipelines"
	"faultline/pipelines/app"
)

// machineOptions are the flags that say where cells run, which `run`, `bisect` and `repro` share.
type machineOptions struct {
	app.Machine
	engine                 string
	anyOS, strict, refresh bool
}

func (o *machineOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.engine, "engine", "auto", "where cells run: "+strings.Join(pipelines.EngineNames(), ", "))
	flags.IntVar(&o.Jobs, "jobs", 0, "cells to work on at once (default half the processors, at least 2)")
	flags.StringVar(&o.GPUs, "gpus", "", "the devices of a remote engine, as `UUID[:CAPABILITY[:DRIVER]],…`, or \"none\"")
	flags.BoolVar(&o.anyOS, "any-os", false, "let the host engine run the cells of other systems")
	flags.BoolVar(&o.Pull, "pull", false, "ask the registry for an image's tag even if the image is here")
	flags.BoolVar(&o.refresh, "refresh", false, "pull images, and run Dockerfiles and setup steps again, in place of the cached ones")
	flags.BoolVar(&o.strict, "strict", false, "a cell that this machine cannot run is an error, and a flaky one fails the run")
	flags.StringVar(&o.Carry, "carry", "", "start from the downloads and toolchains that a run with --carry-limit left in `DIR`")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions(pipelines.EngineNames(), cobra.ShellCompDirectiveNoFileComp))
}

func (o *machineOptions) parsed(cmd *cobra.Command) (engine string, machine app.Machine) {
	o.AnyOS = ifGiven(cmd, "any-os", &o.anyOS)
	o.Strict = ifGiven(cmd, "strict", &o.strict)
	o.Refresh = ifGiven(cmd, "refresh", &o.refresh)
	return o.engine, o.Machine
}

// ifGiven returns a flag's value, or nil if the command line leaves it to the profile.
func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return nil
}
