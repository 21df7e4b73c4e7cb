package contract_test

import (
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/resolve/contract"
	"clawd/schema/testkit"
)

func TestSkillLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		source
		want, note string
	}{
		"root":              {source{files: skills(".=other")}, "repo=.", ""},
		"top level":         {source{files: skills("a b")}, "a=./a b=./b", ""},
		"hidden categories": {source{files: skills("skills/.curated/a skills/.system/b")}, "a=./skills/.curated/a b=./skills/.system/b", ""},
		"a copy per agent":  {source{files: skills(".codex/skills/a .claude/skills/a cli/assets/.claude/skills/a")}, "a=./.claude/skills/a", ""},
		"original and copy": {source{files: skills(".claude/skills/a skills/a .claude/skills/b")}, "a=./skills/a b=./.claude/skills/b", ""},
		"nested":            {source{files: skills("a a/references/b")}, "a=./a", ""},
		"sample":            {source{files: skills("skills/a template")}, "a=./skills/a", "left out template"},
		"only a sample":     {source{files: skills("examples/a")}, "a=./examples/a", ""},
		"named like one":    {source{files: skills("skills/a skills/template")}, "a=./skills/a template=./skills/template", ""},
		"dependencies":      {source{files: skills("a node_modules/b vendor/c x/testdata/d")}, "a=./a", ""},
		"one folder name":   {source{files: skills("x/skill=x y/skill=y")}, "skill=./x/skill y=./y/skill", ""},
		"one name":          {source{files: skills("x/a y/a")}, "a=./x/a", "left out y/a: x/a has the same name"},
		"hidden folder":     {source{files: skills(".claude=a")}, "a=./.claude", ""},
		"letter case":       {source{files: files{"a/skill.md": "Text."}}, "a=./a", ""},
		"folder of a repo":  {source{files: skills("skills/a skills/b"), dir: "skills/b"}, "b=./skills/b", ""},
		"linked":            {source{files: skills("lib/a", files{"skills/a": "-> ../lib/a", "skills/up": "-> .."})}, "a=./lib/a", ""},
		"link that leaves":  {source{files: skills("skills/a", files{"skills/b": "-> /etc"})}, "a=./skills/a", "left out skills/b: the link"},
		"submodule": {
			source{files: skills("skills/a"), holes: []store.Hole{{Path: "skills/b", Kind: "submodule"}}}, "a=./skills/a", "skills/b is a git submodule",
		},
		"Claude manifest": {
			source{files: skills("skills/a extra/b .claude/skills/c", files{".claude-plugin/plugin.json": `{"name": "p", "skills": "./extra"}`})},
			"a=./skills/a b=./extra/b", "",
		},
		"Claude manifest that picks": {
			source{files: skills("skills/a skills/b", files{".claude-plugin/plugin.json": `{"name": "p", "skills": ["skills/b", "../x"]}`})},
			"b=./skills/b", "left out ../x",
		},
		"another tool's plugin.json": {source{files: skills(".=a", files{"plugin.json": `{"name": "p", "hooks": {}}`})}, "p=.", ""},
		"skills only": {
			source{files: skills("a", files{"plugin.json": `{"skills": ["none"]}`}), opt: contract.Options{SkillsOnly: true}}, "a=./a", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := c.mustRead(t)
			same(t, got.Origin+" "+skillsOf(got), "convention "+c.want)
			if notes := strings.Join(got.Notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("the notes are %q, want %q", notes, c.note)
			}
		})
	}
}

func TestABadSkillLeavesTheOthers(t *testing.T) {
	c := source{
		files: skills("good large", files{"open/SKILL.md": "---\nname: open\n", "out/SKILL.md": "-> /etc/hostname", "large/model.bin": "pointer"}),
		holes: []store.Hole{{Path: "large/model.bin", Kind: "lfs"}},
	}.mustRead(t)
	same(t, skillsOf(c), "good=./good large=./large open=./open out=./out")
	if c.Skills[0].Problem != nil {
		t.Error(c.Skills[0].Problem)
	}
	testkit.WantError(t, c.Skills[1].Problem, "large/model.bin is a Git LFS pointer")
	testkit.WantError(t, c.Skills[2].Problem, "does not end", "open/SKILL.md line 1")
	testkit.WantError(t, c.Skills[3].Problem, "leaves the plugin's source")
}

