package main

import (
	"fmt"
	"strings"

	"faultline/internal/record"
)

// ciJob is one entry of a CI system's job matrix. The cells stay in the plan file, so that the list is small
// however many they are.
type ciJob struct {
	Number  int      `json:"number"`
	Shard   string   `json:"shard,omitempty"`   // for run --shard
	Cell    string   `json:"cell,omitempty"`    // for bisect --new --cell
	Causes  string   `json:"causes,omitempty"`  // and its --cause
	Subject string   `json:"subject,omitempty"` // the --example of bisect --holds and of fix
	RunsOn  string   `json:"runs_on"`
	Labels  []string `json:"labels,omitempty"` // the same, as a list
	GPU     bool     `json:"gpu"`

	// Example and Toolchain name the cache to carry. Shares is how many caches the plan has, and is set only for the
	// one job that is to store this one.
	Example   string `json:"example,omitempty"`
	Toolchain string `json:"toolchain,omitempty"`
	Shares    int    `json:"cache_shares,omitempty"`
}

// place gives the job a cell's runner, and the cache of that cell's shard.
func (j *ciJob) place(c *record.Cell, shards []record.Shard) {
	j.RunsOn = c.RunsOn
	j.Labels = nil
	for label := range strings.SplitSeq(c.RunsOn, ",") {
		label = strings.TrimSpace(label)
		if label != "" {
			j.Labels = append(j.Labels, label)
		}
	}
	j.GPU = j.GPU || c.GPU > 0
	if c.Shard >= 1 && c.Shard <= len(shards) {
		j.Example = shards[c.Shard-1].Example
		j.Toolchain = shards[c.Shard-1].Toolchain
	}
}

// shardJobs returns a job for each of a plan's shards.
func shardJobs(plan *record.Run) []ciJob {
	jobs := make([]ciJob, len(plan.Shards))
	for i := range plan.Cells {
		c := &plan.Cells[i]
		jobs[c.Shard-1].place(c, plan.Shards)
	}
	storers := map[[2]string]*ciJob{}
	for i := range jobs {
		job := &jobs[i]
		job.Number = i + 1
		job.Shard = fmt.Sprintf("%d/%d", i+1, len(jobs))
		if cache := [2]string{job.Example, job.Toolchain}; storers[cache] == nil {
			storers[cache] = job
		}
	}
	for _, job := range storers {
		job.Shares = len(storers)
	}
	return jobs
}

// splitByGPU returns the jobs that need no GPU, and the others. Neither is nil, which JSON would write as null.
func splitByGPU(jobs []ciJob) (cpu, gpu []ciJob) {
	cpu = []ciJob{}
	gpu = []ciJob{}
	for _, job := range jobs {
		if job.GPU {
			gpu = append(gpu, job)
		} else {
			cpu = append(cpu, job)
		}
	}
	return cpu, gpu
}

// exampleJobs returns a job for the example of each of some of a run's cells.
func exampleJobs(run *record.Run, cells []record.Cell) []ciJob {
	jobs := []ciJob{}
	for i, c := range cells {
		job := ciJob{Number: i + 1, Subject: c.Example}
		job.place(&c, run.Shards)
		jobs = append(jobs, job)
	}
	return jobs
}

// bisectJobs returns a job for each of a run's cells whose failures are to be bisected.
func bisectJobs(run *record.Run, cells []record.Cell) []ciJob {
	jobs := []ciJob{}
	for i, c := range cells {
		var causes []string
		for _, f := range c.Failures {
			causes = append(causes, f.CauseID())
		}
		job := ciJob{Number: i + 1, Cell: c.ID, Causes: strings.Join(causes, ",")}
		job.place(&c, run.Shards)
		jobs = append(jobs, job)
	}
	return jobs
}
