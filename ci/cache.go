package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"faultline/pipelines"
	"faultline/reporters/terminal"
)

func (p *program) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show the sizes of the caches, or prune them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries := pipelines.Caches(cmd.Context(), p.store().Dir())
			return p.print(map[string]any{"caches": entries}, func(w io.Writer, _ terminal.Options) error { return terminal.Caches(w, entries, "") })
		},
	}
	var o pipelines.PruneOptions
	prune := &cobra.Command{
		Use:   "prune",
		Short: "Delete toolchains, setup steps, clones and untagged images that have not been used lately",
		Long: `Delete toolchains, setup steps, clones and untagged images that have not been used lately.

Runs, bisects and the history are never touched. A Dagger engine prunes its own cache.`,
		Example: `  faultline cache prune --older-than 48h
  faultline cache prune --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.prune(cmd.Context(), o) },
	}
	prune.Flags().DurationVar(&o.Age, "older-than", 7*24*time.Hour, "keep what was used more recently than this")
	prune.Flags().BoolVar(&o.All, "all", false, "delete every cache, with the volumes and setup images that other state folders share")
	prune.Flags().BoolVar(&o.DryRun, "dry-run", false, "only list what would be deleted")
	cmd.AddCommand(prune)
	return cmd
}

func (p *program) prune(ctx context.Context, o pipelines.PruneOptions) error {
	removed, err := pipelines.Prune(ctx, p.store().Dir(), o)
	if err != nil && len(removed) == 0 {
		return err
	}
	verb := "deleted"
	if o.DryRun {
		verb = "would be deleted"
	}
	return errors.Join(err, p.print(map[string]any{"removed": removed}, func(w io.Writer, _ terminal.Options) error { return terminal.Caches(w, removed, verb) }))
}
