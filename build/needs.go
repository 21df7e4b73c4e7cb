package build

import (
	"maps"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/schema"
)

// Need is a command that the machine must supply.
type Need struct {
	Commands   []string // any one will do
	Package    string   // its name in nixpkgs, if a recipe names it
	MinVersion string
	Hint       string // how to get it
}

// RuntimeNeeds lists what the wanted commands need when they run, less what is waived. It reads nothing.
func (b *Builder) RuntimeNeeds(req Request) []Need {
	p := b.plan(req)
	var needs []Need
	for _, n := range p.atRunTime(req.Want) {
		needs = append(needs, p.ownRuntimeNeeds(n)...)
	}
	return p.unwaived(needs)
}

// atRunTime returns the recipes behind some paths, and all that their outputs are expected to call.
func (p *plan) atRunTime(paths []schema.Path) []*node {
	var nodes []*node
	seen := map[*node]bool{}
	var walk func(paths []schema.Path)
	walk = func(paths []schema.Path) {
		for _, at := range paths {
			if n := p.nodeOf(at); n != nil && !seen[n] {
				seen[n], nodes = true, append(nodes, n)
				walk(p.runtimePaths(n))
			}
		}
	}
	walk(paths)
	return nodes
}

func (p *plan) ownRuntimeNeeds(n *node) []Need {
	switch {
	case n.System != nil:
		return n.packageNeeds()
	case n.Phases != nil && n.Phases.NPM != nil:
		return []Need{commandNeed("node")}
	}
	return nil
}

func commandNeed(commands ...string) Need {
	return Need{Commands: commands, Hint: system.Hint(commands[0])}
}

// packageNeeds asks for the commands that recipes name by path, or else for the package's own.
func (n *node) packageNeeds() []Need {
	need := Need{Commands: n.pkg.Commands, Package: n.pkg.Attr, MinVersion: n.pkg.MinVersion, Hint: n.pkg.Hint}
	var needs []Need
	if n.pkg.Kind == system.Tool && (len(n.used) == 0 || need.MinVersion != "") {
		needs = append(needs, need)
	}
	for _, command := range n.used {
		if command == "python" && slices.Contains(n.pkg.Others, command) {
			command = "python3" // which stands in for it
		}
		need.Commands, need.MinVersion = []string{command}, ""
		needs = append(needs, need)
	}
	return needs
}

// runtimePaths returns the paths that a recipe's output is expected to hold.
// Only a build can tell for sure, and needs are checked before it.
func (p *plan) runtimePaths(n *node) []schema.Path {
	if n.Phases == nil {
		return n.paths
	}
	paths := slices.Clone(n.Phases.Join)
	for _, name := range slices.Sorted(maps.Keys(n.env)) {
		if name == "propagatedBuildInputs" || name == "makeWrapperArgs" || name == "text" || isScript(name) && writesPaths(n.env[name]) {
			paths = append(paths, mentions(n.env[name])...)
		}
	}
	for _, at := range n.Phases.Libraries { // patchShebangs takes interpreters from buildInputs
		if input := p.nodeOf(at); input != nil && input.pkg.IsInterpreter() {
			paths = append(paths, at)
		}
	}
	if n.Phases.Go != nil {
		paths = append(paths, mentions(n.Phases.Go.LDFlags...)...)
	}
	return paths
}

func writesPaths(script string) bool {
	return slices.ContainsFunc([]string{"Wrapper", "wrapProgram", "substitute", "<<", "ln -", "sed -i", "echo ", "printf ", "#!"},
		func(sign string) bool { return strings.Contains(script, sign) })
}

// toolchainNeeds lists what a recipe's builder cannot do without.
func toolchainNeeds(n *node) []Need {
	var needs []Need
	add := func(commands ...string) { needs = append(needs, commandNeed(commands...)) }
	switch ph := n.Phases; {
	case n.Nix != nil:
		return []Need{{Commands: []string{"nix"}, Hint: "Install it from https://nixos.org/download, or remove builder = \"nix\"."}}
	case ph == nil:
		return nil
	case ph.Go != nil:
		add("go")
	case ph.Cargo != nil:
		add("cargo")
		add("rustc")
		add("cc", "gcc", "clang")
	case ph.NPM != nil:
		add("node")
		add("npm")
	}
	if pnpm := n.Phases.PNPM; pnpm != nil {
		add("node")
		add("pnpm")
		if pnpm.Archive {
			add("zstd")
		}
	}
	if n.env["patches"] != "" && n.env["patchPhase"] == "" {
		add("patch")
	}
	return needs
}

// buildNeeds lists the declared tools of a recipe.
func (p *plan) buildNeeds(n *node) []Need {
	if n.Phases == nil {
		return nil
	}
	paths := slices.Clone(n.Phases.BuildTools)
	for _, name := range slices.Sorted(maps.Keys(n.env)) {
		if isScript(name) && !writesPaths(n.env[name]) || name == "nodejs" {
			paths = append(paths, mentions(n.env[name])...)
		}
	}
	var needs []Need
	for _, at := range paths {
		input := p.nodeOf(at)
		// In nixpkgs, unzip is also the hook that lets the unpack phase read a zip.
		if input != nil && input.System != nil && (input.pkg.Attr != "unzip" || len(input.used) > 0 || slices.Contains(n.scriptWords(), "unzip")) {
			needs = append(needs, input.packageNeeds()...)
		}
	}
	return needs
}

func (p *plan) waived(need Need) bool {
	names := slices.Clone(need.Commands)
	if need.Package != "" {
		names = append(names, need.Package, need.Package[strings.LastIndex(need.Package, ".")+1:])
	}
	if slices.Contains(names, "node") {
		names = append(names, "nodejs")
	}
	return p.req.Without.Match(names...)
}

// unwaived also merges the needs for one command, keeping the highest version.
func (p *plan) unwaived(needs []Need) []Need {
	var kept []Need
	for _, need := range needs {
		switch i := slices.IndexFunc(kept, func(k Need) bool { return slices.Equal(k.Commands, need.Commands) }); {
		case p.waived(need):
		case i < 0:
			kept = append(kept, need)
		case system.Older(kept[i].MinVersion, need.MinVersion):
			kept[i] = need
		}
	}
	return kept
}

// declares reports whether a recipe has a nixpkgs package among its build tools.
func (p *plan) declares(n *node, attr string) bool {
	return slices.ContainsFunc(n.Phases.BuildTools, func(at schema.Path) bool {
		input := p.nodeOf(at)
		return input != nil && input.pkg.Attr == attr
	})
}

// isLibrary reports whether input is among n's buildInputs.
func (p *plan) isLibrary(n, input *node) bool {
	return slices.ContainsFunc(n.Phases.Libraries, func(at schema.Path) bool { return p.nodeOf(at) == input })
}
