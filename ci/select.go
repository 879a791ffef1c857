package main

import (
	"github.com/spf13/cobra"

	"faultline/pipelines/app"
)

const lastGreen = "last-green"

// selectOptions are the flags that choose cells, which `plan` and `run` share.
type selectOptions struct {
	app.Selection
	versions string
}

// selectFlags are those that a plan file has already applied.
var selectFlags = []string{"example", "only", "set", "cover", "max-cells", "extremes", "changed", "versions"}

func (o *selectOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.Profile, "profile", "", "a profile of the matrix file, or \"all\" (default \"default\")")
	flags.StringSliceVar(&o.Examples, "example", nil, "only these examples")
	flags.StringArrayVar(&o.Only, "only", nil, "only the cells that match `k=v,…`; v may be a glob or a range")
	flags.StringArrayVar(&o.Set, "set", nil, "run axes at `k=v,…`, which need not be listed; v may be a commit")
	flags.StringVar(&o.Cover, "cover", "", "the fewest cells that hold every combination of `N` values, or \"all\"")
	flags.IntVar(&o.MaxCells, "max-cells", 0, "at most `N` cells, covering as much as they can")
	flags.BoolVar(&o.Extremes, "extremes", false, "under --cover, keep the all-oldest and all-newest cells")
	flags.StringVar(&o.Changed, "changed", "", "only the examples whose files or definition changed since `REF`")
	flags.StringVar(&o.versions, "versions", "latest", "what floating values stand for: latest or "+lastGreen)
	flags.StringVar(&o.Shard, "shard", "", "only part `I/N` of the cells")
}

func (o *selectOptions) selection() (app.Selection, error) {
	if o.versions != "latest" && o.versions != lastGreen {
		return app.Selection{}, usagef("--versions is latest or %s, not %q", lastGreen, o.versions)
	}
	o.LastGreen = o.versions == lastGreen
	return o.Selection, nil
}
