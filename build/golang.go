package build

import (
	"bytes"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/sandbox"
	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// goJob builds a Go module.
type goJob struct {
	*job
	root, module string // the source, and the folder with go.mod
	buildCache   string
	env          map[string]string // what every go command of the build gets
	fetchEnv     []string
}

func (j *job) golang(ctx context.Context) (err error) {
	g := &goJob{job: j, root: j.src.Path}
	var modCache string
	g.buildCache, modCache, g.fetchEnv = j.goCaches()
	g.env = map[string]string{
		"GOENV": "off", "GOTOOLCHAIN": "local", "GO111MODULE": "on", "GOPROXY": "off", "GOSUMDB": "off",
		"GOMODCACHE": modCache, "GOPATH": filepath.Join(j.work, "go"), system.GoTelemetryDir: os.DevNull,
	}
	if err := os.MkdirAll(modCache, 0o755); err != nil {
		return err
	}
	j.read = append(j.read, modCache)
	j.hidden = append(j.hidden, filepath.Join(modCache, "cache", "vcs")) // clones, whose addresses may hold a token
	g.setShellVars()

	plain, scripted := j.plainGo(j.n), j.n.scripted()
	copied := !plain || scripted || !j.src.isDir
	if copied {
		if g.root, err = j.unpack(ctx); err != nil {
			return err
		}
	}
	if err := g.findModule(ctx); err != nil {
		return err
	}
	switch {
	case !plain:
		cache := j.opt.Store.CacheDir(filepath.Join("go-build-own", string(store.Name(j.req.Plugin, j.req.Origin))))
		if err := os.MkdirAll(cache, 0o755); err != nil {
			return err
		}
		j.vars["GOCACHE"], j.write = cache, append(j.write, cache)
		if err = g.fetchModules(ctx); err == nil {
			err = g.checkCgo(ctx)
		}
	case scripted:
		j.vars["_goBuilt"] = "1"
		err = g.compile(ctx, filepath.Join(j.work, "go", "bin"))
	default:
		j.mayHoldPaths = strings.Contains(strings.Join(j.n.flags(), " "), "/clawd/")
		return g.compile(ctx, filepath.Join(j.dir, outDir, "bin"))
	}
	if err != nil {
		return err
	}
	return j.shell(ctx, stdenv.Rest, g.root)
}

func (g *goJob) setShellVars() {
	b := g.n.Phases.Go
	maps.Copy(g.vars, g.env)
	maps.Copy(g.vars, map[string]string{
		"_builder": "go", "modRoot": g.n.manifestDir(), "GOCACHE": filepath.Join(g.work, "go-cache"),
		"subPackages": strings.Join(b.Packages, " "), "excludedPackages": strings.Join(b.Exclude, " "),
		"tags": strings.Join(b.Tags, " "),
		// Go's own build ID depends on the source's folder if a #cgo line names it.
		"ldflags": "-buildid=" + string(store.Name("source", string(g.n.Phases.Src))) + " " + g.expand(g.n, strings.Join(b.LDFlags, " "), g.alias),
		"GOFLAGS": strings.TrimSpace("-trimpath " + g.vars["GOFLAGS"]),
	})
	for _, name := range []string{"CC", "CXX"} { // the go command has defaults of its own
		if g.n.env[name] == "" {
			delete(g.vars, name)
		}
	}
}

// findModule locates go.mod, and a go.work that is the source's own.
func (g *goJob) findModule(ctx context.Context) (err error) {
	if g.module, err = g.confined(filepath.Join(g.root, g.n.manifestDir())); err != nil {
		return err
	}
	if g.root, err = g.confined(g.root); err != nil {
		return err
	}
	g.env["GOWORK"] = "off"
	for _, dir := range []string{g.root, g.module} {
		if hasFile(dir, "go.work") && g.n.env["GOWORK"] != "off" {
			g.env["GOWORK"] = filepath.Join(dir, "go.work")
		}
	}
	g.vars["GOWORK"] = g.env["GOWORK"]
	if g.env["GOWORK"] == "off" && !hasFile(g.module, "go.mod") && !g.n.scripted() {
		return schema.Errorf("the source of %s has no %s", g.n.label(), filepath.Join(g.n.manifestDir(), "go.mod")).
			Fixf("Set modRoot to the folder that has it.")
	}
	return g.checkManifest(ctx, g.n, g.module)
}

// fetchModules fills the module cache. It works in a copy, because `go mod download` may add to go.sum.
func (g *goJob) fetchModules(ctx context.Context) error {
	if hasFile(g.module, "vendor", "modules.txt") && !strings.Contains(g.n.env["GOFLAGS"], "-mod=mod") || !hasFile(g.module, "go.mod") && g.env["GOWORK"] == "off" {
		return nil
	}
	scratch := filepath.Join(g.work, "fetch")
	if err := tree.RemoveAll(scratch); err != nil {
		return err
	}
	defer func() { _ = tree.RemoveAll(scratch) }()
	_, err := tree.NewScratchWriter(g.work).Copy("fetch", g.root, ".", tree.CopyOptions{Follow: true, Skip: func(rel string) bool {
		return !strings.HasPrefix(filepath.Base(rel), "go.") && !isRealDir(filepath.Join(g.root, rel))
	}})
	if err != nil {
		return err
	}
	env := append(slices.Clone(g.fetchEnv), system.GoTelemetryDir+"="+os.DevNull, "GOTOOLCHAIN=local", "GO111MODULE=on", "GOROOT=",
		"GOWORK="+strings.Replace(g.env["GOWORK"], g.root, scratch, 1))
	if g.opt.Offline {
		env = append(env, "GOPROXY=off", "GONOPROXY=none")
	}
	return g.fetch(ctx, strings.Replace(g.module, g.root, scratch, 1), env, g.log, "go", "mod download")
}

// run runs the go command with the shared build cache and nothing of the recipe's but its choice of target.
func (g *goJob) run(ctx context.Context, more map[string]string, stdout, stderr io.Writer, args ...string) error {
	env := g.baseVars()
	for _, name := range goTargetVariables() {
		if value := g.n.env[name]; value != "" && plainGoVariable(name, value) {
			env[name] = value
		}
	}
	maps.Copy(env, g.env)
	maps.Copy(env, more)
	env["PATH"], env["GOCACHE"] = g.toolPath, g.buildCache
	if err := os.MkdirAll(g.buildCache, 0o755); err != nil {
		return err
	}
	// The go command refuses a #cgo line whose ${SRCDIR} has a quote, and takes its folder's name from PWD.
	env["PWD"], env["GOWORK"] = g.aliased(g.module), g.aliased(env["GOWORK"])
	step := g.step(g.module, env, append([]string{g.tool("go").path}, args...)...)
	step.Write = append(step.Write, g.buildCache)
	return sandbox.Run(ctx, step, stdout, stderr)
}

// compile assumes that the module cache has all that it needs, which saves a
// process on every edit, and fetches only if the go command says otherwise.
func (g *goJob) compile(ctx context.Context, bin string) error {
	options := *g.n.Phases.Go
	options.LDFlags = []string{g.vars["ldflags"]}
	try := func(stderr io.Writer) error {
		return stdenv.GoCompile{GoBuild: options, Dir: g.module, Bin: bin, Go: func(stdout io.Writer, args ...string) error {
			return g.run(ctx, nil, stdout, stderr, args...)
		}}.Run()
	}
	var output bytes.Buffer
	if g.hasCompiler() {
		err := try(&output)
		if err == nil || !slices.ContainsFunc([]string{"GOPROXY=off", "go: downloading", g.env["GOMODCACHE"]}, func(sign string) bool {
			return strings.Contains(output.String(), sign)
		}) {
			_, _ = g.log.Write(output.Bytes())
			return err
		}
	}
	if err := g.fetchModules(ctx); err != nil {
		return err
	}
	if err := g.checkCgo(ctx); err != nil {
		return err
	}
	return try(g.log)
}

func (g *goJob) hasCompiler() bool {
	return g.n.env["CGO_ENABLED"] == "0" || g.tool("gcc").path != "" || g.tool("clang").path != ""
}

// checkCgo refuses to go on without a C compiler if a package uses cgo: the go
// command would quietly leave those files out. A module that has none is built without cgo.
func (g *goJob) checkCgo(ctx context.Context) error {
	if g.hasCompiler() {
		return nil
	}
	var list bytes.Buffer
	err := g.run(ctx, map[string]string{"CGO_ENABLED": "1"}, &list, g.log,
		"list", "-e", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", "./...")
	if need, users := commandNeed("cc", "gcc", "clang"), strings.Fields(list.String()); len(users) > 0 && !g.waived(need) {
		return g.missing(g.n, need).Detailf("The package %s uses cgo.", users[0])
	}
	g.env["CGO_ENABLED"], g.vars["CGO_ENABLED"] = "0", "0"
	return err
}
