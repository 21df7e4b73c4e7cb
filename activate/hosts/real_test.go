package hosts_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/schema"
)

func forEachRealHost(t *testing.T, test func(m *machine, host *hosttest.Host)) {
	for _, kind := range []string{"clawdbot", "openclaw"} {
		t.Run(kind, func(t *testing.T) {
			m := newMachine(t, nil)
			test(m, hosttest.Real(t, kind, m.Home))
		})
	}
}

// Each skill but padel has a copy somewhere, and the host must prefer just those that Rivals reports.
func TestRealHostsListOurSkills(t *testing.T) {
	forEachRealHost(t, func(m *machine, host *hosttest.Host) {
		plugin, tree := padel(), m.padelTree("ours")
		roots := []string{"clawd/skills", ".clawdbot/skills", ".openclaw/skills", ".openclaw/workspace/skills", ".openclaw/workspace/.agents/skills", ".agents/skills"}
		for i, root := range roots {
			for _, place := range []string{"before", "then", "under/group", "via-link"} {
				name := fmt.Sprintf("s%d-%s", i, place[:3])
				plugin.Skills = append(plugin.Skills, schema.InstalledSkill{Folder: name, Name: name})
				tree["skills/"+name] = m.store(files{"SKILL.md": skillText(name, "ours")})
				if place == "via-link" {
					m.write(files{"elsewhere/" + name + "/SKILL.md": skillText(name, "theirs"), root + "/" + place: "-> " + m.path("elsewhere/"+name)})
				} else {
					m.write(files{root + "/" + place + "/SKILL.md": skillText(name, "theirs")})
				}
			}
		}
		selected := m.selected(false, schema.HostConfig{Kind: host.Kind})
		m.apply(selected, tree, plugin)

		listed, beaten := host.Skills(m), map[string]bool{}
		rivals, _ := selected[0].Rivals(plugin.Skills)
		for _, rival := range rivals {
			beaten[rival.Skill] = true
		}
		for _, skill := range plugin.Skills {
			if got := listed[skill.Name]; !got.Eligible || (got.Description == "theirs") != beaten[skill.Name] {
				m.Errorf("%s lists %s as %+v; the rivals are %v", host.Kind, skill.Name, got, slices.Sorted(maps.Keys(beaten)))
			}
		}
	})
}

func TestRealHostsSeeAProject(t *testing.T) {
	forEachRealHost(t, func(m *machine, host *hosttest.Host) {
		config := `{agents: {defaults: {workspace: "~/project"}}}`
		if host.Kind == "openclaw" {
			config = fmt.Sprintf(`{agents: {defaults: {workspace: "~/project"}}, skills: {load: {allowSymlinkTargets: [%q]}}}`, m.ClawdHome+"/store")
		}
		m.write(files{"." + host.Kind + "/" + host.Kind + ".json": config})
		m.apply(m.selected(true), m.padelTree("ours"), padel())
		if skill := host.Skills(m)["courts"]; !skill.Eligible {
			m.Errorf("listed as %+v", skill)
		}
	})
}

func TestRealHostsLoadANativePlugin(t *testing.T) {
	forEachRealHost(t, func(m *machine, host *hosttest.Host) {
		native := func(name, kind string) (schema.Installed, string) {
			content := files{
				kind + ".plugin.json": `{"id": "` + name + `", "configSchema": {"type": "object"}, "contracts": {"tools": ["greet"]}}`,
				"package.json":        `{"name": "` + name + `", "type": "module", "` + kind + `": {"extensions": ["./index.js"]}}`,
				"name.js":             `export const name = 'greet'`,
				"index.js": `import {name} from './name.js'
					export default {id: '` + name + `', register: (api) => api.registerTool({name, description: name, parameters: {type: 'object'}, execute() {}})}`,
			}
			return schema.Installed{Name: name, NativeIDs: files{kind: name}, NativeFiles: slices.Collect(maps.Keys(content))}, m.store(content)
		}
		ours, oursDir := native("hello", host.Kind)
		foreign, foreignDir := native("foreign", "other")
		bundle := m.store(files{"plugin.json": "{}"})
		m.write(files{"." + host.Kind + "/" + host.Kind + ".json": `{plugins: {slots: {memory: "none"}, entries: {hello: {enabled: true}}}}`})
		m.apply(m.selected(false), files{"native/hello": oursDir, "native/foreign": foreignDir, "extensions/hello": bundle, "extensions/foreign": bundle}, ours, foreign)

		listed := host.Plugins(m)
		if got := listed["hello"]; got.Status != "loaded" || got.Origin != "global" || listed["foreign"].ID != "" {
			m.Errorf("listed %+v and %+v", got, listed["foreign"])
		}
	})
}
