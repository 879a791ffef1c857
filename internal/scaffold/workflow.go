package scaffold

import (
	_ "embed"
	"fmt"
	"regexp"
)

// NoSource stands in a workflow where Faultline's repository belongs, since Faultline has no address of its own.
const NoSource = "OWNER/faultline@REF"

//go:embed workflow.yml.tmpl
var workflowTemplate string

var sourceSyntax = regexp.MustCompile(`^([\w.-]+/[\w.-]+)@([\w./-]+)$`)

// Workflow returns a GitHub workflow that calls Faultline's. File is the matrix file's path from the top of the
// repository, and source is where Faultline lives, as owner/name@ref.
func (p *Project) Workflow(file, source string) (string, error) {
	m := sourceSyntax.FindStringSubmatch(source)
	if m == nil {
		return "", fmt.Errorf("write the repository that holds Faultline as OWNER/NAME@REF, not %q", source)
	}
	return render(workflowTemplate, struct {
		File, Repository, Ref string
		Placeholder, GPU      bool
	}{file, m[1], m[2], source == NoSource, p.NeedsGPU()}), nil
}
