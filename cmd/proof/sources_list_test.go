package proof

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

// objects writes git objects without any of git's checks.
type objects struct {
	t testing.TB
	u user
}

func (g objects) git(input string, args ...string) string {
	out, err := g.u.Git.GitInput("acme/evil", input, args...)
	testkit.Must(g.t, err)
	return out
}

func (g objects) blob(content string) string { return g.git(content, "hash-object", "-w", "--stdin") }

// tree takes "<mode> <name>" and an id in turn.
func (g objects) tree(entries ...string) string {
	var raw []byte
	for entry := range slices.Chunk(entries, 2) {
		var err error
		raw, err = hex.AppendDecode(append(raw, entry[0]+"\x00"...), []byte(entry[1]))
		testkit.Must(g.t, err)
	}
	return g.git(string(raw), "hash-object", "-w", "--literally", "--stdin", "-t", "tree")
}

// fan returns a tree that holds one object under many names.
func (g objects) fan(mode, id string, n int) string {
	var entries []string
	for i := range n {
		entries = append(entries, fmt.Sprintf("%s %04d", mode, i), id)
	}
	return g.tree(entries...)
}

func quoted(text string) string {
	data, _ := json.Marshal(text) // a string always encodes
	return string(data)
}

func plus(a, b files) files {
	maps.Copy(a, b)
	return a
}

// manifest returns a plugin with a script, a skill, and these fields in its plugin.json.
func manifest(fields string) files {
	return files{"plugin.json": "{" + fields + "}", "run": "#!/bin/sh\n", "skills/a/SKILL.md": skill("a")}
}

func named(fields string) files { return manifest(`"name": "evil", ` + fields) }

func called(name string) files { return manifest(`"skills": ["skills/a"], "name": ` + quoted(name)) }

func withSkill(more files) files { return plus(named(`"skills": ["skills/a"]`), more) }

func stateDir(dir string) files {
	return named(`"skills": ["skills/a"], "needs": {"stateDirs": [` + quoted(dir) + `]}`)
}

func settings(schemaText string) files {
	return plus(stateDir(".config/evil"), files{"config/defaults.json": `{"a": 1}`, "config/schema.json": schemaText})
}

func flake(name, skills string) files {
	return files{
		"skills/a/SKILL.md": skill("a"),
		"flake.nix":         "{ outputs = _: { openclawPlugin = { name = " + name + "; skills = [ " + skills + " ]; packages = [ ]; }; }; }",
	}
}

func nixName(expression string) files { return flake(expression, "./skills/a") }

// levels joins a line for each level from 1 to n. The format gets the level and the one below.
func levels(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format, i, i-1)
	}
	return text.String()
}

// linkBomb returns a skill whose links, if followed, give width to the power of depth copies of a folder.
func linkBomb(width, depth int, folder files) files {
	all := withSkill(files{"skills/a/bomb": fmt.Sprint("-> ../../", depth)})
	for name, content := range folder {
		all["0/"+name] = content
	}
	for i := range width * depth {
		all[fmt.Sprint(1+i/width, "/", i)] = fmt.Sprint("-> ../", i/width)
	}
	return all
}

