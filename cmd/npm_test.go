package cmd_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	at "clawd/resolve/archive/archivetest"
	"clawd/resolve/npm/npmtest"
	"clawd/schema/testkit"
)

const (
	toolBin    = `"bin": {"tool": "cli.js"}`
	toolConfig = `plugin "tool" { source = "npm:@acme/tool" }`
)

func TestNPMSourceIsPinnedWhole(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	fill := func(r *npmtest.Registry) {
		r.Add("leaf", "1.0.0", "")
		r.Add("leaf", "2.0.0", "")
		r.Add("lib", "1.0.0", `"dependencies": {"leaf": "^1"}, "peerDependencies": {"clawdbot": "*"}`)
		r.Add("here", "1.0.0", `"os": ["`+runtime.GOOS+`"]`)
		r.Add("elsewhere", "1.0.0", `"os": ["win32"]`)
		r.Add("@acme/tool", "1.0.0", toolBin+`, "dependencies": {"lib": "^1", "alias": "npm:leaf@^2"},
			"optionalDependencies": {"here": "*", "elsewhere": "*", "withdrawn": "*"},
			"devDependencies": {"unpublished": "*"}, "peerDependencies": {"openclaw": "*"}`)
	}
	fill(registry)
	const first = "@acme/tool@1.0.0(lib@1.0.0(leaf@1.0.0) leaf@2.0.0 here@1.0.0)"
	u := newNPMUser(t, registry)
	u.Config(t, toolConfig)
	u.clawd("apply")
	u.prints(first+" a b", "tool", "a b")
	lock := u.lock()
	u.mentions(lock, `"node_modules/elsewhere"`, `"node_modules/leaf"`)
	u.omits(lock, "127.0.0.1", "http", "resolved", "unpublished", "node_modules/clawdbot", "node_modules/openclaw")
	if _, err := os.Lstat(u.Path(".npm")); err == nil {
		t.Error("npm left a folder in the home")
	}

	// Another machine, with another registry that has newer versions, gets the same tree.
	mirror := npmtest.New(t)
	fill(mirror)
	mirror.Add("leaf", "1.1.0", "")
	other := newNPMUser(t, mirror)
	other.Config(t, toolConfig)
	other.Write(t, map[string]string{lockInHome: lock})
	other.refused([]string{"--offline"}, "apply", "--offline")
	other.clawd("apply", "--frozen")
	other.prints(first, "tool")

	requests := len(registry.Requests())
	registry.Add("leaf", "1.1.0", "")
	u.mentions(u.clawd("apply"), "Nothing to do")
	if len(registry.Requests()) != requests || u.lock() != lock {
		t.Error("an apply with nothing to do asked the registry, or moved a pin")
	}
	u.mentions(u.clawd("lock", "update"), "+ dependencies  leaf@1.1.0", "- dependencies  leaf@1.0.0")
	u.clawd("apply")
	u.prints(strings.Replace(first, "leaf@1.0.0", "leaf@1.1.0", 1), "tool")
	registry.Add("@acme/tool", "2.0.0", toolBin)
	u.mentions(u.clawd("lock", "update"), "1.0.0", "2.0.0")
	u.clawd("apply")
	u.prints("@acme/tool@2.0.0", "tool")

	registry.Close()
	u.clawd("rollback", "1")
	u.prints(first, "tool")
	u.clawd("lock", "restore")
	u.clawd("apply", "--offline", "--rebuild")
	u.clawd("gc", "--keep", "1")
	u.prints(first, "tool")
	u.clawd("verify")
}

