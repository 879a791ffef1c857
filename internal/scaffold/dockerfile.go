package scaffold

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"faultline/internal/dockerfile"
	"faultline/internal/shell"
)

// startup is what a container of a Dockerfile's stage would run, and where.
type startup struct {
	image           string // that the stage is built on, through any stages before it
	workdir         string
	entrypoint, cmd string
}

var (
	versionSuffix = regexp.MustCompile(`(?i)_ver(sion)?$`)
	testCommand   = regexp.MustCompile(`(?i)(^|[^a-z])(py|c|unit|run|self)?(tests?|check|verify|tox)([^a-z]|$)`)
	alwaysPasses  = regexp.MustCompile(`\s*\|\|\s*(true|:|exit 0)\s*$`)
	busyBoxImage  = regexp.MustCompile(`alpine|busybox`)
)

func readDockerfile(e *Example, _ fs.FS, text string) error {
	file, err := dockerfile.Parse(text)
	if err != nil {
		return err
	}
	e.role = buildsImage
	e.Dockerfile = path.Base(e.From)
	e.runs = func(string) bool { return true } // which tests its command runs cannot be known
	e.checkClones(text)
	for _, image := range file.Images(nil) {
		if !strings.Contains(path.Base(image), ":") || has(`:(latest|nightly|main|master)$`, image) {
			e.floating = appendNew(e.floating, "the image "+image)
		}
	}
	for _, global := range file.Globals {
		for _, arg := range global.Args {
			e.addArg(arg, file.ChoosesImage(arg.Key))
		}
	}
	var last startup
	stages := map[string]startup{}
	for _, stage := range file.Stages {
		last = stages[strings.ToLower(stage.BaseName)]
		last.image = cmp.Or(last.image, stage.BaseName)
		for _, command := range stage.Commands {
			switch command := command.(type) {
			case *instructions.ArgCommand:
				for _, arg := range command.Args {
					e.addArg(arg, false)
				}
			case *instructions.WorkdirCommand:
				last.changeDir(strings.Trim(command.Path, `"`))
			case *instructions.EntrypointCommand:
				last.entrypoint = shellForm(command.ShellDependantCmdLine)
			case *instructions.CmdCommand:
				last.cmd = shellForm(command.ShellDependantCmdLine)
			}
		}
		stages[stage.Name] = last
	}
	command := strings.TrimSpace(last.entrypoint + " " + last.cmd)
	workdir := cmp.Or(last.workdir, "/")
	switch {
	case !testCommand.MatchString(command): // it is likely to be a server, which would never end
		e.Build = `echo "the image was built, and it starts"`
	case workdir == "/" && path.IsAbs(command):
		e.Test = command
	default:
		e.Test = `cd "` + workdir + `"` + "\n" + command
	}
	if strings.Contains(last.image, "$") {
		last.image = strings.Join(file.Images(nil), " ")
	}
	e.keepFailures(last.image)
	if len(e.Axes) > 0 {
		e.note("each ARG that picks a version is an axis with one value; add the others to try")
	}
	return nil
}

// keepFailures mends the test that came from a Dockerfile, whose command may pass whatever its tests do.
func (e *Example) keepFailures(image string) {
	if excuse := alwaysPasses.FindString(e.Test); excuse != "" {
		e.Test = strings.TrimSuffix(e.Test, excuse)
		e.note("the test leaves out the command's `%s`, with which it could never fail", strings.TrimSpace(excuse))
	}
	// BusyBox has no bash, and its sh knows pipefail. Elsewhere sh may be dash, which does not.
	capable := "bash"
	if busyBoxImage.MatchString(image) {
		capable = "sh"
	}
	e.Test = shell.StrictNested(e.Test, capable)
	if _, unsafe := shell.UnsafePipe([]string{"sh"}, e.Test); unsafe {
		e.Shell = capable + " -eo pipefail"
	}
}

func (s *startup) changeDir(dir string) {
	if !path.IsAbs(dir) && !strings.HasPrefix(dir, "$") {
		dir = path.Join(cmp.Or(s.workdir, "/"), dir)
	}
	s.workdir = dir
}

// addArg makes an axis of an argument that picks a version or a base image, and whose default is a plain word.
func (e *Example) addArg(arg instructions.KeyValuePairOptional, choosesImage bool) {
	if !choosesImage && !versionSuffix.MatchString(arg.Key) {
		return
	}
	value := find(`^[A-Za-z]\w*=["']?([\w.:/+-]+)["']?$`, arg.String())
	name := strings.ToLower(versionSuffix.ReplaceAllString(arg.Key, ""))
	if name == "example" { // which a rule takes for the example's name
		name += "_version"
	}
	if value == "" || value == "latest" || slices.ContainsFunc(e.Axes, func(a axis) bool { return a.Name == name }) {
		return
	}
	e.Axes = append(e.Axes, axis{Name: name, Values: []string{value}, Own: value})
	e.Args = append(e.Args, pair{arg.Key, "${" + name + "}"})
}

// shellForm writes CMD ["a", "b c"] as a line of the shell.
func shellForm(line instructions.ShellDependantCmdLine) string {
	if line.PrependShell {
		return strings.Join(line.CmdLine, " ")
	}
	return shell.Join(line.CmdLine...)
}
