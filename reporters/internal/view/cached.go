package view

import (
	"time"

	"faultline/internal/record"
)

// Cached says that steps came from the cache, if one is old enough to hide what has changed upstream.
func Cached(run *record.Run) string {
	days := int(run.OldestCached() / (24 * time.Hour))
	if days == 0 {
		return ""
	}
	return "Some steps came from the cache, the oldest " + Count(days, "day") + " old; --refresh runs them again."
}
