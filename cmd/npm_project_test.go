package cmd_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"clawd/resolve/npm/npmtest"
)

func under(dir string, files map[string]string) map[string]string {
	moved := map[string]string{}
	for name, content := range files {
		moved[dir+"/"+name] = content
	}
	return moved
}

func skillWithPackage(name, fields string) map[string]string {
	files := npmtest.Package(name, "1.0.0", fields)
	files["SKILL.md"] = "---\nname: " + name + "\ndescription: Run cli.js.\n---\n"
	return under("skills/"+name, files)
}

func TestSkillsGetTheirOwnNPMDependencies(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	registry.Add("lib", "1.0.0", "")
	u := newNPMUser(t, registry)
	repo := skillWithPackage("locked", `"dependencies": {"lib": "^1"}`)
	repo["skills/locked/package-lock.json"] = u.npmLock(npmtest.Package("locked", "1.0.0", `"dependencies": {"lib": "^1"}`))
	registry.Add("lib", "1.1.0", "")
	maps.Copy(repo, skillWithPackage("broken", `"dependencies": {"gone": "*"}`))
	maps.Copy(repo, under("skills/loose/scripts", npmtest.Package("loose", "1.0.0", `"dependencies": {"lib": "^1"}`)))
	repo["skills/loose/SKILL.md"] = "---\nname: loose\ndescription: Run scripts/cli.js.\n---\n"
	u.Publish(t, "skills", repo)

	choose := func(skills string) {
		u.Config(t, "plugin \"some\" {\n source = \"github:acme/skills\"\n skills = ["+skills+"]\n}")
	}
	choose(`"locked"`)
	u.clawd("apply")
	u.prints("locked@1.0.0(lib@1.0.0)", u.Path("clawd/skills/locked/cli.js"))

	choose(`"lo*"`)
	u.refused([]string{"stale", "skills/loose/scripts/package.json"}, "apply", "--frozen")
	u.clawd("lock")
	registry.Add("lib", "1.2.0", "")
	u.clawd("apply", "--frozen")
	u.clawd("gc", "--keep", "1")
	u.prints("loose@1.0.0(lib@1.1.0)", u.Path("clawd/skills/loose/scripts/cli.js"))

	choose(`"*"`)
	u.refused([]string{"Not Found", "skills/broken/package.json"}, "apply")
}

func TestPinsFollowAFoldersPackageJSON(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	for _, name := range []string{"leaf", "extra"} {
		registry.Add(name, "1.0.0", "")
	}
	registry.Add("lib", "1.0.0", `"dependencies": {"leaf": "^1"}`)
	u := newNPMUser(t, registry)
	u.Config(t, `plugin "tool" { source = "path:~/tool" }`)
	edit := func(version, fields string) {
		u.Write(t, under("tool", npmtest.Package("tool", version, toolBin+fields)))
	}
	edit("1.0.0", `, "dependencies": {"lib": "^1"}`)
	u.clawd("apply")
	registry.Add("leaf", "1.1.0", "")
	registry.Add("leaf", "1.2.0", "")

	edit("1.0.1", `, "dependencies": {"lib": "^1"}`)
	u.clawd("apply", "--frozen")
	u.prints("tool@1.0.1(lib@1.0.0(leaf@1.0.0))", "tool")

	// A new dependency is pinned, and the others stay.
	const both = `, "dependencies": {"lib": "^1", "extra": "*"}`
	edit("1.0.1", both)
	u.refused([]string{"stale", "clawd lock"}, "apply", "--frozen")
	u.clawd("apply")
	u.prints("tool@1.0.1(lib@1.0.0(leaf@1.0.0) extra@1.0.0)", "tool")

	edit("1.0.1", both+`, "overrides": {"leaf": "1.1.0"}`)
	u.clawd("apply")
	u.prints("tool@1.0.1(lib@1.0.0(leaf@1.1.0) extra@1.0.0)", "tool")
	u.clawd("apply", "--frozen")

	edit("1.0.1", `, "dependencies": {"extra": "*"`)
	u.refused([]string{"package.json"}, "apply")
	edit("1.0.1", "")
	u.clawd("apply")
	u.omits(u.lock(), "node_modules")
}

func TestNPMProjectsAreBuilt(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	registry.Add("lib", "1.0.0", "")
	compiler := npmtest.Package("compiler", "1.0.0", `"bin": {"compile": "cli.js"}, "dependencies": {"lib": "*"}`)
	compiler["cli.js"] = "#!/usr/bin/env node\nrequire('fs').copyFileSync('cli.js', 'built.js')\n"
	registry.Publish(compiler)
	u := newNPMUser(t, registry)
	project := func(name, lib string) map[string]string {
		return npmtest.Package(name, "1.0.0", `"bin": "built.js", "scripts": {"build": "compile"}, "dependencies": {"lib": "`+lib+`"}, "devDependencies": {"compiler": "*"}`)
	}
	flake, loose := project("flake", "^1"), project("loose", "^1")
	flake["package-lock.json"] = strings.ReplaceAll(u.npmLock(flake), registry.URL, "https://registry.invalid")
	flake[".npmrc"] = "registry=" + u.Git.URL + "\n"
	flake["flake.nix"] = `{ outputs = { nixpkgs, ... }: { openclawPlugin = system: { name = "flake"; skills = [];
		packages = [ (nixpkgs.legacyPackages.${system}.buildNpmPackage { pname = "flake"; version = "1"; src = ./.; npmDepsHash = ""; }) ]; }; }; }`
	registry.Add("lib", "1.1.0", "")
	u.Write(t, under("flake", flake))
	u.Write(t, under("loose", loose))
	u.Config(t, "plugin \"flake\" { source = \"path:~/flake\" }\nplugin \"loose\" { source = \"path:~/loose\" }")
	u.clawd("apply")
	u.prints("flake@1.0.0(lib@1.0.0)", "flake")
	u.prints("loose@1.0.0(lib@1.1.0)", "loose")
	if n := u.Git.Requests(); n > 0 {
		t.Errorf("the plugin's .npmrc led to %d requests", n)
	}
	for pattern, want := range map[string]int{"lib": 2, "compiler": 0, ".bin/compile": 0} {
		if found, _ := filepath.Glob(u.Path(".local/share/clawd/store/*/*/lib/node_modules/*/node_modules", pattern)); len(found) != want {
			t.Errorf("the packages hold %q", found)
		}
	}

	u.Write(t, under("flake", project("flake", "^1.1")))
	u.refused([]string{"does not match package.json"}, "apply")
	u.Write(t, under("flake", flake))
	u.Write(t, map[string]string{"flake/package-lock.json": strings.ReplaceAll(flake["package-lock.json"], `"integrity"`, `"other"`)})
	u.refused([]string{"no integrity"}, "apply")
}

func TestNPMWorkspaces(t *testing.T) {
	t.Parallel()
	registry := npmtest.New(t)
	registry.Add("lib", "1.0.0", "")
	u := newNPMUser(t, registry)
	files := npmtest.Package("tool", "1.0.0", toolBin+`, "workspaces": ["parts/*"], "dependencies": {"core": "*"}`)
	maps.Copy(files, under("parts/core", npmtest.Package("core", "1.0.0", `"dependencies": {"lib": "*"}`)))
	files["package-lock.json"] = u.npmLock(files)
	u.Publish(t, "tool", files)
	u.Config(t, `plugin "tool" { source = "github:acme/tool" }`)
	u.clawd("apply")
	u.prints("tool@1.0.0(core@1.0.0(lib@1.0.0))", "tool")
}
