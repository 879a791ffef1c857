package main

import (
	"github.com/spf13/cobra"

	"faultline"
)

func (p *program) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the matrix file, for editors",
		Example: `  faultline schema >matrix.schema.json
  # and start matrix.yaml with: # yaml-language-server: $schema=matrix.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := p.out.Write(faultline.Schema)
			return err
		},
	}
}
