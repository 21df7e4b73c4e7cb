package contract_test

import (
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/resolve/contract"
	"clawd/schema/testkit"
)

const someHash = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="

// withContract returns a flake.nix whose contract, on line 2, has the given fields.
func withContract(fields string) string {
	return "{ outputs = { self, nixpkgs }: let pkgs = nixpkgs.legacyPackages.x86_64-linux; in {\nopenclawPlugin = { " + fields + " }; }; }"
}

func TestTheFirstContractWins(t *testing.T) {
	tree := skills("a b c", files{"plugin.json": `{"skills": "a"}`, "flake.nix": withContract("skills = ./b;")})
	read := func() string {
		c := source{files: tree}.mustRead(t)
		return c.Name + " " + c.Origin + " " + skillsOf(c)
	}
	same(t, read(), "repo plugin.json a=./a")
	delete(tree, "plugin.json")
	same(t, read(), "repo flake.nix b=./b")
	tree["flake.nix"] = "{ outputs = _: { }; }"
	same(t, read(), "repo convention a=./a b=./b c=./c")
}

func TestManifestCommands(t *testing.T) {
	const main = "package main"
	for name, c := range map[string]struct {
		manifest    string
		files       files
		bin, recipe string
	}{
		"ready-made":     {`"bin": {"a": "./bin/a"}`, files{"bin/a": "#!/bin/sh\n", "go.mod": "module a", "main.go": main}, "{a:./bin/a}", ""},
		"behind a link":  {`"bin": {"a": "bin/a"}`, files{"bin/a": "-> ../lib/a", "lib/a": "#!/bin/sh\n"}, "{a:./lib/a}", ""},
		"CRLF":           {`"bin": {"a": "a"}`, files{"a": "#!/bin/sh\r\n"}, "{a:<out>/libexec/plugin/a}", "sed"},
		"no first line":  {`"bin": {"a": "a.py"}`, files{"a.py": "print(1)"}, "{a:<out>/libexec/plugin/a.py}", "#!/usr/bin/env python3"},
		"by go.mod":      {`"bin": {"short": "bin/short"}`, files{"go.mod": "module long", "main.go": main}, "{short:<out>/bin/long}", "packages:[.]"},
		"one of several": {`"bin": {"b": "bin/b"}`, files{"go.mod": "module m", "cmd/a/a.go": main, "cmd/b/b.go": main}, "{b:<out>/bin/b}", "packages:[cmd/b]"},
		"by the flake": {`"bin": {"a": "bin/a"}`, files{"go.mod": "module a", "main.go": main, "flake.nix": `{ outputs = { nixpkgs, ... }: {
			packages.x86_64-linux.default = nixpkgs.legacyPackages.x86_64-linux.writeScriptBin "a" "flaky"; }; }`}, "{a:<out>/bin/a}", "text:flaky"},
		"build.go": {
			`"bin": {"a": "bin/a"}, "build": {"go": {"dir": "src", "tags": ["t"], "cgo": false}, "env": {"A": "b"}}`,
			files{"src/go.mod": "module a", "src/main.go": "//go:build t\n" + main}, "{a:<out>/bin/a}", "src:./src,env:{A:b,CGO_ENABLED:0},go:{packages:[.],tags:[t]}",
		},
		"build.script": {`"bin": {"a": "out/a"}, "build": {"script": ["make a"], "tools": ["make"]}`, nil, "{a:<out>/libexec/plugin/out/a}", "make a"},
		"an archive": {
			`"bin": {"a": "bin/a"}, "build": {"download": {"linux/amd64": {"url": "https://example.org/l.zip", "hash": "` + someHash + `", "dir": "v1"},
				"any": {"url": "https://example.org/any", "hash": "` + someHash + `"}}}`, nil, "{a:<out>/v1/bin/a}", "l.zip",
		},
		"a bare file": {`"bin": {"a": "a"}, "build": {"download": {"any": {"url": "https://example.org/a", "hash": "` + someHash + `"}}}`, nil, "{a:<out>}", "exec:true"},
	} {
		t.Run(name, func(t *testing.T) {
			got := source{files: skills("", c.files, files{"plugin.json": "{" + c.manifest + "}"})}.mustRead(t)
			same(t, short(got.Bin), c.bin)
			if recipe := short(recipeOf(got)); !strings.Contains(recipe, c.recipe) {
				t.Errorf("%s lacks %s", recipe, c.recipe)
			}
		})
	}
}

