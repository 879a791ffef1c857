// Package hostconfig gathers what a step needs from the host to work behind a mirror or a proxy:
//
//	ca.pem, truststore.p12    the certificates that the host trusts, for a JVM too
//	bin/mvn                   gives Maven the settings, a private repository and the shared cache
//	managers/                 the scripts that see and hold packages
//	micromamba                for images that have no conda client
//	private/                  the user's Maven and conda settings, which may hold credentials
package hostconfig

import (
	"cmp"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"software.sslmate.com/src/go-pkcs12"

	"faultline/internal/credentials"
	"faultline/internal/environ"
	"faultline/pipelines/internal/resolved"
)

//go:embed mvn.sh
var mvn []byte

// Write fills dir. The host engine needs only part, since its steps see the host's own files.
func Write(dir string, env environ.Env, forContainers bool) error {
	files := map[string][]byte{"bin/mvn": mvn}
	maps.Copy(files, resolved.Files())
	if bundle := first(env.Get("SSL_CERT_FILE"), env.Get("REQUESTS_CA_BUNDLE"), env.Get("CURL_CA_BUNDLE"),
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"); bundle != nil {
		store, err := trustStore(bundle)
		if err != nil {
			return err
		}
		files["ca.pem"] = bundle
		files["truststore.p12"] = store
	}
	if forContainers {
		home := env.Get("HOME")
		files["apt.conf"] = []byte("Acquire::https::CAInfo \"/faultline/kit/ca.pem\";\n")
		files["micromamba"] = first(micromamba(env))
		files["private/settings.xml"] = first(filepath.Join(home, ".m2", "settings.xml"))
		files["private/settings-security.xml"] = first(filepath.Join(home, ".m2", "settings-security.xml"))
		files["private/condarc"] = first(env.Get("MAMBARC"), env.Get("CONDARC"), filepath.Join(home, ".mambarc"),
			filepath.Join(home, ".condarc"), filepath.Join(home, ".config", "conda", ".condarc"), "/etc/conda/.condarc")
	}
	if given := credentials.Settings(env); given != nil {
		files["private/settings.xml"] = given
	}
	var errs []error
	for name, data := range files {
		if data == nil {
			continue
		}
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o755))
	}
	// Any user of an image may read these, whatever the umask. Others here cannot enter the session's folder.
	errs = append(errs, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Chmod(path, 0o755))
	}))
	return errors.Join(errs...)
}

// micromamba returns the path of a Linux build, or "".
func micromamba(env environ.Env) string {
	found := ""
	if runtime.GOOS == "linux" {
		found, _ = exec.LookPath("micromamba")
	}
	return cmp.Or(env.Get("FAULTLINE_MICROMAMBA"), found)
}

// first returns the content of the first file that can be read.
func first(paths ...string) []byte {
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil {
			return data
		}
	}
	return nil
}

func trustStore(bundle []byte) ([]byte, error) {
	var entries []pkcs12.TrustStoreEntry
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			// Only the bytes are stored, so the JVM may still use a certificate that Go would not parse.
			entries = append(entries, pkcs12.TrustStoreEntry{Cert: &x509.Certificate{Raw: block.Bytes}, FriendlyName: strconv.Itoa(len(entries))})
		}
	}
	if entries == nil {
		return nil, nil
	}
	return pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
}
