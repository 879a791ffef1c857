package dockerfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/parser"
)

// Parent is an image that a build reads: a stage starts from it, copies from it or mounts it.
type Parent struct {
	Ref      string
	Platform string // "" is the builder's own
}

// A use is a place where an instruction names an image or a stage.
type use struct {
	node     *parser.Node
	stage    int    // that the instruction is in
	name     string // with a "$" where only the builder can work it out
	platform string // as a FROM writes it
}

// fromFlag matches COPY's --from=NAME, and RUN's --mount=type=bind,from=NAME.
var fromFlag = regexp.MustCompile(`^--(?:mount=(?:.*,)?)?from=([^,]+)`)

func isFrom(node *parser.Node) bool { return strings.EqualFold(node.Value, "FROM") }

func (f *File) uses(expand func(string) string) (uses []use) {
	stage := -1
	for _, node := range f.nodes {
		if isFrom(node) {
			stage++
			uses = append(uses, use{node, stage, expand(f.Stages[stage].BaseName), f.Stages[stage].Platform})
		}
		for _, flag := range node.Flags {
			if m := fromFlag.FindStringSubmatch(flag); m != nil && stage >= 0 {
				uses = append(uses, use{node: node, stage: stage, name: m[1]})
			}
		}
	}
	return uses
}

// stageOf returns the stage that a use names, or -1.
func (f *File) stageOf(u use) int {
	if number, err := strconv.Atoi(u.name); err == nil && !isFrom(u.node) {
		return number
	}
	for i, stage := range f.Stages {
		// In "FROM a AS a", the first is an image.
		inScope := i < u.stage || !isFrom(u.node)
		if inScope && stage.Name != "" && strings.EqualFold(stage.Name, u.name) {
			return i
		}
	}
	return -1
}

func (u use) isUnknown() bool { return u.name == "" || strings.Contains(u.name, "$") }

func (f *File) isImage(u use) bool {
	return !u.isUnknown() && !strings.EqualFold(u.name, "scratch") && f.stageOf(u) < 0
}

// neededStages returns those that the last one is made from. A builder skips the rest, whose images may be large.
func (f *File) neededStages(uses []use) map[int]bool {
	needed := map[int]bool{}
	var visit func(stage int)
	visit = func(stage int) {
		if stage < 0 || needed[stage] {
			return
		}
		needed[stage] = true
		for _, u := range uses {
			if u.stage != stage {
				continue
			}
			visit(f.stageOf(u))
			if u.isUnknown() { // it may be any earlier stage
				for earlier := range stage {
					visit(earlier)
				}
			}
		}
	}
	visit(len(f.Stages) - 1)
	return needed
}

// Parents returns the images that a build for a platform reads, each once. As Images does, it leaves out a name that only
// the builder can work out. It also leaves out one that is read for two platforms, which no single digest could replace.
func (f *File) Parents(args map[string]string, platform string) (parents []Parent) {
	expand := f.expander(args)
	uses := f.uses(expand)
	needed := f.neededStages(uses)
	platforms := map[string][]string{}
	for _, u := range uses {
		if !needed[u.stage] || !f.isImage(u) {
			continue
		}
		parent := Parent{Ref: u.name, Platform: cmp.Or(expand(u.platform), platform)}
		if strings.Contains(u.platform, "BUILD") && strings.Contains(parent.Platform, "$") {
			parent.Platform = ""
		} else if strings.Contains(parent.Platform, "$") {
			parent.Platform = platform
		}
		if !slices.Contains(parents, parent) {
			parents = append(parents, parent)
			platforms[parent.Ref] = append(platforms[parent.Ref], parent.Platform)
		}
	}
	return slices.DeleteFunc(parents, func(p Parent) bool { return len(platforms[p.Ref]) > 1 })
}

// Rewrite returns the Dockerfile's text with other names for some of its images. If firstLine is not "", each stage
// begins with it.
func (f *File) Rewrite(args, names map[string]string, firstLine string) string {
	lines := strings.Split(f.text, "\n")
	for _, u := range f.uses(f.expander(args)) {
		own := lines[u.node.StartLine-1 : u.node.EndLine]
		name, isReplaced := names[u.name]
		switch {
		case !isReplaced || !f.isImage(u):
		case isFrom(u.node):
			clear(own) // blank lines keep the numbers in the builder's messages
			own[0] = fromLine(u.node, name)
		default:
			replaceFlag(own, u.name, name)
		}
		if isFrom(u.node) && firstLine != "" {
			own[len(own)-1] += "\n" + firstLine
		}
	}
	return strings.Join(lines, "\n")
}

func fromLine(node *parser.Node, image string) string {
	words := slices.Concat([]string{"FROM"}, node.Flags, []string{image})
	for word := node.Next.Next; word != nil; word = word.Next {
		words = append(words, word.Value)
	}
	return strings.Join(words, " ")
}

// replaceFlag changes only the first from=OLD, since a later one may be part of a command.
func replaceFlag(lines []string, old, name string) {
	flag := regexp.MustCompile(`from=["']?(` + regexp.QuoteMeta(old) + `)(?:[\s,"'\\]|$)`)
	for i, line := range lines {
		if at := flag.FindStringSubmatchIndex(line); at != nil {
			lines[i] = line[:at[2]] + name + line[at[3]:]
			return
		}
	}
}
