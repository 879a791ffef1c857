package record

// Shard describes one part of a plan file.
type Shard struct {
	// Example and Toolchain are those that most of its cells have. They name the cache that suits it.
	Example   string `json:"example"`
	Toolchain string `json:"toolchain"`  // a hash of the image, the conda entries and the setup steps
	DiskBytes int64  `json:"disk_bytes"` // an estimate
}
