// Outside is a program of another module that runs a matrix.
package main

import (
	"context"
	"log"
	"os"

	"faultline/pipelines/app"
	"faultline/reporters/jsondoc"
)

func main() {
	project, err := app.Open(app.Config{File: "matrix.yaml"})
	if err != nil {
		log.Fatal(err)
	}
	run, err := project.Run(context.Background(), app.RunOptions{Engine: "host"})
	if err != nil {
		log.Fatal(err)
	}
	if err := jsondoc.Write(os.Stdout, run); err != nil {
		log.Fatal(err)
	}
}
