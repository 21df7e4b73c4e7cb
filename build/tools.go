package build

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/schema"
)

// tool is a program on this machine.
type tool struct {
	command string
	path    string   // behind any version manager
	version string   // known for toolchains
	files   []string // what it reads in order to run
}

func searchPath() []string { return filepath.SplitList(os.Getenv("PATH")) }

// onPath finds a command, passing over those that clawd installed: their launchers hold plugins' variables.
func (b *Builder) onPath(command string) (string, bool) {
	for _, dir := range append(searchPath(), "/usr/bin", "/bin") {
		if path, ok := system.Find(command, []string{dir}); ok && !system.Within(system.Real(path), system.Real(b.opt.Store.Home())) {
			return path, true
		}
	}
	return "", false
}

// findTool returns the program behind a command. Only success is remembered, so --watch sees a tool that is installed later.
func (b *Builder) findTool(ctx context.Context, command string) (tool, bool) {
	if known, ok := b.tools.Load(command); ok && hasFile(known.(tool).path) {
		return known.(tool), true
	}
	path, ok := b.onPath(command)
	if !ok && command == "python" { // nixpkgs' python3 has this name too, and most systems' has not
		path, ok = b.onPath("python3")
	}
	t := tool{command: command, path: path}
	if !ok {
		return t, false
	}
	switch command {
	case "go":
		ok = probeGo(ctx, &t)
	case "node":
		ok = probeNode(ctx, &t)
	case "rustc":
		ok = probeRust(ctx, &t)
	case "npm", "npx":
		t.path = b.beside(ctx, "node", t)
	case "cargo":
		t.path = b.beside(ctx, "rustc", t)
	default:
		t.path = system.Unshim(ctx, path, searchPath())
	}
	if !ok {
		return tool{command: command}, false
	}
	t.files = append(t.files, system.Files(t.path, home())...)
	b.tools.Store(command, t)
	return t, true
}

// beside prefers the copy of a command that came with its toolchain.
func (b *Builder) beside(ctx context.Context, toolchain string, t tool) string {
	if main, ok := b.findTool(ctx, toolchain); ok {
		if path, ok := system.Find(t.command, []string{filepath.Dir(main.path)}); ok {
			return path
		}
	}
	return system.Unshim(ctx, t.path, searchPath())
}

// gatherTools finds what the recipe's builder, its declared packages and its scripts call.
func (j *job) gatherTools(ctx context.Context) error {
	for _, need := range toolchainNeeds(j.n) {
		if !slices.ContainsFunc(need.Commands, func(command string) bool { return j.addTool(ctx, command) }) {
			return j.missing(j.n, need)
		}
	}
	commands := []string{"cc", "gcc", "clang", "c++", "g++"}
	if ph := j.n.Phases; ph.NPM != nil && j.req.AllowScripts {
		commands = append(commands, "python3", "make") // for node-gyp
	}
	for _, input := range j.atRunTime(j.n.paths) {
		commands = append(commands, input.commands()...)
	}
	for _, word := range j.n.scriptWords() {
		if path, ok := j.onPath(word); ok && !isSystemDir(filepath.Dir(path)) {
			commands = append(commands, word)
		}
	}
	for _, command := range commands {
		j.addTool(ctx, command)
	}
	return nil
}

// addTool also adds the interpreter of a tool that is a script.
func (j *job) addTool(ctx context.Context, command string) bool {
	if j.tool(command).path != "" {
		return true
	}
	t, ok := j.findTool(ctx, command)
	if !ok {
		return false
	}
	j.tools = append(j.tools, t)
	if interpreter := system.Interpreter(t.path); filepath.IsAbs(interpreter) {
		j.read = append(j.read, system.Files(interpreter, home())...)
	} else if interpreter != "" {
		j.addTool(ctx, interpreter)
	}
	return true
}

func (j *job) tool(command string) tool {
	if i := slices.IndexFunc(j.tools, func(t tool) bool { return t.command == command }); i >= 0 {
		return j.tools[i]
	}
	return tool{}
}

// toolchains describes those that this build uses, one to a line.
func (j *job) toolchains() string {
	var text strings.Builder
	for _, t := range j.tools {
		if t.version != "" {
			fmt.Fprintf(&text, "%s %s\n", t.command, t.version)
		}
	}
	return text.String()
}

func (p *plan) missing(n *node, need Need) *schema.Error {
	name := strings.Join(need.Commands, " or ")
	if need.MinVersion != "" {
		name += " " + need.MinVersion + " or later"
	}
	err := schema.Errorf("building %s needs %s, which is not on PATH", n.label(), name).Fixf("%s", need.Hint)
	if path, ok := p.onPath(need.Commands[0]); ok {
		err = schema.Errorf("building %s needs %s, and %s does not run", n.label(), name, path).
			Fixf("If it belongs to a version manager, choose a default version there. Otherwise: %s", need.Hint)
	}
	if need.Package != "" {
		err.Fix += fmt.Sprintf("\nIf the build can do without it, add to the plugin's block:\n  without = [%q]", need.Commands[0])
	}
	return err
}