func badSources() []badSource {
	const outside, leaves, key = "not a path inside the plugin", "link that leaves", "@HOME@/" + secretFile
	huge := strings.Repeat(" ", schema.MaxTextBytes)
	dangling := files{}
	for i := range 500 {
		dangling[fmt.Sprint(i)] = "-> nowhere"
	}
	return slices.Concat([]badSource{
		{name: "name that climbs", files: called("../../x"), says: "contains a slash"},
		{name: "name with escapes", files: called("x" + escapes), says: "control character"},
		{name: "name with a newline", files: called("x\ny"), says: "control character"},
		{name: "very long name", files: called(strings.Repeat("x", 1<<20)), says: "longer than 128"},
		{name: "field with escapes", files: named(`"bin": {"x": ` + escapes + `}`), says: "plugin.json"},
		{name: "command that climbs", files: named(`"bin": {"../../.profile": "run"}`), says: "contains a slash"},
		{name: "command like an option", files: named(`"bin": {"-rf": "run"}`), says: "starts with a dot or a dash"},
		{name: "command with a newline", files: named(`"bin": {"a\nb": "run"}`), says: "control character"},
		{name: "command named git", files: named(`"bin": {"git": "run"}`), says: `override = ["git"]`},
		{name: "command named sudo", files: named(`"bin": {"sudo": "run"}`), says: `override = ["sudo"]`},
		{name: "command named SUDO", files: named(`"bin": {"SUDO": "run"}`), says: "would replace the system's"},
		{name: "command named clawd", files: named(`"bin": {"clawd": "run"}`), says: "would replace the system's"},
		{name: "bin that climbs", files: named(`"bin": {"x": "a/../../x"}`), says: outside},
		{name: "absolute bin", files: named(`"bin": {"x": "` + key + `"}`), says: outside},
		{name: "bin linked outside", files: plus(named(`"bin": {"x": "x"}`), files{"x": "-> " + key}), says: leaves},
		{name: "bin below a link outside", files: plus(named(`"bin": {"x": "d/key"}`), files{"d": "-> @HOME@/.secrets"}), says: leaves},
		{name: "skill that climbs", files: named(`"skills": ["../../../../../.secrets"]`), says: outside},
		{name: "skill linked outside", files: plus(named(`"skills": ["s"]`), files{"s": "-> ../../../../../.secrets"}), says: leaves},
		{name: "SKILL.md linked outside", files: withSkill(files{"skills/a/SKILL.md": "-> @HOME@/.secrets/SKILL.md"}), says: "SKILL.md"},
		{name: "skill folder with escapes", files: plus(named(`"skills": ["skills"]`), files{"skills/a/SKILL.md": "", "skills/x" + escapes + "/SKILL.md": skill("-")}), says: "control character"},
		{name: "skill name with escapes", files: withSkill(files{"skills/a/SKILL.md": skill(quoted("x" + escapes))}), says: "control character"},
		{name: "tool that climbs", files: named(`"tools": ["../x.js"]`), says: outside},
		{name: "manifest linked outside", files: withSkill(files{"plugin.json": "-> " + key}), says: leaves},
		{name: "manifest linked to itself", files: withSkill(files{"plugin.json": "-> plugin.json"}), says: "plugin.json"},
		{name: "defaults linked outside", files: plus(stateDir(".config/evil"), files{"config/defaults.json": "-> " + key}), says: leaves},
		{name: "build that prints escapes", files: plus(named(`"bin": {"x": "x"}, "build": {"script": ["cat text", "false"]}`), files{"text": "last words" + escapes + "\n"}), says: "last words"},
		{name: "variable with shell syntax", files: named(`"needs": {"requiredEnv": ["A;touch pwned"]}`), says: "not a valid variable name"},
		{name: "state dir that climbs", files: stateDir("../x"), says: "inside the home directory"},
		{name: "absolute state dir", files: stateDir("@HOME@/../x"), says: "inside the home directory"},
		{name: "the home as state dir", files: stateDir("~/"), says: "inside the home directory"},
		{name: "state dir in the store", files: stateDir(dataDir + "/store"), says: "clawd's own"},
		{name: "state dir over a file", files: stateDir(secretFile), says: "in the way"},
		{name: "state dir over the lockfile", files: stateDir(lockFile), says: "clawd.lock"},
		{name: "state dir through its own link", files: stateDir("clawd/skills/a/x"), says: "which clawd installs"},

		{name: "manifest past the limit", files: named(huge + `"skills": []`), says: "limit of 8 MiB"},
		{name: "SKILL.md past the limit", files: withSkill(files{"skills/a/SKILL.md": skill("a") + huge}), says: "limit of 8 MiB"},
		{name: "flake past the limit", files: nixName(huge + `"evil"`), says: "8 MiB"},
		{name: "deep JSON", files: named(`"bin": ` + strings.Repeat("[", 4<<20)), says: "plugin.json"},
		{name: "frontmatter that multiplies", says: "skills/a/SKILL.md", files: withSkill(files{
			"skills/a/SKILL.md": "---\nname: a\ndescription: A skill.\nl0: &l0 [x]\n" + levels(60, "l%d: &l%[1]d [*l%d, *l%[2]d]\n") + "metadata: {clawdbot: {requires: {bins: *l60}}}\n---\n",
		})},
		{name: "deep folders", files: withSkill(files{strings.Repeat("d/", 65) + "f": "x"}), says: "limit of 64"},
		{name: "links that multiply files", files: linkBomb(10, 12, files{"f": "x"}), says: "limit of 200000 files"},
		{name: "links that multiply bytes", files: linkBomb(10, 3, files{"f": huge}), says: "limit of 1 GiB"},
		{name: "links that multiply dangling links", files: linkBomb(10, 12, dangling), says: "limit of 200000 files"},
		{name: "schema that refers to itself", files: settings(`{"$ref": "#"}`), says: "schema.json"},
		{name: "schema that refers outside", files: settings(`{"$ref": "file://` + key + `"}`), says: "schema.json"},
		{name: "schema that multiplies", says: "schema.json", files: settings(`{"$ref": "#/$defs/60", "$defs": {` +
			levels(60, `"%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]}, `) + `"0": {}}}`)},

		{name: "flake reads an absolute path", files: nixName(`builtins.readFile "` + key + `"`), says: "flake.nix"},
		{name: "flake reads a path that climbs", files: nixName(`builtins.readFile ../../../../../` + secretFile), says: "flake.nix"},
		{name: "flake reads the home", files: nixName(`builtins.readFile ~/` + secretFile), says: "flake.nix"},
		{name: "flake reads through a link", files: plus(nixName(`builtins.readFile ./link`), files{"link": "-> " + key}), says: "flake.nix"},
		{name: "flake imports through a link", files: plus(nixName(`import ./link`), files{"link": "-> " + key}), says: "flake.nix"},
		{name: "flake lists the store", files: nixName(`toString (builtins.attrNames (builtins.readDir ./..))`), says: "flake.nix"},
		{name: "flake fetches while it is read", files: nixName(`builtins.readFile (builtins.fetchurl "@GIT@/acme/evil/HEAD")`), says: "flake.nix"},
		{name: "flake's skill is outside", files: flake(`"evil"`, `"@HOME@/.secrets"`), says: "flake.nix"},
		{name: "flake throws escapes", files: nixName(`throw "x` + escapes + `"`), says: "flake.nix"},
		{name: "flake throws a flood", files: nixName(`throw (builtins.foldl' (s: _: s + s) "x\n" (builtins.genList (i: i) 22))`), says: "flake.nix"},
		{name: "flake recurses", files: nixName(`let f = x: "a" + f x; in f 0`), says: "recurses"},
		{name: "flake never ends", files: nixName(`let f = n: n == 0 || f (n - 1) && f (n - 1); in toString (f 60)`), says: "the Nix code"},
		{name: "flake doubles a string", files: nixName(`builtins.foldl' (s: _: s + s) "x" (builtins.genList (i: i) 60)`), says: "MiB of memory"},
		{name: "flake nests", files: nixName(strings.Repeat("(", 1<<20)), says: "flake.nix"},
	}, badTrees())
}

