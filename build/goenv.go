package build

import (
	"cmp"
	"context"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/generations/tree"
	"clawd/schema"
)

// goSettings returns the user's `go env` settings without starting a process.
func goSettings() func(name string) string {
	config, _ := os.UserConfigDir()
	data, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env"))) // most users have none
	return func(name string) string {
		value := os.Getenv(name)
		for line := range strings.Lines(string(data)) {
			if saved, ok := strings.CutPrefix(line, name+"="); ok && value == "" {
				value = strings.TrimSpace(saved)
			}
		}
		return value
	}
}

// probeGo finds GOROOT. It asks the command only if that is a shim, or the user has chosen another toolchain.
func probeGo(ctx context.Context, t *tool) bool {
	root := filepath.Dir(filepath.Dir(system.Real(t.path)))
	if !hasFile(root, "VERSION") || !hasFile(root, "src", "runtime") || strings.HasPrefix(goSettings()("GOTOOLCHAIN"), "go") {
		var err error
		if root, err = system.Ask(ctx, []string{system.GoTelemetryDir + "=" + os.DevNull}, t.path, "env", "GOROOT"); err != nil {
			return false
		}
	}
	var ok bool
	t.path, ok = system.Find("go", []string{filepath.Join(root, "bin")})
	t.version = strings.TrimPrefix(strings.TrimSpace(system.FirstLine(filepath.Join(root, "VERSION"))), "go")
	t.files = []string{root}
	return ok
}

func olderGo(have, want string) bool {
	return version.IsValid("go"+have) && version.Compare("go"+have, "go"+want) < 0
}

// readManifest returns the text of a file that lies in dir, or "": the toolchain will say what is wrong.
func readManifest(dir, name string) string {
	file, err := tree.Resolve(dir, name)
	if err != nil {
		return ""
	}
	data, _ := schema.ReadFile(file)
	return string(schema.Text(data))
}

// goVersion returns the go line of dir's go.mod.
func goVersion(dir string) string {
	for line := range strings.Lines(readManifest(dir, "go.mod")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "go" {
			return words[1]
		}
	}
	return ""
}

// requiresCgo knows the one common module that, without a C compiler, builds
// and then fails at run time. Others are found once the dependencies are there.
func requiresCgo(dir string) bool {
	for line := range strings.Lines(readManifest(dir, "go.mod")) {
		if slices.Contains(strings.Fields(line), "github.com/mattn/go-sqlite3") && !strings.Contains(line, "// indirect") {
			return true
		}
	}
	return false
}

// goCaches returns the build cache and the variables that place the module cache.
func (b *Builder) goCaches() (buildCache, modCache string, fetchEnv []string) {
	setting := goSettings()
	caches, _ := os.UserCacheDir()
	buildCache, _ = b.userCache(setting("GOCACHE"), filepath.Join(caches, "go-build"), "go-build")

	gopath, _, _ := strings.Cut(setting("GOPATH"), ":")
	set := setting("GOMODCACHE")
	if set == "" && gopath != "" {
		set = filepath.Join(gopath, "pkg", "mod")
	}
	modCache, ours := b.userCache(set, filepath.Join(home(), "go", "pkg", "mod"), "go-mod")
	fetchEnv = []string{"GOMODCACHE=" + modCache, "GOCACHE=" + buildCache, "GOFLAGS=-buildvcs=false"}
	if ours {
		fetchEnv = append(fetchEnv, "GOFLAGS=-modcacherw")
	}
	if gopath == "" && !hasFile(home(), "go", "pkg") { // where the checksum database keeps its state
		fetchEnv = append(fetchEnv, "GOPATH="+b.opt.Store.CacheDir("go-path"))
	}
	return buildCache, modCache, fetchEnv
}

// plainGo reports whether nothing in a recipe can run code, or choose a program
// to run, before its Go commands are linked. Only such a build may write to
// the build cache that the user and other plugins trust.
func (p *plan) plainGo(n *node) bool {
	if n.scripted("preInstall", "installPhase", "postInstall", "postBuild", "preFixup", "fixupPhase", "postFixup") {
		return false
	}
	for name, value := range n.env {
		if !plainGoVariable(name, value) {
			return false
		}
	}
	for _, at := range slices.Concat(n.Phases.BuildTools, n.Phases.Libraries) {
		if input := p.nodeOf(at); input == nil || input.System == nil {
			return false
		}
	}
	return plainLinkerFlags(strings.Join(n.Phases.Go.LDFlags, " "))
}

// goTargetVariables are the recipe's variables that a plain build gets.
func goTargetVariables() []string {
	return []string{"CGO_ENABLED", "GOEXPERIMENT", "GOAMD64", "GOARM64", "GOFIPS140", "GOFLAGS"}
}

// plainGoVariable is false for a variable that a compiler would read and a plain build does not pass on.
func plainGoVariable(name, value string) bool {
	switch name {
	case "GOFLAGS":
		return !slices.ContainsFunc(strings.Fields(value), func(flag string) bool {
			return !slices.Contains([]string{"-trimpath", "-mod=vendor", "-mod=readonly", "-buildvcs=false", "-v"}, flag)
		})
	case "GOWORK":
		return value == "off"
	case "GOTOOLCHAIN", "GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOSUMDB", "GO111MODULE": // clawd sets these
		return true
	}
	return slices.Contains(goTargetVariables(), name) || !slices.ContainsFunc([]string{"GO", "CGO_", "CC", "CXX", "AR", "FC", "PKG_CONFIG"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// plainLinkerFlags allows what strips a binary or stamps it. "@file" would read more flags from the source.
func plainLinkerFlags(flags string) bool {
	// Without its quotes a value with spaces becomes several words, each of which must be harmless.
	for word := range strings.FieldsSeq(strings.NewReplacer("'", " ", `"`, " ").Replace(flags)) {
		flag, _, _ := strings.Cut(word, "=")
		if word[0] == '@' || word[0] == '-' && !slices.Contains([]string{"-s", "-w", "-X", "-buildid"}, flag) {
			return false
		}
	}
	return true
}
