package releases

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"

	"faultline/internal/record"
	"faultline/pipelines/internal/git"
)

// maxParents ends a chain of POMs that goes in a circle.
const maxParents = 10

type mavenPOM struct {
	Parent struct {
		Group    string `xml:"groupId"`
		Artifact string `xml:"artifactId"`
		Version  string `xml:"version"`
	} `xml:"parent"`
	SCM struct {
		Connection          string `xml:"connection"`
		DeveloperConnection string `xml:"developerConnection"`
		URL                 string `xml:"url"`
		Tag                 string `xml:"tag"`
	} `xml:"scm"`
	Properties struct {
		All []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	} `xml:"properties"`
}

// originInMaven trusts what the build wrote into the jar more than the POM, which is written by hand.
func originInMaven(ctx context.Context, q PackageQuery, version string) (Origin, error) {
	repositories := mavenRepositoriesOf(q)
	inPOM, err := originInPOMs(ctx, repositories, q.Name, version)
	inJar := originInJar(ctx, repositories, q.Name, version, inPOM.URL)
	if err != nil && inJar == (Origin{}) {
		return Origin{}, err
	}
	return Origin{URL: cmp.Or(inJar.URL, inPOM.URL), Revision: cmp.Or(inJar.Revision, inPOM.Revision)}, nil
}

// originInPOMs goes up through the parents that are of the same project. Beyond those, the scm is that of a parent
// which many projects share, such as org.apache:apache.
func originInPOMs(ctx context.Context, repositories mavenRepositories, name, version string) (origin Origin, err error) {
	group, artifact, _ := strings.Cut(name, ":")
	base := mavenBase(version)
	properties := map[string]string{"project.groupId": group, "project.artifactId": artifact, "project.version": base}
	isReleasedTogether := true
	for range maxParents {
		pom, err := readPOM(ctx, repositories, name, version)
		if err != nil {
			return Origin{}, err
		}
		for _, property := range pom.Properties.All {
			properties[property.XMLName.Local] = cmp.Or(properties[property.XMLName.Local], strings.TrimSpace(property.Value))
		}
		if tag := interpolate(pom.SCM.Tag, properties); isReleasedTogether && !isBranch.MatchString(tag) {
			origin.Revision = cmp.Or(origin.Revision, tag)
		}
		origin.URL = cmp.Or(
			gitAddress(interpolate(pom.SCM.Connection, properties)),
			gitAddress(interpolate(pom.SCM.DeveloperConnection, properties)),
			gitAddress(interpolate(pom.SCM.URL, properties)))
		if origin.URL != "" {
			return origin, nil
		}
		version = interpolate(pom.Parent.Version, properties)
		name = strings.TrimSpace(pom.Parent.Group) + ":" + strings.TrimSpace(pom.Parent.Artifact)
		isReleasedTogether = isReleasedTogether && version == base
		if !isReleasedTogether && !strings.HasPrefix(name, group+":") {
			break
		}
	}
	return origin, nil
}

func readPOM(ctx context.Context, repositories mavenRepositories, name, version string) (pom mavenPOM, err error) {
	// A parent's name comes from a repository, and becomes a path.
	if _, err := record.ParsePackageName(record.Maven.Name(name)); err != nil {
		return pom, err
	}
	if err := record.CheckPackageVersion(record.Maven.Name(name), version); err != nil {
		return pom, err
	}
	file, err := repositories.openArtifact(ctx, name, version, ".pom")
	if err != nil {
		return pom, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxAnswer))
	if err = cmp.Or(err, parseXML(text, &pom)); err != nil {
		return pom, fmt.Errorf("cannot read the POM of %s:%s: %w", name, version, err)
	}
	return pom, nil
}

var (
	mavenProperty = regexp.MustCompile(`\$\{([^}]*)}`)
	isBranch      = regexp.MustCompile(`^(HEAD|master|main|trunk|develop)$`)
)

// interpolate returns "" if a property is unknown.
func interpolate(text string, properties map[string]string) string {
	const maxDepth = 5
	for range maxDepth {
		text = mavenProperty.ReplaceAllStringFunc(text, func(property string) string {
			return cmp.Or(properties[property[len("${"):len(property)-len("}")]], property)
		})
	}
	if mavenProperty.MatchString(text) {
		return ""
	}
	return strings.TrimSpace(text)
}

var (
	// overSSH matches git@host:path, ssh://git@host/path and git://host/path, and the mixtures that POMs have.
	overSSH     = regexp.MustCompile(`^(?:(?:git\+)?(?:ssh|git)://(?:[\w.-]+@)?|[\w.-]+@)([\w.-]+)[:/]+(.+)`)
	gitLocation = regexp.MustCompile(`^((https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:|/)`)
)

// gitAddress returns the URL from which git can fetch what an scm element names, or "".
func gitAddress(scm string) string {
	address, isGit := strings.CutPrefix(scm, "scm:git:")
	address = strings.TrimPrefix(address, "scm:")
	if strings.HasPrefix(address, "//") { // scm:git://host/path
		address = "git:" + address
	}
	// A public forge needs no key over HTTPS.
	if m := onForge.FindStringSubmatch(overSSH.ReplaceAllString(git.Redact(address), "https://$1/$2")); m != nil {
		return "https://" + strings.TrimSuffix(m[1]+m[2], ".git")
	}
	// Maven adds a module's name to the address that the module inherits.
	if repository, _, found := strings.Cut(address, ".git/"); found {
		address = repository + ".git"
	}
	isRepository := isGit || strings.HasSuffix(address, ".git") || strings.HasPrefix(address, "file://")
	if !isRepository || !gitLocation.MatchString(address) {
		return ""
	}
	return address
}
