package hosts_test

import (
	"strings"
	"testing"

	"clawd/activate/hosts"
	"clawd/schema"
	"clawd/schema/testkit"
)

func (m *machine) rivals(host hosts.Host, skills []schema.InstalledSkill) []string {
	m.Helper()
	rivals, err := host.Rivals(skills)
	testkit.Must(m, err)
	var paths []string
	for _, rival := range rivals {
		paths = append(paths, strings.TrimPrefix(rival.Path, m.Home+"/"))
	}
	return paths
}

func TestOpenClawRivals(t *testing.T) {
	rival := skillText("courts", "old")
	m := newMachine(t, files{
		".openclaw/openclaw.json":                           `{agents: {entries: {main: {}, ops: {}}}}`,
		".openclaw/workspace/skills/sport/old/SKILL.md":     "\ufeff" + strings.ReplaceAll(rival, "\n", "\r\n"),
		".openclaw/workspace/skills/padel/SKILL.md":         skillText("another", "the same folder, but not the same name"),
		".openclaw/workspace/skills/padel/inner/SKILL.md":   rival,
		".openclaw/workspace/skills/rejected":               "-> ../../../checkout",
		".openclaw/workspace-ops/.agents/skills/x/SKILL.md": rival,
		"checkout/SKILL.md":                                 rival,
		".agents/skills/linked":                             "-> ../../checkout",
		".agents/skills/loop":                               "-> .",
		".agents/skills/dangling":                           "-> nowhere",
	})
	m.apply(m.selected(false, schema.HostConfig{Kind: "agents"}), m.padelTree("ours"), padel())
	host := m.host("openclaw")
	same(t, m.rivals(host, padel().Skills), ".openclaw/workspace/skills/sport/old", ".agents/skills/linked", ".openclaw/workspace-ops/.agents/skills/x")
	contains(t, host.Watched(), ".openclaw/workspace/skills/padel/SKILL.md", ".openclaw/workspace/.agents/skills")
}

func TestClawdbotRivals(t *testing.T) {
	rival := skillText("courts", "old")
	m := newMachine(t, files{
		"clawd/skills/a-loses/SKILL.md":   rival,
		"clawd/skills/padel/SKILL.md":     rival, // an obstacle, which --backup can move
		"clawd/skills/padel.bak/SKILL.md": rival,
		".clawdbot/skills/lower/SKILL.md": rival,
	})
	same(t, m.rivals(m.host("clawdbot"), padel().Skills), "clawd/skills/padel.bak")
	elsewhere := m.selected(false, schema.HostConfig{Kind: "clawdbot", SkillsDir: m.path("extra")})[0]
	same(t, m.rivals(elsewhere, padel().Skills), "clawd/skills/a-loses", "clawd/skills/padel", "clawd/skills/padel.bak", ".clawdbot/skills/lower")
}

func TestClaudePrefersAPersonalSkill(t *testing.T) {
	m := newMachine(t, files{".claude/skills/courts/SKILL.md": "No frontmatter."})
	same(t, m.rivals(m.selected(true, schema.HostConfig{Kind: "claude"})[0], padel().Skills), ".claude/skills/courts")
}