func TestManifestDefaults(t *testing.T) {
	c := source{dir: "p", files: skills("p/skills/a p/other/b", files{
		"p/plugin.json": `{"bin": {"a": "a"}}`, "p/a": "#!/usr/bin/env -S ruby -w\n", "p/config/defaults.json": "{}", "p/config/schema.json": "{}",
	})}.mustRead(t)
	same(t, skillsOf(c), "a=./p/skills/a")
	same(t, short([]any{c.Needs, c.Defaults, c.SettingsSchema}), "[{stateDirs:[],requiredEnv:[],commands:[ruby]},./p/config/defaults.json,./p/config/schema.json]")
}

func TestBadManifestPaths(t *testing.T) {
	tree := skills("skills/weather x/a y/a", files{"out": "-> /etc", "notes.txt": "words", "empty/x": "", "big": "pointer", "go.mod": "module m"})
	for field, want := range map[string]string{
		`"skills": ["skills/wether"]`: "Did you mean skills/weather?",
		`"skills": ["empty"]`:         "empty has no SKILL.md",
		`"skills": ["out"]`:           "link that leaves",
		`"skills": ["x/a", "y/a"]`:    "same folder name",
		`"skills": ["sub/a"]`:         "sub is a git submodule",
		`"bin": {"a": "bin/a"}`:       "nothing builds it",
		`"bin": {"a": "out/passwd"}`:  "link that leaves",
		`"bin": {"a": "empty"}`:       "is a folder",
		`"bin": {"a": "notes.txt"}`:   "neither a binary nor a script",
		`"bin": {"a": "big"}`:         "Git LFS pointer",
		`"tools": ["notes.txt"]`:      "not JavaScript",
		`"tools": ["empty"]`:          "no JavaScript file",
		`"bin": {"a": "a"}, "build": {"go": {"packages": ["empty"]}}`:                                                        "no Go main package",
		`"bin": {"a": "a"}, "build": {"download": {"darwin/arm64": {"url": "https://x.org/a", "hash": "` + someHash + `"}}}`: "only for aarch64-darwin",
	} {
		t.Run(want, func(t *testing.T) {
			tree["plugin.json"] = "{\n" + field + "\n}"
			_, _, err := source{files: tree, holes: []store.Hole{{Path: "big", Kind: "lfs"}, {Path: "sub", Kind: "submodule"}}}.read(t)
			testkit.WantError(t, err, want, "plugin.json line 2")
		})
	}
}

func TestNamedPaths(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, files{"plugin.json": `{"skills": [".", "./s/"], "bin": {"a": "dist/a"}, "tools": "t.js"}`})
	same(t, short(contract.Named(dir)), "[dist/a,s,t.js]")
}

func TestFlakeContract(t *testing.T) {
	c := source{files: skills("skills/a skills/b", files{"ext/openclaw.plugin.json": "{}", "flake.nix": withContract(`name = "p";
		skills = [ ./skills ./skills/a/SKILL.md "${pkgs.runCommand "x" { } ""}/made" ]; plugins = [ { id = "e"; path = ./ext; } ];
		needs = { stateDirs = [ "~/.a/" ".a" ]; requiredEnv = [ " A" ]; };`)})}.mustRead(t)
	same(t, skillsOf(c), "a=./skills/a b=./skills/b")
	same(t, short([]any{c.Name, c.BuiltSkills, c.Native, c.Needs}), "[p,[<out>/made],{dir:./ext,ids:{openclaw:e}},{stateDirs:[.a],requiredEnv:[A],commands:[]}]")
}

func TestBadFlakeContracts(t *testing.T) {
	for fields, want := range map[string]string{
		`name = "../p";`:                                                     "contains a slash",
		`skills = [ ./none ];`:                                               "none does not exist",
		`needs.stateDirs = [ "/etc" ];`:                                      "inside the home directory",
		`needs.requiredEnv = [ "A B" ];`:                                     "not a valid variable name",
		`plugins = [ { path = ./a; } ];`:                                     "no valid id",
		`plugins = [ { id = "a"; path = ./a; } ];`:                           "a/openclaw.plugin.json does not exist",
		`plugins = [ { id = "a"; path = ./a; } { id = "b"; path = ./a; } ];`: "lists 2 plugins",
		`packages = [ (pkgs.buildZigPackage { }) ];`:                         `builder = "nix"`,
	} {
		_, _, err := source{files: skills("a", files{"flake.nix": withContract(fields)})}.read(t)
		testkit.WantError(t, err, want, "flake.nix line 2")
	}
}
