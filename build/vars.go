package build

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clawd/build/sandbox"
	"clawd/build/system"
	"clawd/resolve/proc"
	"clawd/schema"
)

// baseVars is the whole environment of a step that takes nothing from the recipe.
func (j *job) baseVars() map[string]string {
	temp := filepath.Join(j.work, "tmp")
	vars := map[string]string{
		"HOME": filepath.Join(j.work, "home"), "TMPDIR": temp, "TMP": temp, "TEMP": temp, "TEMPDIR": temp,
		"TZ": "UTC", "SOURCE_DATE_EPOCH": "315532800", "SHELL": "/bin/sh",
	}
	for _, pair := range proc.Keep("DEVELOPER_DIR", "SDKROOT") { // where macOS keeps its compilers
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = value
	}
	return vars
}

// setVars makes the environment of the recipe's scripts.
func (j *job) setVars(ctx context.Context) error {
	n, out := j.n, j.aliased(filepath.Join(j.dir, outDir))
	j.vars = map[string]string{
		"pname": n.Name, "version": n.Version, "name": strings.TrimSuffix(n.Name+"-"+n.Version, "-"),
		"system": string(schema.ThisSystem()), "CC": "cc", "CXX": "c++",
		"NIX_BUILD_TOP": filepath.Join(j.work, "build"), "NIX_BUILD_CORES": strconv.Itoa(runtime.NumCPU()),
		"TAR_OPTIONS": "--no-same-owner", "OSTYPE": strings.Replace(runtime.GOOS, "linux", "linux-gnu", 1),
	}
	for name, value := range n.env {
		// Nix gives a build a /tmp of its own, where recipes put their tools' caches.
		if isToolFolder(name) && strings.HasPrefix(value, "/tmp/") {
			value = filepath.Join(j.work, value)
		}
		j.vars[name] = j.expand(n, value, j.alias)
	}
	for name := range strings.FieldsSeq(n.env["passAsFile"]) {
		if !syntax.ValidName(name) {
			continue
		}
		file := filepath.Join(j.work, "attr-"+name)
		if err := os.WriteFile(file, []byte(j.vars[name]), 0o644); err != nil {
			return err
		}
		delete(j.vars, name)
		j.vars[name+"Path"] = file
	}
	maps.Copy(j.vars, j.baseVars())
	j.vars["out"] = out
	if j.src.Path != "" {
		j.vars["src"] = j.aliased(j.src.Path)
	}
	j.vars["_builder"] = "make"
	if n.env["dontUseCmakeConfigure"] == "" && n.env["configurePhase"] == "" && j.declares(n, "cmake") {
		j.vars["_builder"] = "cmake"
	}
	if n.Phases.PNPM != nil {
		if err := j.pnpmVars(); err != nil {
			return err
		}
	}
	return j.setPath(ctx)
}

// isToolFolder is true for a variable such as PNPM_HOME or GOCACHE, and false for one that may be meant for the output.
func isToolFolder(name string) bool {
	return strings.HasSuffix(name, "_HOME") || strings.Contains(strings.ToUpper(name), "CACHE")
}

// setPath puts the recipe's own packages first, then the tools that were found for it, then the system's folders.
func (j *job) setPath(ctx context.Context) (err error) {
	var dirs []string
	for _, at := range slices.Concat(j.n.Phases.BuildTools, j.n.Phases.Libraries) {
		if input := j.nodeOf(at); input == nil || input.System == nil {
			dirs = append(dirs, j.expand(j.n, string(at), j.alias)+"/bin")
		}
	}
	paths := map[string]string{}
	for _, t := range j.tools {
		paths[t.command] = t.path
	}
	tools, err := j.standIns(ctx, paths)
	if err != nil {
		return err
	}
	machine := []string{j.aliased(j.opt.Store.Path(tools)) + "/bin"}
	for _, dir := range searchPath() {
		if filepath.IsAbs(dir) && isSystemDir(dir) {
			machine = append(machine, dir)
		}
	}
	j.toolPath = strings.Join(append(machine, "/usr/bin", "/bin"), ":")
	j.vars["PATH"] = strings.Join(append(dirs, j.toolPath), ":")

	entries := append(j.entries(j.n.paths), tools)
	if j.src.Entry != "" {
		entries = append(entries, j.src.Entry)
	}
	j.readable, err = j.closure(entries...)
	return err
}

func isSystemDir(dir string) bool {
	dir, user := system.Real(dir), system.Real(home())
	return (len(user) <= 1 || !system.Within(dir, user)) &&
		slices.ContainsFunc(sandbox.SystemDirs(), func(root string) bool { return system.Within(dir, root) })
}