func TestNPMInstallScripts(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	const script = `"scripts": {"prepare": "only-in-a-checkout", "postinstall": "echo 'module.exports += \"+script\"' >> index.js"}`
	registry.Add("addon", "1.0.0", script+`, "hasInstallScript": true`)
	registry.Add("@acme/tool", "1.0.0", toolBin+`, "dependencies": {"addon": "*"}, `+script)
	u := newNPMUser(t, registry)
	u.Write(t, map[string]string{".npmrc": "ignore-scripts=false\n"})
	u.Config(t, toolConfig)
	u.mentions(u.clawd("apply"), "install scripts of @acme/tool, addon", "allow_scripts = true")
	u.prints("@acme/tool@1.0.0(addon@1.0.0)", "tool")

	u.Config(t, "plugin \"tool\" {\n source = \"npm:@acme/tool\"\n allow_scripts = true\n}")
	u.omits(u.clawd("apply"), "allow_scripts")
	u.prints("@acme/tool@1.0.0(addon@1.0.0+script)+script", "tool")

	registry.Add("@acme/tool", "1.1.0", toolBin+`, "scripts": {"install": "echo no compiler; exit 3"}`)
	u.clawd("lock", "update")
	u.refused([]string{"no compiler"}, "apply")
}

func TestNPMBundledAndShrinkwrapped(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	registry.Add("leaf", "1.0.0", "")
	files := npmtest.Package("@acme/tool", "1.0.0", toolBin+`, "dependencies": {"leaf": "^1", "private": "1"}, "bundleDependencies": ["private"]`)
	for name, content := range npmtest.Package("private", "1.0.0", "") {
		files["node_modules/private/"+name] = content
	}
	u := newNPMUser(t, registry)
	files["npm-shrinkwrap.json"] = u.npmLock(npmtest.Package("@acme/tool", "1.0.0", `"dependencies": {"leaf": "^1"}`))
	registry.Publish(files)
	registry.Add("leaf", "1.1.0", "")
	u.Config(t, toolConfig)
	u.clawd("apply")
	u.prints("@acme/tool@1.0.0(leaf@1.0.0 private@1.0.0)", "tool")
}

// npmLock returns the package-lock.json that a package's author would commit.
func (s *shopper) npmLock(files map[string]string) string {
	s.t.Helper()
	dir := s.t.TempDir()
	testkit.Write(s.t, dir, files)
	s.Run(s.t, "/bin/sh", "-c", `cd "$0" && npm install --package-lock-only --no-audit --no-update-notifier --cache=.cache`, dir)
	return testkit.Read(s.t, dir, "package-lock.json")
}

func TestBadNPMPackagesChangeNothing(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	u := newNPMUser(t, registry)
	tarball := func(name string, entries ...string) {
		manifest := fmt.Sprintf(`{"name": %q, "version": "1.0.0"}`, name)
		registry.PublishTarball(manifest, at.Gzip(at.Tar(append([]string{"package/package.json", manifest}, entries...)...)))
	}
	needing := func(name, dependency, spec string) {
		registry.Add(name, "1.0.0", fmt.Sprintf(`"bin": "cli.js", "dependencies": {%q: %q}`, dependency, spec))
	}
	repo := "git+" + u.Git.URL + "/acme/dep.git"
	registry.Add("old", "1.0.0", `"bin": "cli.js"`)
	registry.Add("library", "1.0.0", "")
	registry.Add("windows", "1.0.0", `"os": ["win32"]`)
	registry.Add("bin-outside", "1.0.0", `"bin": {"x": "../../x"}`)
	registry.Add("bin-missing", "1.0.0", `"bin": {"x": "dist/x.js"}`)
	tarball("entry-outside", "package/../../x", "x")
	tarball("link-outside", "package/x", "-> ../../x")
	needing("from-git", "dep", repo)
	needing("from-url", "dep", strings.Replace(registry.URL, "://", "://me:hunter2@", 1)+npmtest.TarballPath("library", "1.0.0"))
	needing("from-disk", "dep", "file:../dep")
	needing("via-git", "from-git", "*")
	needing("bad-name", "../dep", "*")
	needing("needs-gone", "gone", "*")
	registry.Add("future", "1.0.0", `"bin": "cli.js", "engines": {"node": ">=999"}`)
	needing("needs-windows", "windows", "*")

	// Those that fail in one stage are reported together.
	for _, stage := range []map[string]string{{
		"gone":          "Not Found",
		"old@^2":        "No matching version",
		"library":       "nothing to install",
		"bin-outside":   "outside its package",
		"bin-missing":   "dist/x.js",
		"entry-outside": "leaves the archive's folder",
		"link-outside":  "leaves the archive's folder",
		"from-git":      "cannot be pinned",
		"from-url":      "cannot be pinned",
		"from-disk":     "cannot be pinned",
		"via-git":       "comes from git",
		"bad-name":      "not a package's name",
		"needs-gone":    "Not Found",
	}, {"future": "asks for node >=999"}, {"needs-windows": "win32"}} {
		var config strings.Builder
		name := func(spec string) string { return strings.Split(spec, "@")[0] }
		for spec := range stage {
			fmt.Fprintf(&config, "plugin %q { source = \"npm:%s\" }\n", name(spec), spec)
		}
		u.Config(t, config.String())
		out := u.refused(nil, "apply")
		u.omits(out, "hunter2")
		for spec, cause := range stage {
			_, problem, _ := strings.Cut(out, fmt.Sprintf("Error: plugin %q", name(spec)))
			if problem, _, _ = strings.Cut(problem, "\nError: "); !strings.Contains(problem, cause) {
				t.Errorf("%s: no %q in %q", spec, cause, problem)
			}
		}
	}
	if n := u.Git.Requests(); n > 0 {
		t.Errorf("npm made %d requests to a git server", n)
	}
}

