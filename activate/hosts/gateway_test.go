package hosts_test

import (
	"slices"
	"strings"
	"testing"

	"clawd/activate/hosts"
	"clawd/schema"
	"clawd/schema/testkit"
)

func TestClawdbotWorkspaces(t *testing.T) {
	for config, want := range map[string][]string{
		"":                    {"clawd"},
		"{agents: 3} // typo": {"clawd"},
		"\ufeff{\r\n/* mine */ agents: {defaults: {workspace: '~/w/',},},\r\nn: +0x10, m: .5}":                                      {"w"},
		`{env: {ROOT: "~/r"}, agents: {defaults: {workspace: "${ROOT}/w"}}}`:                                                        {"r/w"},
		`{agents: {list: [{id: "Home Help"}, {id: "b", default: true}, {id: "c", workspace: "~/c"}, {id: "d", workspace: "~/c"}]}}`: {"c", "clawd-home-help", "clawd"},
		`{agents: {$include: "parts/agents.json5", list: [{id: "z"}]}}`:                                                             {"clawd-z", "included"},
	} {
		m := newMachine(t, files{
			".clawdbot/clawdbot.json":      config,
			".clawdbot/parts/agents.json5": `{list: {$include: ["list.json5"]}}`,
			".clawdbot/parts/list.json5":   `[{id: "a", workspace: "~/included"}]`,
		})
		links := []string{".clawdbot/extensions/padel"}
		for _, workspace := range want {
			links = append(links, workspace+"/skills/padel")
		}
		host := m.host("clawdbot")
		same(t, m.links(host, padel()), links...)
		if nudges := m.layout(host, padel()).Nudges; len(nudges) != len(want) {
			t.Errorf("%s: nudges %v", config, nudges)
		}
	}
}

func TestBrokenConfig(t *testing.T) {
	for config, want := range map[string]string{
		"{\n a: 1,\n token: 'hunter2' b: 2\n}":            "openclaw.json line 3",
		"{\n token: 'hunter2',":                           "unexpected end",
		"['hunter2']":                                     "not an object",
		"{$include: 'openclaw.json'}":                     "loop",
		"{a: {$include: 'gone.json'}}":                    "gone.json, which is missing",
		"{agents: {defaults: {workspace: '${NOWHERE}'}}}": "${NOWHERE}, which is not set",
	} {
		m := newMachine(t, files{".openclaw/openclaw.json": config})
		_, err := hosts.Select(m.config(false), m.Env)
		testkit.WantError(t, err, "config of openclaw", m.path(".openclaw/openclaw.json"), want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows a token: %v", err)
		}
		_, err = hosts.Detect(m.Env)[0].Layout(nil)
		testkit.WantError(t, err, want)
	}
}

func TestSupplies(t *testing.T) {
	for _, kind := range []string{"clawdbot", "openclaw"} {
		m := newMachine(t, files{
			"." + kind + "/.env": "\ufeffexport DOT='x'\r\nEMPTY=\r\n# COMMENT=1",
			"." + kind + "/" + kind + ".json": `{env: {TOP: "x", BLANK: " ", vars: {VARS: "x"}},
				skills: {entries: {courts: {apiKey: "x", env: {OWN: "x"}}, other: {env: {OTHERS: "x"}}}}}`,
		})
		host := m.host(kind)
		supplied := func(skill schema.SkillMeta) []string {
			all := []string{"DOT", "EMPTY", "COMMENT", "TOP", "BLANK", "VARS", "vars", "OWN", "KEY", "OTHERS"}
			return slices.DeleteFunc(all, func(name string) bool { return !host.Supplies(name, skill) })
		}
		same(t, supplied(schema.SkillMeta{}), "DOT", "TOP", "VARS")
		same(t, supplied(schema.SkillMeta{Name: "courts", PrimaryEnv: "KEY"}), "DOT", "TOP", "VARS", "OWN", "KEY")
		same(t, supplied(schema.SkillMeta{Name: "courts", Key: "other", PrimaryEnv: "KEY"}), "DOT", "TOP", "VARS", "OTHERS")
	}
	m := newMachine(t, files{".claude/settings.json": `{"env": {"KEY": "x"}}`})
	if !m.host("claude").Supplies("KEY", schema.SkillMeta{}) {
		t.Error("claude's env is not read")
	}
}

