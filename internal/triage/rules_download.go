package triage

import "faultline/internal/record"

const (
	// The runner's credentials were refused, by the server or by a proxy. That says nothing of the release.
	// A 403 is not among these, because object stores give it for a file that does not exist.
	refusedStatus = `(?:401|407)\b`
	outageStatus  = `(?:` + refusedStatus + `|` + retryableStatus + `)`

	credentialsHint = "The server refused the runner's credentials, or got none: renew them, then run again."
)

// downloadRules add to networkRules the refused credentials, and the clients that programs use for any request.
// What such a client reports is the network's only if it is no request of a test's own: see isOwnRequest.
var downloadRules = []rule{
	{
		schemeRange: sinceV2,
		kind:        record.Network,
		// If one platform's index stays down, mamba says only that it tries again, and then solves without it.
		when:     around(-60, -1, `libmamba Retrying in \d+ seconds`),
		patterns: []string{`(does not exist) \(perhaps a`},
	},
	{
		schemeRange:     sinceV2,
		kind:            record.Network,
		explainsMissing: true,
		hint:            credentialsHint,
		patterns: []string{
			`(401 Error, Credentials not correct)`,
			`(Authorization error) accessing`,
			`(could not be queried) due to a lack of valid authentication credentials \(401`,
			`(Unable to find credentials) for`,
			`^(?:W: )?(Failed to fetch) .* ` + refusedStatus + ` +(?:Unauthorized|Proxy)`,
			`(Could not fetch URL) .*\b` + refusedStatus + ` Client Error`,
			`(Could not transfer metadata) .*(?:status code: ` + refusedStatus + `|Unauthorized|Not authorized)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Network,
		hint:        credentialsHint,
		unless:      `requested access to the resource is denied`, // a registry's answer for an image that does not exist
		patterns: []string{
			// Maven, Gradle, Coursier and Ivy
			`(Could not transfer) (?:artifact|metadata) .*(?:(?:status(?: code)?:|code is:|HTTP Status:) ` + refusedStatus + `|Unauthorized|Not authorized|[Aa]uthentication (?:failed|Required))`,
			`(Failed to transfer file).*(?:code is:|status code) ` + refusedStatus,
			`(Received status code) ` + refusedStatus,
			`(?:^|: )(unauthorized): https?://`,
			`(CLIENT ERROR): (?:Unauthorized|Proxy Auth)`,
			// pip, uv, conda and npm
			`(HTTP error) ` + refusedStatus + ` while getting`,
			`^(User for) \S+: ERROR`,
			`(HTTP status client error) \(` + refusedStatus,
			`(CondaHTTPError): HTTP ` + refusedStatus,
			`(Transfer finalized), status: ` + refusedStatus,
			`(Failed to retrieve) .*response: ` + refusedStatus,
			`npm (?:ERR!|error) (code E)` + refusedStatus,
			`npm (?:ERR!|error) code (ENEEDAUTH)`,
			`(ERR_PNPM_FETCH_)` + refusedStatus,
			// apt, dnf, git and image registries
			`^E: (Failed to fetch) .* ` + refusedStatus + ` +(?:Unauthorized|Proxy)`,
			`(Status code): ` + refusedStatus + ` for`,
			`fatal: (Authentication failed|could not read (?:Username|Password)) for`,
			`(Permission denied \(publickey)`,
			`(failed to authorize|failed to fetch \w+ token|failed to resolve source metadata).* 401 Unauthorized`,
			`(unauthorized): (?:authentication required|incorrect username)`,
			`/v2/\S*"?: (unauthorized|no basic auth credentials)`,
			// any request
			`(The requested URL returned error): ` + refusedStatus,
			`(Received HTTP code|CONNECT tunnel failed, response|Tunnel connection failed:|Proxy returns "HTTP/1\.\d) ` + refusedStatus,
			`(Username/Password Authentication Failed)`,
			`(awaiting response)\.\.\. ` + refusedStatus,
			`(ERROR) ` + refusedStatus + `: (?:Unauthorized|Proxy)`,
			`(HTTP Error) ` + refusedStatus + `: `,
			`\b` + refusedStatus + ` (Client Error)`,
			`(Client error) '` + refusedStatus,
			`(ClientResponseError): ` + refusedStatus,
			`(Server returned HTTP response code): ` + refusedStatus,
			`(An error occurred) \((?:401|ExpiredToken\w*|InvalidAccessKeyId|InvalidToken)\)`,
			`(exceptions\.DefaultCredentialsError: |Unable to locate credentials)`,
			`(S3Exception): .*(?:Status Code: 401|token has expired|Access Key Id you provided does not exist)`,
			`(exceptions\.Unauthorized|StorageException|ServiceException|GoogleJsonResponseException): 401\b`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.Network,
		unless:      `Error (?:403|404)`,
		patterns: []string{
			// package managers, git and CMake
			`(error sending request for url)`,
			`(HTTP status (?:server|client) error) \(` + retryableStatus,
			`(Failed to download distribution due to network timeout)`,
			`(All attempts to connect to) \S+ failed`,
			`npm (?:ERR!|error) (code) (?:ETIMEDOUT|ESOCKETTIMEDOUT|ERR_SOCKET_TIMEOUT|EIDLETIMEOUT|ECONNRESET|ECONNREFUSED|EAI_AGAIN|ENOTFOUND|E` + retryableStatus + `)`,
			`npm (?:ERR!|error) (network) (?:timeout|request to)`,
			`(An unexpected error occurred): "https?://.*(?:TIMEDOUT|ECONNRESET|Request failed \\"` + outageStatus + `)`,
			`(fatal: unable to access) .*Operation too slow`,
			`(status): \[(?:5|6|7|18|28|35|52|55|56|60);"`,
			`^(?:Error: )?(Failed to (?:resolve action download info|download action))`,
			`(Downloading from) \S+ failed: timeout`,
			`(spurious network error|failed to download from) .*(?:Timeout was reached|timed out)`,
			// any request
			`(<urlopen error) .*(?:` + connectionError + `|` + dnsError + `|getaddrinfo|nodename nor|EOF occurred)`,
			`(ContentTooShortError)`,
			`(HTTPS?ConnectionPool)\(host=.*(?:Max retries exceeded|timed out)`,
			`(?:httpx|httpcore)\d?\.((?:Connect|Read)Timeout)`,
			`exceptions\.(ChunkedEncodingError|ConnectTimeout|ReadTimeout)\b`,
			`(ServerTimeoutError|ConnectionTimeoutError|SocketTimeoutError): `,
			`(Server error|Client error) '` + retryableStatus,
			`\b` + retryableStatus + ` (Server Error|Client Error).* for url`,
			`(ClientResponseError): ` + retryableStatus,
			`(Read error) .*\(Connection (?:timed out|reset by peer)\)`,
			`(Connecting to) \S+.*\.\.\. failed: Connection timed out`,
			`(Unable to execute HTTP request): .*` + connectionError,
			`((?:Connect|Read) timeout on endpoint URL|Could not connect to the endpoint URL)`,
			`(An error occurred) \((?:` + retryableStatus + `|SlowDown|RequestTimeout|ServiceUnavailable)\)`,
			`(AWS Error NETWORK_CONNECTION)`,
			`(StorageException|exceptions\.RetryError|exceptions\.TransportError): .*` + connectionError,
			`\.(HttpConnectTimeoutException|HttpTimeoutException|ConnectTimeoutException): `,
			`(HttpHostConnectException): .*timed out`,
			`(We couldn't connect to) 'https?://`,
			`(LocalEntryNotFoundError): .*(?:[Cc]onnection)`,
			`(?i)\b(download)(?:ing|ed)?\b.*\b(?:timed out|401 Unauthorized)`,
		},
	},
	{
		// CMake's file(DOWNLOAD) does not give the status, and a release must not be blamed for what may be a 401.
		schemeRange: sinceV2,
		kind:        record.Network,
		hint:        "The server answered with an error that CMake does not show: check the URL and the credentials.",
		patterns:    []string{`(status): \[22;"`},
	},
	{
		// A socket's own error, under an HTTP client's frames. The client's error, if there is one, names the host.
		schemeRange: sinceV2,
		kind:        record.Network,
		rank:        rankIndirect - 1,
		when:        inHTTPClient,
		patterns: []string{
			`^(?:TimeoutError|socket\.timeout): .*(timed out)`,
			`java\.net\.(?:SocketTimeoutException|ConnectException): .*(timed out)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankIndirect - 1,
		when:        noTestFailed,
		complete:    withURL,
		patterns: []string{
			`HTTP [Ee]rror (40[34])(?::| while getting)`,
			`\b(40[34]) Client Error`,
			`Client error '(40[34])`,
			`HTTP status client error \((40[34])`,
			`The requested URL returned error: (40[34])`,
			`ERROR (40[34]): (?:Not Found|Forbidden)`,
		},
	},
	{
		schemeRange: sinceV2,
		kind:        record.DependencyResolution,
		rank:        rankUnresolved,
		complete:    withUVReasons,
		patterns:    []string{`No solution found when resolving`},
	},
}
