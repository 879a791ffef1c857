package main

import (
	"fmt"
	"strings"

	"faultline/internal/record"
	"faultline/reporters/jsondoc"
)

// ciJob is one entry of a CI system's job matrix. The cells stay in the plan file, so that the list is small
// however many they are.
type ciJob struct {
	Number int    `json:"number"`
	Shard  string `json:"shard,omitempty"`  // for run --shard
	Cell   string `json:"cell,omitempty"`   // for bisect --new --cell
	Causes string `json:"causes,omitempty"` // and its --cause
	RunsOn string `json:"runs_on"`
	GPU    bool   `json:"gpu"`
}

// printShardJobs prints a job for each of a plan's shards.
func (p *program) printShardJobs(plan *record.Run) error {
	jobs := []ciJob{}
	for i := range plan.Cells {
		c := &plan.Cells[i]
		for len(jobs) < c.Shard {
			jobs = append(jobs, ciJob{Number: len(jobs) + 1})
		}
		job := &jobs[c.Shard-1]
		job.RunsOn = c.RunsOn
		job.GPU = job.GPU || c.GPU > 0
	}
	for i := range jobs {
		jobs[i].Shard = fmt.Sprintf("%d/%d", i+1, len(jobs))
	}
	return jsondoc.WriteLine(p.out, jobs)
}

// printBisectJobs prints a job for each cell whose failures are to be bisected.
func (p *program) printBisectJobs(cells []record.Cell) error {
	jobs := []ciJob{}
	for i, c := range cells {
		var causes []string
		for _, f := range c.Failures {
			causes = append(causes, f.CauseID())
		}
		jobs = append(jobs, ciJob{Number: i + 1, Cell: c.ID, Causes: strings.Join(causes, ","), RunsOn: c.RunsOn, GPU: c.GPU > 0})
	}
	return jsondoc.WriteLine(p.out, jobs)
}
