package npm

import (
	"bytes"
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"clawd/resolve/proc"
	"clawd/schema"
)

// platform is this machine in npm's words.
type platform struct {
	os        string
	cpu, libc func() string // asked only where a package cares
}

func thisPlatform(ctx context.Context) platform {
	return platform{os: runtime.GOOS, libc: sync.OnceValue(libc), cpu: sync.OnceValue(func() string {
		// On a Mac, Node may be built for another processor than clawd.
		cmd := proc.Command(ctx, "node", "-p", "process.arch")
		cmd.Dir, cmd.Env = "/", readUserSettings().env
		arch, _ := cmd.Output() // without Node, npm is reported missing next
		if len(arch) == 0 {
			return npmCPU(runtime.GOARCH)
		}
		return string(bytes.TrimSpace(arch))
	})}
}

func npmCPU(goarch string) string { return strings.Replace(goarch, "amd64", "x64", 1) }

func libc() string {
	if runtime.GOOS != "linux" {
		return ""
	}
	if ldd, _ := os.ReadFile("/usr/bin/ldd"); bytes.Contains(ldd, []byte("musl")) {
		return "musl"
	}
	return "glibc"
}

func (p platform) runs(pkg locked) bool {
	return pkg.OS.allows(func() string { return p.os }) && pkg.CPU.allows(p.cpu) && pkg.Libc.allows(p.libc)
}

func (l list) allows(value func() string) bool {
	if len(l) == 0 || slices.Contains(l, "any") {
		return true
	}
	onlyExcludes := !slices.ContainsFunc(l, func(item string) bool { return !strings.HasPrefix(item, "!") })
	return !slices.Contains(l, "!"+value()) && (onlyExcludes || slices.Contains(l, value()))
}

// forPlatform returns the lockfile to give npm: the packages that run on p,
// each required, so that a failed download is an error, and each dependency
// met by whatever is pinned for it, so that npm chooses nothing anew.
func (all packages) forPlatform(p platform, root []edge, dev bool) (packages, error) {
	edges := func(key string) []edge {
		if key == "" {
			return root
		}
		return all.edges(key, dev)
	}
	unfit := all.unfit(p, edges)
	if cause, ok := unfit[""]; ok {
		pkg := all[cause]
		return nil, schema.Errorf("the npm dependency %s runs only on %s", cause, strings.Join(slices.Concat(pkg.OS, pkg.CPU, pkg.Libc), ", ")).
			Fixf("Enable the plugin only there, as with enable = os == \"darwin\".")
	}
	chosen := packages{}
	var choose func(key string)
	choose = func(key string) {
		if _, done := chosen[key]; done {
			return
		}
		pkg := all[key]
		pkg.OS, pkg.CPU, pkg.Libc, pkg.needs = nil, nil, nil, needsOf(nil)
		chosen[key] = pkg
		if pkg.Link {
			choose(pkg.Resolved)
		}
		for _, e := range edges(key) {
			to, found := all.find(key, e.name)
			if _, skip := unfit[to]; found && !skip {
				pkg.Dependencies[e.name] = "*"
				choose(to)
			}
		}
	}
	choose("")
	return chosen, nil
}

// unfit maps each package that cannot run on p, itself or for one that it requires, to the one at fault.
func (all packages) unfit(p platform, edges func(key string) []edge) map[string]string {
	unfit, requiredBy := map[string]string{}, map[string][]string{}
	var todo []string
	for key, pkg := range all {
		if !p.runs(pkg) {
			unfit[key], todo = key, append(todo, key)
		}
		if pkg.Link {
			requiredBy[pkg.Resolved] = append(requiredBy[pkg.Resolved], key)
		}
		for _, e := range edges(key) {
			if to, found := all.find(key, e.name); found && !e.optional {
				requiredBy[to] = append(requiredBy[to], key)
			}
		}
	}
	for slices.Sort(todo); len(todo) > 0; todo = todo[1:] {
		for _, key := range requiredBy[todo[0]] {
			if _, known := unfit[key]; !known {
				unfit[key], todo = unfit[todo[0]], append(todo, key)
			}
		}
	}
	return unfit
}
