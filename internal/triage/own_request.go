package triage

import (
	"regexp"
	"strings"

	"faultline/internal/record"
)

// A package manager only downloads, but programs use curl, requests or Java's HTTP client for anything. A time-out
// or a 401 from the server under test is a regression, and blaming the network would hide it. So such a client's
// error is the network's:
//
//   - in a failing test, only if a downloader or a file to download is named, and no local host or mock;
//   - elsewhere, unless the host is local and nothing speaks of a download.

var (
	generalClient = regexp.MustCompile(`(?i:HTTP Error) \d+:|ConnectionPool|urlopen error|Client [Ee]rror|Server [Ee]rror[: ]|ClientResponseError|Server returned HTTP|IncompleteRead|` +
		`^curl: |^The requested URL|awaiting response|Username/Password|Read error|^Connecting to|ERROR \d{3}: |Timeout(?:Error|Exception)?\b|socket\.timeout|` +
		`Connect(?:Exception|Error)|ChunkedEncoding|ContentTooShort|An error occurred \(|endpoint URL|Unable to execute HTTP|S3Exception|StorageException|` +
		`[Cc]redentials(?:Error|$)|AWS Error|exceptions\.\w+:|ServiceException|GoogleJson|(?i:download.*(?:timed out|401))`)
	packageManager = regexp.MustCompile(`Could not (?:transfer|install packages|fetch URL|GET|HEAD)|download error|[Dd]ownload error \(|Retrying \(Retry|` +
		`while getting|HTTP status|pip\._vendor|^npm |^E: |Conda|unable to access|Server access|SERVER ERROR|status_string`)

	lookupFailed = regexp.MustCompile(dnsError + `|UnknownHost|getaddrinfo|Network is unreachable`)
	archiveURL   = regexp.MustCompile(`^(?:://|url: /)\S+\.(?:tgz|tar|gz|xz|bz2|zst|zip|jar|pom|whl|conda|deb|rpm|safetensors|pth?|onnx|npz)\b`)
	anyURL       = regexp.MustCompile(`https?://[^\s'"<>()]+`)
)

// Words in a request's context, in lower case. A context can be hundreds of lines, too many for a regular expression.
var (
	localHosts = []string{"localhost", "127.0.0.", "127.0.1.", "0.0.0.0", "[::1]", "testserver"}
	mockWords  = []string{"mock", "side_effect", "monkeypatch", "/responses/", "httpretty", "/moto/", "respx", "injected", "simulated", "fake"}
	// Libraries whose only requests are downloads.
	downloaders = []string{
		"huggingface", "hfhub", "hf_hub", "urlretrieve", "pooch", "torch/hub", "torchvision/datasets", "sklearn/datasets", "nltk",
		"pip/_", "wrapper.download", "wrapper.defaultdownload", ".wagon.", ".aether.", "coursier.", ".ivy.",
	}
	downloadWords = []string{"download", "fetch", "mirror", "wget"}
	httpLibraries = []string{"urllib", "http/client.py", "httpcore", "httpx", "sun.net.www.", "org.apache.http.", "org.apache.hc.", "okhttp3.", "java.net.http"}
)

// namesDownload reports whether a context names a downloader, or the URL of a file that one downloads.
func namesDownload(context string) bool {
	if containsAny(context, downloaders) {
		return true
	}
	for text := range strings.Lines(context) {
		for _, start := range []string{"://", "url: /"} {
			at := strings.Index(text, start)
			if at >= 0 && archiveURL.MatchString(text[at:]) {
				return true
			}
		}
	}
	return false
}

// blamesServer reports whether r is a built-in rule that takes a failed request for a failed download.
func (r *rule) blamesServer() bool {
	byStatus := r.kind == record.DependencyResolution && r.rank == rankIndirect-1
	return !r.user && (r.kind == record.Network || byStatus)
}

// isOwnRequest reports whether the error at line i may be a program's request to its own server.
func (d *document) isOwnRequest(i int) bool {
	l := d.lines[i]
	isGeneral := generalClient.MatchString(l.text) && !packageManager.MatchString(l.text)
	if l.test == 0 && !isGeneral {
		return false
	}
	context := d.requestContext(i)
	switch {
	case l.test == 0:
		return containsAny(context, localHosts) && !namesDownload(context) && !containsAny(context, downloadWords)
	case containsAny(context, mockWords):
		return true
	case !isGeneral:
		return containsAny(l.text, localHosts)
	case containsAny(context, localHosts):
		return true
	}
	return !namesDownload(context) && !lookupFailed.MatchString(l.text)
}

// requestContext returns, in lower case, the text that may show what was requested at line i: the test's report,
// or else the stack trace and the lines next to it.
func (d *document) requestContext(i int) string {
	const reach = 300
	test := d.lines[i].test
	sameReport := func(l line) bool {
		if test > 0 {
			return l.test == test
		}
		return l.isFrame || strings.HasPrefix(l.text, "Caused by")
	}
	start := i
	for start > max(0, i-reach) && sameReport(d.lines[start-1]) {
		start--
	}
	end := i + 1
	for end < min(len(d.lines), i+reach) && sameReport(d.lines[end]) {
		end++
	}
	if test == 0 {
		start = max(0, start-3)
	}
	var b strings.Builder
	for _, l := range d.lines[start:end] {
		// A line about something else may name a local host, as Spark's do.
		if l.test == test && (l.class != noise || l.isFrame || test > 0 || strings.HasPrefix(l.text, "+ ")) {
			b.WriteString(shorten(l.text, maxCause))
			b.WriteByte('\n')
		}
	}
	// Python raises a socket's error first, and names the host only in the errors that wrap it.
	if test == 0 && (d.chainedAfter(i, directCause) >= 0 || d.chainedAfter(i, duringHandling) >= 0) {
		for _, l := range d.lines[end:min(len(d.lines), end+reach)] {
			b.WriteString(shorten(l.text, maxCause))
			b.WriteByte('\n')
		}
	}
	return strings.ToLower(b.String())
}

func inHTTPClient(d *document, i int) bool {
	return containsAny(d.requestContext(i), httpLibraries)
}

func noTestFailed(d *document, _ int) bool {
	return len(d.failedTests) == 0
}

// withURL names the file that is missing, since the status is the same for all.
func withURL(d *document, c candidate, diag *diagnosis) bool {
	j := d.findBefore(c.at+1, 40, anyURL)
	if j < 0 {
		return false
	}
	url := strings.TrimRight(anyURL.FindString(d.lines[j].text), ".,")
	// Further up, a URL may be that of an earlier download.
	if j < c.at-6 && !d.near(j, -3, 0, downloadFailed) {
		return false
	}
	url, _, _ = strings.Cut(url, "?") // the query may hold a token
	if j < c.at {
		diag.cause += " (" + url[strings.LastIndexByte(url, '/')+1:] + ")"
	}
	diag.identity = append(diag.identity, url)
	return true
}

var downloadFailed = regexp.MustCompile(`error: downloading`)
