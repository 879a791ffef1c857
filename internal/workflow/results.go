package workflow

import "regexp"

// stepResults is `steps.ID`. The script keeps it in gh_values, if some expression reads it.
type stepResults struct {
	key       string          // distinct in the job
	skipped   bool            // no cell runs the step
	lost      bool            // nothing is known of the step
	anyOutput bool            // it is a script, which may write any output
	outputs   map[string]bool // otherwise, those that are known
	lenient   *expr           // its continue-on-error
	read      map[string]bool // such as "outcome" and "outputs.version"
}

var outputName = regexp.MustCompile(`^outputs\.[\w-]+$`)

func (r *stepResults) reference(name string) *expr {
	isStatus := name == "outcome" || name == "conclusion"
	switch {
	case r == nil || r.lost:
		return apply(opUnknown)
	case r.skipped && isStatus:
		return literal(textValue("skipped"))
	case r.skipped:
		return literal(&value{})
	case name == "conclusion":
		outcome := r.reference("outcome")
		failed := apply("==", outcome, literal(textValue("failure")))
		return choice(apply("&&", r.lenient, failed), "success", outcome)
	}
	v := &variable{name: storedValue(r.key + "." + name)}
	if isStatus {
		v.unset = "skipped"
	} else if !outputName.MatchString(name) || !r.has(name) {
		return apply(opUnknown)
	}
	r.read[name] = true
	return &expr{variable: v}
}

func (r *stepResults) has(output string) bool { return r.anyOutput || r.outputs[output] }

func (r *stepResults) isRead() bool { return len(r.read) > 0 }