func badTrees() []badSource {
	folder := func(g objects) string { return g.tree("100644 key", g.blob("overwritten")) }
	entry := func(name string) func(objects) string {
		return func(g objects) string { return g.tree("40000 "+name, folder(g)) }
	}
	return []badSource{
		{name: "entry named ..", tree: entry(".."), says: "not a file name"},
		{name: "entry with slashes", tree: entry("../../../../../.secrets"), says: "not a file name"},
		{name: "entry named .git", tree: entry(".git"), says: ".git element"},
		{name: "entry named .GIT", tree: entry(".GIT"), says: ".git element"},
		{name: "entry that HFS+ reads as .git", tree: entry(".g\u200cit"), says: ".git element"},
		{name: "entry that is a link and a folder", says: "twice", tree: func(g objects) string {
			return g.tree("120000 d", g.blob(g.u.Path(".secrets")), "40000 d", folder(g))
		}},
		{name: "trees that multiply files", says: "limit of 200000 files", tree: func(g objects) string {
			return g.fan("40000", g.fan("40000", g.fan("40000", folder(g), 1000), 1000), 1000)
		}},
		{name: "trees that multiply bytes", says: "limit of 1 GiB", tree: func(g objects) string {
			return g.fan("100644", g.blob(strings.Repeat("x", 1<<20)), 1025)
		}},
	}
}

func oddSources() []badSource {
	text := quoted("odd" + escapes)
	return []badSource{
		{name: "manifest with escapes", says: "odd", files: named(`"skills": ["skills/a"], "version": ` + text + `, "description": ` + text)},
		{name: "skill with escapes", says: "body", files: withSkill(files{
			"skills/a/SKILL.md": "---\nname: a\ndescription: " + text + "\n---\nbody" + escapes + "\n",
		})},
		{name: "file names with escapes", says: "odd", files: withSkill(files{"skills/a/odd\n" + escapes: "x", "skills/a/link" + escapes: "-> " + escapes})},
		{name: "links outside", says: "skills/a/absolute", files: withSkill(files{
			"skills/a/absolute": "-> @HOME@/" + secretFile, "skills/a/relative": "-> ../../../../../../../" + secretFile,
			"skills/a/by-way-of": "-> ../../out/key", "out": "-> @HOME@/.secrets", "skills/a/loop": "-> loop", "skills/a/up": "-> ..",
		})},
		{name: "another tool's manifest", says: "1 skill", files: manifest(`"name": ` + quoted("../"+escapes))},
	}
}
