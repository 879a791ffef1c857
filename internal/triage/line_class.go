package triage

import (
	"regexp"
	"slices"
	"strings"
)

// A lineClass says how seriously an error on a line is taken. The later the class, the less so.
type lineClass uint8

const (
	ordinary    lineClass = iota
	loggedError           // a program logged it, and may have carried on
	noise                 // a warning, echoed source, a retried attempt or the output of a passing test
)

var (
	// A logging framework's record: log4j, logback, java.util.logging, Python, spdlog or glog. A group holds its level.
	logRecord = regexp.MustCompile(`^(?:(?:[\d/:.,TZ+-]+|\[[^\]]*\]|[A-Z][a-z]{2} \d+,?|[AP]M)\s+|[\w#-]+ ){0,6}?[\[|]?(?:- )?(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE)(?:[\s\]|]|:[\w.]+:)|` +
		`^(?:\[[^\]]*\] ?){1,4}?\[(trace|debug|info|warn|warning|error) *\]|^(?:[\d:. -]+: )?([IWE])(?:\d{4} [\d:.]+ | (?:tensorflow|external)/)`)
	// A tool's warning, or another message that the tool carries on after.
	warning = regexp.MustCompile(`^(?:\S+ ?: |\S+\(\d+\): )?(?i:warning|note|remark|info|hint)(?: #[\w-]+)? ?:|^W: |^npm WARN|^CMake (?:Deprecation )?Warning|^(?:\S+:\d+: )?\w+Warning: |^(?:warning|info) +libmamba|` +
		`^(?:\[[^\]]*\] ?)?\[?WARNING[\]:]|VM warning: [^I]|^Suppressed: |^-- (?:Could NOT find|Performing Test|Looking for|Check)|^checking |^(?:\[gw\d+\] \[ *\d+%\] )?(?:SKIPPED|XFAIL|XPASS|PASSED) |^Exception ignored `)
	// A command or a line of source code that a tool repeats.
	echoedSource = regexp.MustCompile(`^(?:\++ |\$ |\d* *\| |-+> +\d+ |##\[group\]Run |STEP \d+/\d+: |Step \d+/\d+ : |#\d+ \[[^\]]*\] RUN |(?:echo|grep|printf) )`)
	// Spark reports these at WARN or INFO, and they are often all there is.
	sparkFailures = []string{
		"Lost task", "Lost executor", "Container killed", "Container marked as failed",
		"Job aborted", " s due to ", "Final app status: FAILED",
	}
)

// classify returns the class of a line taken alone. The lines around it may make that less serious.
func classify(l *line) lineClass {
	switch {
	case l.isFrame:
		return ordinary
	case l.tag == tagWarning:
		return noise
	}
	head := l.text[:min(len(l.text), 120)]
	level := sparkLogLevel(head)
	if level != "" {
		return classOfRecord(level, l.text)
	}
	if echoedSource.MatchString(head) || mayBeWarning(head) && warning.MatchString(head) {
		return noise
	}
	if !mayBeLogRecord(head) {
		return ordinary
	}
	m := logRecord.FindStringSubmatch(head)
	if m == nil {
		return ordinary
	}
	return classOfRecord(m[1]+m[2]+m[3], l.text)
}

// mayBeWarning and mayBeLogRecord spare most lines the regular expressions. Each is true wherever its expression matches.
func mayBeWarning(text string) bool {
	starts := []string{"[", "-- ", "npm ", "CMake ", "warning", "info", "WARNING", "checking ", "SKIPPED", "XFAIL", "XPASS", "PASSED", "Exception "}
	return strings.Contains(text, ":") || slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func mayBeLogRecord(text string) bool {
	levels := []string{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "SEVERE", "[trace", "[debug", "[info", "[warn", "[error"}
	if containsAny(text, levels) {
		return true
	}
	// glog's level is one letter, after an optional time.
	rest := strings.TrimLeft(text, "0123456789:. -")
	return rest != "" && strings.ContainsAny(rest[:1], "IWE")
}

func classOfRecord(level, text string) lineClass {
	isError := strings.ContainsAny(level[:1], "EeS") // ERROR, error, E or SEVERE
	if isError || containsAny(text, sparkFailures) {
		return loggedError
	}
	return noise
}

// sparkLogLevel returns the level of a line such as "25/01/02 03:04:05 INFO …", or "".
// These are the commonest lines by far, so it uses no regular expression.
func sparkLogLevel(text string) string {
	if text == "" || text[0] > '9' {
		return ""
	}
	level, _, _ := strings.Cut(strings.TrimLeft(text, "0123456789/:,.- "), " ")
	switch level {
	case "INFO", "WARN", "DEBUG", "ERROR":
		return level
	}
	return ""
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
