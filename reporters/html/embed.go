package html

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"faultline/internal/record"
	"faultline/internal/redact"
	"faultline/reporters/internal/text"
)

const (
	// leastRoom is what a file needs in the page for a few lines, in bytes.
	leastRoom = 600
	// bestRatio is how many bytes of a log are read for each byte of room. Most logs compress less.
	bestRatio = 10
	// maxCrashFiles is how many of one cell are embedded.
	maxCrashFiles = 3
	// maxPassedRoom keeps the logs of passing cells from filling the page of a green run.
	maxPassedRoom = 500_000
)

// embedded is the part of a file that the page holds.
type embedded struct {
	Packed string `json:"packed"`
	Part   string `json:"part,omitempty"` // "start" or "end", unless it is whole
}

// tier is files that matter equally, and share their room evenly.
type tier struct {
	paths   []string
	maxText int // bytes of one file
	maxRoom int
}

// embedTexts returns the ends of logs and the starts of crash files, by file.Path, in at most room bytes of JSON.
func embedTexts(run *record.Run, causes []cause, files *files, room int) map[string]embedded {
	texts := map[string]embedded{}
	for _, t := range tiersOf(run, causes, files, room) {
		paths := slices.DeleteFunc(t.paths, func(stored string) bool { return files.describe("", stored).Href == "" })
		left := min(room, t.maxRoom)
		for i, stored := range paths {
			key := line(stored)
			if _, isDone := texts[key]; isDone || left < leastRoom {
				continue
			}
			share := max(leastRoom, left/(len(paths)-i))
			if e, size := embedWithin(files, stored, t.maxText, share); size > 0 {
				texts[key] = e
				left -= size
				room -= size
			}
		}
	}
	return texts
}

// tiersOf ranks the run's files: one cell of each cause, the probes, the other cells that did not pass, and the rest.
// The first two leave room for the third.
func tiersOf(run *record.Run, causes []cause, files *files, room int) []tier {
	first := tier{maxText: 256 << 10, maxRoom: room / 3}
	probes := tier{maxText: 32 << 10, maxRoom: room / 4}
	troubled := tier{maxText: 64 << 10, maxRoom: room}
	passed := tier{maxText: 8 << 10, maxRoom: maxPassedRoom}
	for _, c := range causes {
		first.paths = append(first.paths, textFiles(c.Cells[0].Log, c.Cells[0].Artifacts)...)
	}
	for _, b := range run.Bisects {
		for _, p := range b.Trail {
			probes.paths = append(probes.paths, textFiles(p.Log, files.artifactsBeside(p.Log))...)
		}
	}
	for i := range run.Cells {
		c := &run.Cells[i]
		if c.Status == record.Passed {
			passed.paths = append(passed.paths, c.Log)
		} else {
			troubled.paths = append(troubled.paths, textFiles(c.Log, c.Artifacts)...)
		}
	}
	// A probe that was reused has a cell's log, which should get a cell's room.
	ofCells := map[string]bool{}
	for _, stored := range troubled.paths {
		ofCells[stored] = true
	}
	probes.paths = slices.DeleteFunc(probes.paths, func(stored string) bool { return ofCells[stored] })
	return []tier{first, probes, troubled, passed}
}

// textFiles returns a log, and the crash files among artifacts.
func textFiles(log string, artifacts []string) []string {
	crashes := slices.DeleteFunc(firstArtifacts(artifacts, maxCrashFiles), func(stored string) bool { return !isCrashFile(stored) })
	return append([]string{log}, crashes...)
}

// embedWithin returns as much of a file as fits in room, and the bytes that it takes. They are 0 if nothing fits.
func embedWithin(files *files, stored string, maxText, room int) (embedded, int) {
	const tries = 4
	limit := min(maxText, room*bestRatio)
	key, _ := json.Marshal(line(stored)) // a string cannot fail
	overhead := len(key) + len(`:{"packed":"","part":"start"},`)
	for range tries {
		e, read, err := embedPart(files, stored, limit)
		if err != nil || overhead >= room {
			break
		}
		if size := overhead + len(e.Packed); size <= room {
			return e, size
		}
		// A shorter text compresses less well, so aim below the room.
		limit = read * (room - overhead) / len(e.Packed) * 4 / 5
	}
	return embedded{}, 0
}

// embedPart packs at most limit bytes of a file. A log says most at its end, and a crash file at its start.
func embedPart(files *files, stored string, limit int) (e embedded, read int, err error) {
	fromStart := isCrashFile(stored)
	data, isWhole, err := files.read(stored, limit, fromStart)
	if err != nil {
		return e, 0, err
	}
	read = len(data)
	switch {
	case isWhole:
	case fromStart:
		e.Part = "start"
		if end := bytes.LastIndexByte(data, '\n'); end > 0 {
			data = data[:end]
		}
	default:
		e.Part = "end"
		if _, rest, _ := bytes.Cut(data, []byte("\n")); len(rest) > 0 {
			data = rest
		}
	}
	e.Packed = pack([]byte(readable(string(data))))
	return e, read, nil
}

// readable returns a log as a terminal would leave it: without colours, and with only the last state of a progress bar.
// Declared secrets were masked as the file was written.
func readable(log string) string {
	var all []string
	for s := range strings.SplitSeq(strings.TrimRight(log, "\r\n"), "\n") {
		s = strings.TrimRight(s, "\r")
		all = append(all, redact.URLs(text.Line(s[strings.LastIndexByte(s, '\r')+1:])))
	}
	return strings.Join(all, "\n")
}
