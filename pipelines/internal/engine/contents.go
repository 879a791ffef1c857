package engine

// Volatile has globs for the files in which two builds of one Dockerfile differ although they got the same things: logs,
// download caches, and files with a date or a random number in them. They are no part of Base.Contents.
var Volatile = []string{
	// The runtime's own.
	"{dev,proc,run,sys}/**", ".dockerenv", "etc/{hostname,hosts,mtab,resolv.conf}",
	// The system's.
	"var/log/**", "var/cache/{debconf,fontconfig,ldconfig,man}/**", "etc/{machine-id,shadow,shadow-}", "var/lib/dbus/machine-id",
	// Package managers'. What they installed counts by its files.
	"var/cache/{apk,apt,dnf,libdnf5,yum}/**", "var/lib/{apt/lists,dnf,rpm,yum}/**", "usr/lib/sysimage/**",
	"**/.cache/{conda,pip,uv}/**", "**/conda-meta/history", "**/pkgs/cache/**", "**/__pycache__/**",
	"**/.m2/**/{_remote.repositories,resolver-status.properties,*.lastUpdated}",
	// A JVM's.
	"tmp/hsperfdata_*/**", "etc/ssl/certs/java/cacerts", "etc/pki/ca-trust/extracted/java/cacerts", "**/server/classes*.jsa",
}
