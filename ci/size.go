package main

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// size is the value of a flag, in bytes.
type size int64

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64/2 {
		return errors.New("expected a size such as 500MB or 14GB")
	}
	*s = size(bytes)
	return nil
}

func (s *size) String() string {
	if *s == 0 {
		return "0"
	}
	return humanize.Bytes(uint64(*s))
}

func (*size) Type() string { return "size" }
