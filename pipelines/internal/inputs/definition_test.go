package inputs

import (
	"reflect"
	"testing"

	"faultline/internal/matrix"
)

// A key that is added to the matrix file must be added to the definition too.
func TestEveryFieldOfASpecCounts(t *testing.T) {
	file := &matrix.File{Dir: "/project"}
	empty := hash(define(file, &matrix.Spec{}))
	for field := range reflect.TypeFor[matrix.Spec]().Fields() {
		var spec matrix.Spec
		value := reflect.ValueOf(&spec).Elem().FieldByIndex(field.Index)
		switch value.Kind() { //nolint:exhaustive // the rest are numbers
		case reflect.String:
			value.SetString("x")
		case reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		case reflect.Struct:
			value.FieldByName("Script").SetString("x")
		default:
			value.SetInt(1)
		}
		if hash(define(file, &spec)) == empty {
			t.Errorf("%s is no part of the definition", field.Name)
		}
	}
}

// Plans and exports store these hashes, and a later release must come to the same ones.
func TestStoredHashesStay(t *testing.T) {
	file, err := matrix.Parse("matrix.yaml", []byte(`
version: 1
triage: [{match: busy, kind: network}]
axes: {jdk: [{name: 17, vendor: zulu}]}
examples:
  app:
    dir: app
    conda: ["openjdk=${jdk}"]
    setup: [{run: make deps, files: [Makefile]}]
    test: make test
    allow-failure: [{kind: test-failure, until: 2030-01-01}]
`))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := file.Plan(matrix.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	spec, err := plan.Cells[0].Spec()
	if err != nil {
		t.Fatal(err)
	}
	in := Defined(file, plan.Cells[0], spec)
	const want = "5f6ae60a9b7af79f242532fb 44e8e5a4e6e81eaf453a15fb 2e736f71714f1fa3317b7e83"
	if got := in.Definition + " " + in.Triage + " " + in.Allow; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
