package app_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"faultline/pipelines/app"
	"faultline/reporters/jsondoc"
)

// The example in testdata/matrix.yaml fails from lib 3.0 on.
func Example() {
	state, _ := os.MkdirTemp("", "state")
	defer os.RemoveAll(state)

	project, err := app.Open(app.Config{File: "testdata/matrix.yaml", State: state})
	if err != nil {
		log.Panic(err)
	}
	run, err := project.Run(context.Background(), app.RunOptions{Engine: "host"})
	if err != nil { // a failed cell is a result, not an error
		log.Panic(err)
	}
	if err := jsondoc.Write(io.Discard, run); err != nil { // os.Stdout gives what `run --json` prints
		log.Panic(err)
	}
	for _, cell := range run.Cells {
		fmt.Println(cell.Values["lib"], cell.Status)
	}
	// Output:
	// 1.0 passed
	// 4.0 failed
}

func ExampleProject_Bisect() {
	state, _ := os.MkdirTemp("", "state")
	defer os.RemoveAll(state)

	project, err := app.Open(app.Config{File: "testdata/matrix.yaml", State: state})
	if err != nil {
		log.Panic(err)
	}
	result, err := project.Bisect(context.Background(), app.BisectOptions{Good: []string{"lib=1.0"}, Bad: []string{"lib=4.0"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Outcome, result.Culprits[0].FirstBad)
	// Output: found 3.0
}