func TestNativePlugins(t *testing.T) {
	native := func(name, kind string) schema.Installed {
		return schema.Installed{Name: name, NativeIDs: map[string]string{kind: name + "-id"}, NativeFiles: []string{"index.js", kind + ".plugin.json"}}
	}
	plugins := []schema.Installed{native("old", "clawdbot"), native("new", "openclaw"), native("on", "openclaw")}
	m := newMachine(t, files{".openclaw/openclaw.json": `{plugins: {entries: {"on-id": {enabled: true}}}}`})

	same(t, m.links(m.host("clawdbot"), plugins...), ".clawdbot/extensions/new", ".clawdbot/extensions/old/clawdbot.plugin.json",
		".clawdbot/extensions/old/index.js", ".clawdbot/extensions/old/plugin.json", ".clawdbot/extensions/on")
	layout := m.layout(m.host("clawdbot"), plugins...)
	same(t, []string{layout.Links[m.path(".clawdbot/extensions/new")]}, "extensions/new")
	contains(t, layout.Notes, "ships no clawdbot.plugin.json", "clawdbot gateway restart")

	same(t, m.links(m.host("openclaw"), plugins...), ".openclaw/extensions/new", ".openclaw/extensions/on")
	contains(t, m.layout(m.host("openclaw"), plugins...).Notes, "plugins enable 'new-id'", "plugins reload 'on-id'")
}

func TestProjectNotes(t *testing.T) {
	m := newMachine(t, nil)
	notes := func(kind string) []hosts.Note {
		return m.layout(m.selected(true, schema.HostConfig{Kind: kind})[0], padel()).Notes
	}
	same(t, m.links(m.selected(true)[0], padel()), "project/.clawdbot/extensions/padel", "project/skills/padel")
	contains(t, notes("clawdbot"), "agents.defaults.workspace")
	contains(t, notes("openclaw"), "agents.defaults.workspace", "allowSymlinkTargets")

	const config = `{agents: {defaults: {workspace: "~/project"}}, skills: {load: {allowSymlinkTargets: ["~/.local/share/clawd/store"]}}}`
	m.write(files{".clawdbot/clawdbot.json": config, ".openclaw/openclaw.json": config})
	same(t, notes("clawdbot"))
	same(t, notes("openclaw"))
}

func TestOpenClawsLimitsOnSkills(t *testing.T) {
	m := newMachine(t, nil)
	notes := func(skills int) []hosts.Note {
		return m.layout(m.host("openclaw"), schema.Installed{Name: "many", Skills: make([]schema.InstalledSkill, skills)}).Notes
	}
	same(t, notes(150))
	contains(t, notes(301), "maxSkillsInPrompt 301", "maxSkillsLoadedPerSource 301", "maxCandidatesPerRoot 301")
	m.write(files{".openclaw/openclaw.json": `{skills: {limits: {maxSkillsInPrompt: 250, maxSkillsLoadedPerSource: 250}}}`})
	same(t, notes(250))
}

func TestServicePath(t *testing.T) {
	m := newMachine(t, nil)
	oursFirst := func(kind string) bool {
		path := m.host(kind).ServicePath()
		contains(t, path, m.path(".local/bin"), "/usr/bin")
		return slices.Index(path, m.path(".local/bin")) < slices.Index(path, "/usr/bin")
	}
	same(t, []bool{oursFirst("clawdbot"), oursFirst("openclaw")}, true, false)
	m.System = "aarch64-darwin"
	same(t, m.host("clawdbot").ServicePath(), "/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin")
	same(t, m.host("claude").ServicePath())
}