func TestNPMContentThatChangedIsRefused(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	registry.Add("lib", "1.0.0", "")
	registry.Add("extra", "1.0.0", "")
	tool := npmtest.Package("@acme/tool", "1.0.0", toolBin+`, "dependencies": {"lib": "*"}, "optionalDependencies": {"extra": "*"}`)
	registry.Publish(tool)
	author := newNPMUser(t, registry)
	author.Config(t, toolConfig)
	author.clawd("lock")

	for _, sound := range []map[string]string{tool, npmtest.Package("lib", "1.0.0", ""), npmtest.Package("extra", "1.0.0", "")} {
		swapped := maps.Clone(sound)
		swapped["index.js"] = "swapped"
		registry.Publish(swapped)
		u := newNPMUser(t, registry)
		u.Config(t, toolConfig)
		u.Write(t, map[string]string{lockInHome: author.lock()})
		u.refused([]string{"checksum", "other content than was pinned"}, "apply")
		registry.Publish(sound)
	}
}

// The extension runs with the dependencies that clawd pinned: the registry has those that came with the host.
func TestClawdbotLoadsItsVoiceCallPluginFromNPM(t *testing.T) {
	t.Parallel()
	host := hosttest.Package(t, "clawdbot")
	registry := npmtest.New(t)
	registry.PublishDir(filepath.Join(host, "extensions/voice-call"))
	for _, name := range []string{"@sinclair/typebox", "ws", "zod"} {
		dir := filepath.Join(host, "node_modules", name)
		if _, err := os.Stat(dir); err != nil {
			dir = filepath.Join(host, "..", name)
		}
		registry.PublishDir(dir)
	}
	u := newNPMUser(t, registry)
	u.Write(t, map[string]string{".clawdbot/clawdbot.json": `{plugins: {slots: {memory: "none"}, entries: {"voice-call": {enabled: true, config: {provider: "mock"}}}}}`})
	u.Config(t, `plugin "voice-call" { source = "npm:@clawdbot/voice-call" }`)
	u.mentions(u.clawd("apply"), "clawdbot gateway restart")
	u.mentions(u.lock(), `"node_modules/zod"`)

	// The copy inside the host has the origin "bundled".
	got := hosttest.Real(t, "clawdbot", u.Home).Plugins(t)["voice-call"]
	if got.Origin != "global" || got.Status != "loaded" || fmt.Sprint(got.ToolNames) != "[voice_call]" {
		t.Errorf("Clawdbot lists %+v", got)
	}
}
