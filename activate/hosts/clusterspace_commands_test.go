package hosts_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

type args = map[string]any

// commands stores a shell script for each name, and returns a generation's tree for them.
func (a app) commands(scripts files) map[string]string {
	tree := map[string]string{}
	for name, script := range scripts {
		tree["bin/"+name] = a.store(files{"run": "#!/bin/sh\n" + script}) + "/run"
	}
	return tree
}

func TestClusterSpaceRunsCommands(t *testing.T) {
	a := startApp(t)
	caller := a.toolPlugin("caller", `add('via', async (args, ctx) => (await registry.dispatch('vars', {}, ctx)).result.stdout);
		add('own', () => require('child_process').execFileSync('vars').toString())`)
	caller.Env, caller.Commands = files{"PRIVATE": "mine"}, []string{"vars"}
	a.switchTo(a.commands(files{
		"show":  `printf '[%s]' "$@"; cat; pwd >&2; exit 3`,
		"flood": `head -c 5000000 /dev/zero | tr '\0' x`,
		"hang":  `echo started; sleep 1000 & wait`,
		"serve": `(while [ -d "$HOME" ]; do sleep 1; done) & echo up`,
		"vars":  `printf "[$PRIVATE]"`,
	}), caller, schema.Installed{Name: "p", Commands: []string{"show", "flood", "hang", "serve"}})

	contains(t, a.call("show", args{"args": []any{"a b", "$(id); *", 7}, "stdin": "in"}),
		`"stdout":"[a b][$(id); *][7]in"`, `"success":false`, `"exitCode":3`, a.Home)
	contains(t, a.call("show", args{"args": "a b"}), "args must be an array")
	contains(t, a.call("show", args{"cwd": "~/gone"}), "cannot run show in "+a.path("gone"))
	contains(t, a.call("hang", args{"timeout_seconds": 0.2}), "timed out")
	contains(t, a.call("serve", nil), `"success":true`, `"stdout":"up\n"`)
	if out := a.call("flood", nil); len(out) > 70_000 || !strings.Contains(out, "4934464 more bytes") {
		t.Errorf("the output has %d bytes, and ends %s", len(out), out[max(0, len(out)-100):])
	}
	a.wantAnswer("via", "[]")
	a.wantAnswer("own", "[mine]")
}

func TestClusterSpaceNamesCommands(t *testing.T) {
	a := startApp(t)
	long := strings.Repeat("x", 70)
	names := []string{"a.b", "a+b", "a b", "a_b", "é", "browser_navigate", "taken", long + "1", long + "2"}
	scripts := files{}
	for _, name := range names {
		scripts[name] = "printf " + schema.ShellQuote(name)
	}
	a.switchTo(a.commands(scripts), schema.Installed{Name: "p", Commands: names}, a.toolPlugin("q", `add('taken', () => 'tool')`))

	toolOf := files{}
	for _, tool := range a.loader.Tools(t) {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(tool) {
			t.Errorf("%q is not a valid name", tool)
		}
		var result struct{ Stdout string }
		if json.Unmarshal(a.loader.Call(t, tool, nil).Result, &result) == nil {
			toolOf[result.Stdout] = tool
		}
	}
	if len(toolOf) != len(names) {
		t.Errorf("only these commands have a tool: %v", toolOf)
	}
	same(t, []string{toolOf["a_b"], toolOf["taken"], toolOf["browser_navigate"]}, "a_b", "p_taken", "p_browser_navigate")
}

func TestClusterSpaceReadsSkills(t *testing.T) {
	a := startApp(t)
	big := "x" + strings.Repeat("é", 50_000)
	entry := a.store(files{
		"padel/SKILL.md":    skillText("courts", ">-\n  Books\n  courts.\nlicense: MIT"),
		"padel/ref/big.md":  big,
		"padel/out":         "-> ../padel-private/key",
		"padel-private/key": "hidden",
		"chess/SKILL.md":    skillText("chess", `"Plays: chess."`),
	})
	plugin := schema.Installed{Name: "games", Skills: append(padel().Skills, schema.InstalledSkill{Folder: "chess", Name: "chess"})}
	a.switchTo(files{"skills/padel": entry + "/padel", "skills/chess": entry + "/chess"}, plugin)

	contains(t, a.call("clawd_list_skills", nil), `"name":"courts","plugin":"games","description":"Books courts."`, `"Plays: chess."`)
	contains(t, a.call("clawd_list_skills", args{"query": "PLAYS"}), `{"skills":[{"name":"chess"`)
	contains(t, a.call("clawd_read_skill", args{"skill": "courts"}), "Use it well.", entry+"/padel")
	contains(t, a.call("clawd_read_skill", args{"skill": "courts", "path": "."}), `"ref/"`)
	contains(t, a.call("clawd_read_skill", args{"skill": "../padel"}), "error: there is no skill")
	for _, path := range []string{"out", "../padel-private/key", entry + "/padel-private/key", "..", "missing"} {
		contains(t, a.call("clawd_read_skill", args{"skill": "courts", "path": path}), "error: there is no "+path+" inside")
	}

	text := ""
	for offset := 0; text == "" || offset > 0; {
		var page struct {
			Content    string
			NextOffset int
		}
		testkit.Must(t, json.Unmarshal(a.loader.Call(t, "clawd_read_skill", args{"skill": "padel", "path": "ref/big.md", "offset": offset}).Result, &page))
		text, offset = text+page.Content, page.NextOffset
	}
	if text != big {
		t.Errorf("the pages add up to %d bytes, want the file's %d", len(text), len(big))
	}
}