func TestProjectsByConvention(t *testing.T) {
	const main, module = "package main", "module example.org/tool/v2"
	for name, c := range map[string]struct {
		files       files
		bin, recipe string
	}{
		"Go at the root": {files{"go.mod": module, "main.go": main}, "{tool:<out>/bin/tool}", "go:{packages:[.]}"},
		"Go in cmd": {files{
			"go.mod": module, "gen.go": "//go:build ignore\n" + main, "lib.go": "package tool", "cmd/a/main.go": main, "cmd/lib/x.go": "package lib",
			"cmd/win/main_windows.go": main, "cmd/own/go.mod": "module own", "cmd/own/main.go": main, "package.json": `{"bin": {"x": "x.js"}}`,
		}, "{a:<out>/bin/a}", "go:{packages:[cmd/a]}"},
		"Cargo": {files{
			"Cargo.toml":  "[package]\nname = \"a\"\n[[bin]]\nname = \"gui\"\nrequired-features = [\"gui\"]\n",
			"src/main.rs": "", "src/bin/b.rs": "", "src/bin/gui.rs": "",
		}, "{a:<out>/bin/a,b:<out>/bin/b}", "cargo:{flags:[--bin,a,--bin,b]}"},
		"Cargo workspace": {files{
			"Cargo.toml": "[workspace]\nmembers = [\"crates/*\"]\n", "crates/a/Cargo.toml": "[package]\nname = \"a\"\n", "crates/a/src/main.rs": "",
			"crates/xtask/Cargo.toml": "[package]\nname = \"xtask\"\n", "crates/xtask/src/main.rs": "",
		}, "{a:<out>/bin/a}", "cargo:{flags:[--workspace,--bin,a]}"},
		"npm": {files{"package.json": `{"name": "@s/a", "bin": "dist/a.js", "scripts": {"build": "tsc"}}`}, "{a:<out>/bin/a}", "script:build"},
	} {
		t.Run(name, func(t *testing.T) {
			got := source{files: c.files}.mustRead(t)
			same(t, short(got.Bin), c.bin)
			if recipe := short(recipeOf(got)); !strings.Contains(recipe, c.recipe) {
				t.Errorf("%s lacks %s", recipe, c.recipe)
			}
		})
	}
}

func TestToolFilesByConvention(t *testing.T) {
	const tool = "module.exports = { register(registry) { registry.register({}) } }"
	c := source{files: files{"a.js": tool, "tools/b.js": tool, "a.test.js": tool, "helper.js": "exports.x = 1 // registry",
		"c.js": "module.exports = function register(r) { r.register({}) }", "d.js": "module.exports = (registry) => {}",
	}}.mustRead(t)
	same(t, short(c.Tools), "[./a.js,./c.js,./d.js,./tools/b.js]")
}

func TestBadLayouts(t *testing.T) {
	for want, s := range map[string]source{
		"nothing to install":                       {files: files{"README.md": ""}},
		"Did you mean skills/weather?":             {files: skills("skills/weather"), dir: "skills/wether"},
		"Cargo.toml cannot be read":                {files: files{"Cargo.toml": "[package"}},
		`has no valid "id"`:                        {files: files{"openclaw.plugin.json": "{}"}},
		"plugin.json is a link that leads nowhere": {files: skills("a", files{"plugin.json": "-> gone.json"})},
		"flake.nix is a link that leads nowhere":   {files: skills("a", files{"flake.nix": "-> flake.nix"})},
		"needs a flake.nix":                        {files: skills("a"), opt: contract.Options{UseNix: true}},
	} {
		_, _, err := s.read(t)
		testkit.WantError(t, err, want)
	}
}
