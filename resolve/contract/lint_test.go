package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"clawd/resolve/contract"
	"clawd/schema/testkit"
)

func TestLint(t *testing.T) {
	const head = "---\nname: a\ndescription: A skill.\n"
	body := func(text string) files { return files{"a/SKILL.md": head + "---\n" + text} }
	requires := func(what string, others files) files {
		return skills("", others, files{"a/SKILL.md": head + `metadata: {"openclaw": {"requires": ` + what + "}}\n---\n"})
	}
	for name, c := range map[string]struct {
		files files
		want  string // each finding
	}{
		"clean":             {skills("", body("Run {baseDir}/scripts/x now. See [b](../b/SKILL.md), .claude/skills/other."), skills("b", files{"a/scripts/x": ""})), ""},
		"no description":    {files{"a/SKILL.md": "---\nname: a\n---\n"}, "warning a/SKILL.md:1 the frontmatter has no description"},
		"unquoted colon":    {files{"a/SKILL.md": "---\nname: a\ndescription: Use: this\n---\n"}, "warning a/SKILL.md:3 not every host can read the frontmatter's description"},
		"open frontmatter":  {files{"a/SKILL.md": head}, "error a/SKILL.md:1 the frontmatter of a/SKILL.md does not end"},
		"letter case":       {files{"a/skill.md": head + "---\n"}, "warning a/skill.md:0 the hosts look for SKILL.md, not skill.md"},
		"install path":      {body("\n$HOME/clawd/skills/a/x\n~/clawd/skills/a/y"), `warning a/SKILL.md:6 skill "a" has the install path $HOME/clawd/skills/a written into it`},
		"path in a project": {body("python3 .claude/skills/a/x.py"), `warning a/SKILL.md:5 skill "a" has the install path .claude/skills/a written into it`},
		"missing file":      {body("Run {baseDir}/scripts/x.sh"), `warning a/SKILL.md:5 skill "a" refers to scripts/x.sh, which is not in the source`},
		"undeclared command": {
			requires(`{"bins": ["own", "git", "jq"], "anyBins": ["git", "hg"]}`, files{
				"plugin.json": `{"skills": "a", "bin": {"own": "own"}, "needs": {"commands": ["git"]}}`, "own": "#!/bin/sh\n",
			}),
			`warning a/SKILL.md:0 skill "a" needs jq, which the plugin neither ships nor declares`,
		},
		"nixpkgs commands": {
			requires(`{"bins": ["jq", "rg", "node", "sox"]}`, files{"flake.nix": withContract("skills = ./a; packages = with pkgs; [ jq ripgrep nodejs_22 ];")}),
			`warning a/SKILL.md:0 skill "a" needs sox, which the plugin neither ships nor declares`,
		},
		"command of a build": {requires(`{"bins": ["x"]}`, files{"flake.nix": withContract(`skills = ./a; packages = pkgs.runCommand "p" { } "";`)}), ""},
		"bad defaults":       {skills("a", files{"config/defaults.json": "{"}), "error config/defaults.json:1 config/defaults.json is not valid JSON"},
		"required setting":   {skills("a", files{"config/schema.json": `{"required": ["key"]}`}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			st, read, err := source{files: c.files}.read(t)
			testkit.Must(t, err)
			var found []string
			for _, f := range contract.Lint(st, read) {
				summary, _, _ := strings.Cut(f.Summary, ": ")
				found = append(found, fmt.Sprintf("%s %s:%d %s", map[bool]string{true: "warning", false: "error"}[f.Warning], f.Pos.File, f.Pos.Line, summary))
			}
			same(t, strings.Join(found, "\n"), c.want)
		})
	}
}
