package pipelines

import (
	"maps"

	"faultline/internal/record"
	"faultline/internal/shard"
	"faultline/pipelines/internal/sandbox"
)

// Shard assigns the jobs to at most n shards; 0 chooses their number. With byLabel, a shard has one
// runner label. It goes by the jobs' Seconds, so processes that must agree leave those at 0.
func Shard(jobs []Job, n int, byLabel bool) error {
	_, err := pack(jobs, n, byLabel, 0)
	return err
}

// ShardWithin is Shard by label, for runners with so many bytes of disk; 0 is no limit. It describes the shards.
func ShardWithin(jobs []Job, n int, disk int64) ([]record.Shard, error) {
	items, err := pack(jobs, n, true, disk)
	if err != nil {
		return nil, err
	}
	var members [][]int
	for i, job := range jobs {
		for len(members) < job.Shard {
			members = append(members, nil)
		}
		members[job.Shard-1] = append(members[job.Shard-1], i)
	}
	shards := make([]record.Shard, len(members))
	for s, list := range members {
		disk := shard.Disk{}
		cells := map[string]int{}
		for _, i := range list {
			maps.Copy(disk, items[i].Disk)
			toolchain := items[i].Toolchain
			cells[toolchain]++
			if cells[toolchain] > cells[shards[s].Toolchain] {
				shards[s].Example = jobs[i].Cell.Example.Name
				shards[s].Toolchain = toolchain
			}
		}
		shards[s].DiskBytes = disk.Bytes()
	}
	return shards, nil
}

// pack sets each job's Shard, and returns the jobs as they were packed.
func pack(jobs []Job, n int, byLabel bool, disk int64) ([]shard.Item, error) {
	items := make([]shard.Item, len(jobs))
	apart := make([]shard.Item, len(jobs)) // with a label of their own for GPU cells
	for i, job := range jobs {
		spec, err := job.Cell.Spec()
		if err != nil {
			return nil, InputError{err}
		}
		shared := []any{spec.Image, spec.Dockerfile, spec.Args, spec.Build.Conda}
		for _, step := range spec.Setup {
			shared = append(shared, step.Script, step.Env, step.Conda)
		}
		items[i] = shard.Item{Toolchain: sandbox.Hash(shared...), Seconds: job.Seconds, Disk: diskUse(spec)}
		if byLabel {
			items[i].Label = spec.RunsOn
		}
		apart[i] = items[i]
		if byLabel && spec.RunsOn == "" && spec.GPU > 0 {
			apart[i].Label = "\x00gpu"
		}
	}
	// A GPU runner's time is too dear for cells that need none, so they share it only if n leaves no choice.
	shards, err := shard.Pack(apart, n, disk)
	if err != nil {
		shards, err = shard.Pack(items, n, disk)
	}
	if err != nil {
		return nil, InputError{err}
	}
	for i := range jobs {
		jobs[i].Shard = shards[i]
	}
	return items, nil
}
