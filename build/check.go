package build

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"clawd/build/system"
	"clawd/schema"
)

// Check reports together every toolchain and build tool that the pending
// recipes need and that is missing or too old. Of what is needed only at run
// time it checks the version; whether the agent can find it is for the caller.
func (b *Builder) Check(ctx context.Context, req Request) error {
	p := b.plan(req)
	errs := []error{p.err}
	reported := map[string]bool{}
	report := func(about string, err error) {
		if err != nil && !reported[about] {
			reported[about], errs = true, append(errs, err)
		}
	}
	pending := p.pending()
	for _, n := range pending {
		for _, input := range append([]*node{n}, n.inputs...) {
			if input.pkg.Kind == system.ForeignHook {
				report(input.label(), foreignHook(input))
			}
		}
		needs := toolchainNeeds(n)
		if dir, err := p.treeSource(n); err == nil {
			needs = append(needs, sourceNeeds(n, dir)...)
			report("manifest of "+n.label(), p.checkManifest(ctx, n, filepath.Join(dir, n.manifestDir())))
		}
		for _, need := range append(needs, p.unwaived(p.buildNeeds(n))...) {
			if need.Package != "" || !p.waived(need) {
				report(need.Commands[0], p.checkNeed(ctx, n, need))
			}
		}
	}
	for _, need := range b.RuntimeNeeds(req) {
		if need.MinVersion != "" {
			report(need.Commands[0], p.checkNeed(ctx, nil, need))
		}
	}
	return errors.Join(append(errs, p.checkModules(ctx, pending)...)...)
}

// treeSource returns a recipe's source if it can be read before anything is fetched or built.
func (p *plan) treeSource(n *node) (string, error) {
	if n.Phases == nil || n.Phases.Src == "" || p.nodeOf(n.Phases.Src) != nil || p.err != nil {
		return "", errors.ErrUnsupported
	}
	return p.opt.Store.Real(n.Phases.Src)
}

// sourceNeeds lists the tools that only the source shows a need for.
func sourceNeeds(n *node, dir string) []Need {
	ph := n.Phases
	switch {
	case ph.Go != nil && n.env["CGO_ENABLED"] != "0" && requiresCgo(filepath.Join(dir, n.manifestDir())):
		return []Need{commandNeed("cc", "gcc", "clang")}
	case ph.Go == nil && ph.Cargo == nil && ph.NPM == nil && hasFile(dir, "Makefile") &&
		n.env["buildCommand"]+n.env["buildPhase"]+n.env["dontBuild"]+n.env["dontUnpack"]+n.env["phases"] == "":
		return []Need{commandNeed("make")}
	}
	return nil
}

// manifestDir returns the folder in the source that has go.mod, Cargo.toml or package.json.
func (n *node) manifestDir() string {
	switch ph := n.Phases; {
	case ph.Go != nil:
		return filepath.Clean("/" + ph.Go.ModRoot)[1:]
	case ph.Cargo != nil:
		return filepath.Clean("/" + ph.Cargo.Root)[1:]
	}
	return ""
}

// checkManifest compares the toolchain with what the manifest in dir asks for.
func (p *plan) checkManifest(ctx context.Context, n *node, dir string) error {
	var command, file, want string
	tooOld := system.Older
	switch ph := n.Phases; {
	case ph.Go != nil:
		command, file, want, tooOld = "go", "go.mod", goVersion(dir), olderGo
	case ph.Cargo != nil:
		command, file, want = "rustc", "Cargo.toml", rustVersion(dir)
	case ph.NPM != nil, ph.PNPM != nil:
		command, file, want, tooOld = "node", "package.json", nodeRange(dir), outsideRange
	}
	if want == "" || p.waived(Need{Commands: []string{command}}) {
		return nil
	}
	if t, ok := p.findTool(ctx, command); ok && tooOld(t.version, want) {
		return wrongVersion(fmt.Sprintf("the %s of %s asks for %s %s", file, n.label(), command, want), t, system.Hint(command))
	}
	return nil
}

func wrongVersion(asks string, t tool, hint string) error {
	return schema.Errorf("%s, and this machine has %s", asks, t.version).Detailf("Found %s", t.path).
		Fixf("%s\nTo try this version all the same, add to the plugin's block:\n  without = [%q]", hint, t.command)
}

// checkNeed checks a need of n's build, or with a nil n the version of a run-time need.
func (p *plan) checkNeed(ctx context.Context, n *node, need Need) error {
	var t tool
	if !slices.ContainsFunc(need.Commands, func(command string) (ok bool) { t, ok = p.findTool(ctx, command); return ok }) {
		if n == nil {
			return nil
		}
		return p.missing(n, need)
	}
	if need.MinVersion != "" && t.version == "" {
		t.version = system.Version(ctx, t.path)
	}
	if t.version != "" && system.Older(t.version, need.MinVersion) {
		return wrongVersion(fmt.Sprintf("the recipe asks for %s, which is %s %s or later", need.Package, t.command, need.MinVersion), t, need.Hint)
	}
	return nil
}
