package triage

import "faultline/internal/record"

const (
	// Statuses that say "later", unlike 401, 403, 404 and 501.
	retryableStatus = `(?:408|429|50[02-9]|5[1-9]\d)\b`
	// A connection's failure, which is the network's only when a download reports it: tests lose sockets too.
	connectionError = `(?i:connection (?:refused|reset|timed out|failed|closed|broken|aborted)|connect(?:ion)? ?time(?:d )?out|timed out|i/o timeout|timeout was reached|` +
		`unreachable|no route to host|could(?: not|n't) connect|failed to connect|unable to connect|unexpected EOF|premature end|failed to respond|broken pipe|` +
		`handshake|unknown host|empty reply|recv failure|transfer closed|deadline exceeded|PKIX path|certificate|SSL (?:connect )?error|SSLError|` +
		`service (?:temporarily )?unavailable|bad gateway|gateway time-?out|too many requests|internal server error)`
	dnsError = `(?:Temporary failure (?:in name resolution|resolving)|Could(?: not|n't) resolve (?:host|proxy)|Name or service not known|unable to resolve host address)`
)

// networkRules recognize downloads that may succeed on another attempt.
var networkRules = []rule{
	{
		kind:            record.Network,
		explainsMissing: true,
		patterns: []string{
			`Retrying \(Retry\(total=0\b.*(after connection broken)`,
			`^(?:W: )?(Failed to fetch) .*(?:` + connectionError + `|` + dnsError + `|Could not resolve| ` + retryableStatus + `)`,
			`(Could not fetch URL) .*(?:` + connectionError + `|` + retryableStatus + `)`,
			`(Could not transfer metadata) .*(?:` + connectionError + `|` + dnsError + `|status code: ` + retryableStatus + `)`,
		},
	},
	{
		kind:   record.Network,
		unless: `(?:[Ss]tatus(?: code)?:?|HTTP|[Ee]rror:?|code:) 40[134]\b|localhost: (?:Name|Temp)|UnknownHostException: (?:null|localhost|\S*\.invalid)\b`,
		patterns: []string{
			// Maven, Ivy, Coursier and Gradle
			`(Could not transfer) (?:artifact|metadata) .*(?:` + connectionError + `|(?:status(?: code)?:|code is:|HTTP Status:) ` + retryableStatus + `)`,
			`(Failed to transfer file).*(?:code is:|status code) ` + retryableStatus,
			`(SERVER ERROR): `,
			`(Server access [Ee]rror)`,
			`(Server returned HTTP response code): ` + retryableStatus,
			`(Received status code) ` + retryableStatus,
			`(download error): Caught .*(?:` + connectionError + `|UnknownHost)`,
			// pip and conda
			`(Conda(?:HTTP|SSL|Proxy)Error)`,
			`(Download error) \((?:5|6|7|18|28|35|52|55|56|60|92)\)`,
			`(Download error) \(22\).* ` + retryableStatus,
			`(Transfer finalized), status: ` + retryableStatus,
			`(Failed to retrieve) .*response: ` + retryableStatus,
			`(HTTPSConnectionPool)\(host=.*(?:Max retries exceeded|timed out)`,
			`(Could not install packages due to an) \w+Error: .*(?:` + connectionError + `|Max retries)`,
			`(?i)(HTTP error) ` + retryableStatus + `(?: while getting|: )`,
			`\b` + retryableStatus + ` (Server Error|Client Error: Too Many Requests).* for url: https`,
			`(IncompleteRead)\(\d+ bytes`,
			// apt and dnf
			`^E: (Failed to fetch) .*(?:` + connectionError + `|Could not resolve|Hash Sum mismatch|unexpected size| ` + retryableStatus + `)`,
			`(Curl error) \((?:5|6|7|18|28|35|52|55|56|60|92)\)`,
			`(Status code): ` + retryableStatus + ` for`,
			`(Cannot find a valid baseurl for repo)`,
			// git, curl, wget and CMake
			`(fatal: unable to access) .*(?:` + connectionError + `|error: ` + retryableStatus + `|gnutls|TLS)`,
			`(error: RPC failed); (?:curl|HTTP 5)`,
			`(fatal: early EOF)`,
			`(ssh: connect to host)`,
			`(unexpected disconnect while reading sideband)`,
			`(The requested URL returned error): ` + retryableStatus,
			`(curl: )\((?:5|6|18|28|35|52|55|56|60|92)\)`,
			`(curl: )\(7\) Failed to connect to (?:[^l1]|l[^o]|1[^2])`,
			`(ERROR) ` + retryableStatus + `: (?:Service|Bad Gateway|Gateway|Too Many|Internal)`,
			`(status_string): .*` + connectionError,
			`^(Connecting to) \S+ \(.*:(?:443|80)\.\.\. failed: `,
			`(Unable to establish SSL connection)`,
			// image registries
			`(toomanyrequests)`,
			`(TLS handshake timeout)`,
			`(received unexpected HTTP status): ` + retryableStatus,
			`(dial tcp): lookup `,
			`(Client\.Timeout exceeded while awaiting headers)`,
			`(pinging container registry|failed to do request|error pulling image|failed to fetch \w+ token|failed to resolve source metadata|Error response from daemon: (?:Get|Head)|reading blob).*` + connectionError,
			// anything
			`(UnknownHostException): `,
			`(` + dnsError + `)`,
			`(Network is unreachable)`,
			`(API rate limit exceeded)`,
		},
	},
	{
		kind: record.Network,
		when: around(1, 30, `^at \S*(?:wrapper\.(?:Default)?Download|\.wagon\.|\.aether\.|coursier\.|\.ivy\.)`),
		patterns: []string{
			`java\.net\.(?:ConnectException|SocketTimeoutException|SocketException|NoRouteToHostException)`,
		},
	},
	{
		kind:     record.Network,
		when:     around(-2, 0, `Could not (?:GET|HEAD|get resource) `),
		patterns: []string{`^> .*(?:Connection (?:refused|reset)|timed out|failed to respond|handshake)`},
	},
}
