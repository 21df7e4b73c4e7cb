package build

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"deps.dev/util/semver"

	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/generations/tree"
	"clawd/resolve/npm"
	"clawd/schema"
)

// probeNode asks node where it really is, which sees through every version manager.
func probeNode(ctx context.Context, t *tool) bool {
	answer, err := system.Ask(ctx, []string{"NODE_OPTIONS="}, t.path, "-p", "process.versions.node + ' ' + process.execPath")
	version, path, _ := strings.Cut(answer, " ")
	// A link that leads there is kept: Homebrew's outlives an upgrade, and its target does not.
	if t.version = version; system.Real(t.path) != path {
		t.path = path
	}
	return err == nil && filepath.IsAbs(path)
}

// nodeRange returns engines.node.
func nodeRange(dir string) string {
	pkg, _ := stdenv.ReadPackageJSON(dir) // the build reports a broken one
	engines, _ := pkg.Engines.(map[string]any)
	want, _ := engines["node"].(string)
	return want
}

// outsideRange is false for a range that cannot be read, as it is for npm's installs.
func outsideRange(have, want string) bool {
	have, _, _ = strings.Cut(have, "-")
	constraint, rangeErr := semver.NPM.ParseConstraint(want)
	version, err := semver.NPM.Parse(have)
	return rangeErr == nil && err == nil && !constraint.MatchVersion(version)
}

func (j *job) npm(ctx context.Context) error {
	b, name := j.n.Phases.NPM, cmp.Or(j.n.Name, "package")
	if !filepath.IsLocal(name) {
		return schema.Errorf("%q cannot be the name of an npm package", name)
	}
	j.node = j.tool("node").path
	if j.src.isDir && b.Script == "" && !j.req.AllowScripts && !j.n.scripted() && j.n.Phases.PNPM == nil {
		return j.npmInPlace(ctx, name)
	}
	maps.Copy(j.vars, map[string]string{
		"_builder": "npm", "_npmName": name, "_npmScript": b.Script,
		"_npmAllowScripts": switchValue(j.req.AllowScripts), "_npmDepsOnly": switchValue(b.DepsOnly),
		"npm_config_cache": filepath.Join(j.work, "npm-cache"), "npm_config_offline": "true",
		"npm_config_update_notifier": "false", "npm_config_fund": "false", "npm_config_audit": "false",
		"npm_config_nodedir": j.nodeDir(),
	})
	if j.req.AllowScripts {
		// The user has approved this plugin's scripts. npm 12 would skip, and still succeed, each that package.json does not list.
		j.vars["npm_config_dangerously_allow_all_scripts"] = "true"
	}
	dir, err := j.unpack(ctx)
	if err != nil {
		return err
	}
	if err := j.detach(dir, "package.json", "package-lock.json", "npm-shrinkwrap.json"); err != nil {
		return err
	}
	// A tree that clawd pinned has dev dependencies only for a package with a build script.
	if err := j.npmInstall(ctx, dir, b.Script != "" || b.Deps == "" && j.n.scripted()); err != nil {
		return err
	}
	return j.shell(ctx, stdenv.Rest, dir)
}

// nodeDir is where node-gyp finds the headers that it would otherwise download.
func (j *job) nodeDir() string { return filepath.Dir(filepath.Dir(system.Real(j.tool("node").path))) }

// switchValue is a boolean as Nix hands it to a shell.
func switchValue(on bool) string {
	if on {
		return "1"
	}
	return ""
}

// npmInPlace installs a package none of whose code runs straight into the output.
func (j *job) npmInPlace(ctx context.Context, name string) error {
	out, rel := filepath.Join(j.dir, outDir), filepath.Join("lib", "node_modules", name)
	depsOnly := j.n.Phases.NPM.DepsOnly
	if _, err := tree.NewScratchWriter(out).Copy(rel, j.src.Path, ".", tree.CopyOptions{}); err != nil {
		return err
	}
	dir := filepath.Join(out, rel)
	if err := j.npmInstall(ctx, dir, false); err != nil {
		return err
	}
	if !depsOnly {
		return stdenv.NodeCommands(dir, filepath.Join(out, "bin"), j.node)
	}
	// The package stays where it is, because its file: dependencies are links into it.
	if err := os.MkdirAll(filepath.Join(dir, "node_modules"), 0o755); err != nil {
		return err
	}
	return os.Symlink(filepath.Join(rel, "node_modules"), filepath.Join(out, "node_modules"))
}

func (j *job) npmInstall(ctx context.Context, dir string, dev bool) error {
	if err := j.checkManifest(ctx, j.n, dir); err != nil {
		return err
	}
	pkg, err := stdenv.ReadPackageJSON(dir)
	if err != nil {
		return err
	}
	if modules := filepath.Join(dir, "node_modules"); !isRealDir(modules) {
		_ = os.Remove(modules) // a link, through which npm must not write
	}
	key := j.n.Phases.NPM.Deps
	pins := j.req.Deps[key]
	switch {
	case j.n.Phases.PNPM != nil && j.n.Phases.PNPM.Hook:
		return nil // the hook installs them
	case len(pkg.Dependencies)+len(pkg.OptionalDependencies)+len(pkg.PeerDependencies) == 0 && pkg.Workspaces == nil && (!dev || len(pkg.DevDependencies) == 0):
		return nil
	case key != "" && pins == nil:
		return schema.Errorf("the npm dependencies of %s are not in the lockfile", j.n.label()).Fixf("Run `clawd lock`.")
	}
	j.report("fetching dependencies of", j.n)
	defer j.report("building", j.n)
	_, folder, _ := j.n.Phases.Src.Tree()
	return npm.InFolder(folder, j.opt.NPM.Install(ctx, dir, pins, dev, j.log))
}
