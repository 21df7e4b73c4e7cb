package hosts

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

// nudgeName is the file that wakes a gateway's watcher, which cannot see a flip of current.
const nudgeName = ".clawd-generation"

// gateway is what Clawdbot and OpenClaw, which grew out of it, have in common.
type gateway struct {
	base
	configPath string
	config     settings
	dotEnv     map[string]string
	workspaces []string
}

func openGateway(b base) gateway {
	g := gateway{base: b, configPath: cmp.Or(b.firstFile(b.configs), b.configs[0]), dotEnv: map[string]string{}}
	g.config, g.err = g.readSettings(g.configPath)
	g.readDotEnv(g.EnvFile())
	return g
}

// readDotEnv adds the variables of a file that no earlier one has set.
func (g *gateway) readDotEnv(path string) {
	text, err := g.read(path)
	if err != nil {
		g.err = schema.Errorf("cannot read the variables of %s: %w", g.Kind(), err).Fixf("Make %s a file that you can read.", path)
	}
	variables := schema.ParseDotEnv(text)
	maps.Copy(variables, g.dotEnv)
	g.dotEnv = variables
}

func (g *gateway) EnvFile() string { return filepath.Join(g.state, ".env") }

func (g *gateway) variable(name string) string {
	return cmp.Or(strings.TrimSpace(g.dotEnv[name]), g.config.text("env", name), g.config.text("env", "vars", name))
}

func (g *gateway) Supplies(variable string, skill schema.SkillMeta) bool {
	if g.variable(variable) != "" {
		return true
	}
	if skill.Name == "" {
		return false
	}
	entry := g.config.object("skills", "entries", cmp.Or(skill.Key, skill.Name))
	// An apiKey that is an object refers to one of OpenClaw's secret providers.
	hasKey := entry.text("apiKey") != "" || len(entry.object("apiKey")) > 0
	return entry.text("env", variable) != "" || hasKey && variable == skill.PrimaryEnv
}

// configuredPath resolves ${VARIABLE} and ~ in a path from the config. "" stays "".
func (g *gateway) configuredPath(path string) string {
	if strings.Contains(path, "${") {
		path = os.Expand(path, func(name string) string {
			value := cmp.Or(g.setting(name), g.variable(name))
			if value == "" {
				g.err = schema.Errorf("a path in the config of %s uses ${%s}, which is not set", g.Kind(), name).
					At(schema.Pos{File: g.configPath}).Fixf("Set %s in %s.", name, schema.Tilde(g.EnvFile(), g.Home))
			}
			return value
		})
	}
	if path == "" {
		return ""
	}
	return g.expand(path)
}

// findWorkspaces notes each agent's workspace. first is that of the default
// agent where the config gives none, and other gives that of any other agent.
func (g *gateway) findWorkspaces(first string, other func(id string) string) {
	first = cmp.Or(g.configuredPath(g.config.text("agents", "defaults", "workspace")), first)
	agents := g.agents()
	defaultAgent := max(0, slices.IndexFunc(agents, func(agent settings) bool { return agent["default"] == true }))
	for i, agent := range agents {
		fallback := first
		if i != defaultAgent {
			fallback = other(agentID(agent.text("id")))
		}
		g.workspaces = append(g.workspaces, cmp.Or(g.configuredPath(agent.text("workspace")), fallback))
	}
}

// agents returns the agents in the config, or the one that is implied.
func (g *gateway) agents() []settings {
	var agents []settings
	for _, item := range g.config.list("agents", "list") {
		if agent, ok := item.(map[string]any); ok {
			agents = append(agents, agent)
		}
	}
	entries := g.config.object("agents", "entries")
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		entry := entries.object(id)
		agents = append(agents, settings{"id": id, "workspace": entry["workspace"], "default": entry["default"] == true || id == "main"})
	}
	if len(agents) == 0 {
		return []settings{{}}
	}
	return agents
}

// agentID returns an id as it appears in a folder's name.
func agentID(id string) string {
	words := strings.FieldsFunc(strings.ToLower(id), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '-'
	})
	id = strings.Trim(strings.Join(words, "-"), "-")
	return cmp.Or(id[:min(len(id), 64)], "main")
}

// extensionsDir is where the host looks for plugins in this scope.
func (g *gateway) extensionsDir() string {
	if g.project != "" {
		return filepath.Join(g.project, "."+g.Kind(), "extensions")
	}
	return g.shared(filepath.Join(g.state, "extensions"))
}

// seenWorkspaces are the workspaces whose agents get the skills.
func (g *gateway) seenWorkspaces() []string {
	if g.project != "" {
		return []string{g.project}
	}
	return g.workspaces
}

func (g *gateway) Layout(plugins []schema.Installed) (Layout, error) {
	layout, err := g.base.Layout(plugins)
	if err != nil {
		return layout, err
	}
	for _, dir := range g.skillsDirs {
		layout.Nudges = append(layout.Nudges, filepath.Join(dir, nudgeName))
	}
	isProject := func(workspace string) bool { return g.real(workspace) == g.real(g.project) }
	if g.project != "" && !slices.ContainsFunc(g.workspaces, isProject) {
		layout.note("", "%s sees this project only as an agent's workspace. Set agents.defaults.workspace, or one agent's workspace, to %q in %s.",
			g.Kind(), g.project, schema.Tilde(g.configPath, g.Home))
	}
	for _, plugin := range plugins {
		if len(plugin.NativeIDs) > 0 && plugin.NativeIDs[g.Kind()] == "" {
			layout.note(plugin.Name, "%s does not load its JavaScript, as it ships no %s.plugin.json.", g.Kind(), g.Kind())
		}
		for _, skill := range plugin.Skills {
			if g.config.get("skills", "entries", skill.Name, "enabled") == false {
				layout.note(plugin.Name, "Its skill %s is switched off under skills.entries in %s.", skill.Name, schema.Tilde(g.configPath, g.Home))
			}
		}
	}
	return layout, nil
}

func (l *Layout) note(plugin, format string, args ...any) {
	l.Notes = append(l.Notes, Note{Plugin: plugin, Text: fmt.Sprintf(format, args...)})
}

// userBinDirs lists the folders in the home that the gateways put on a Linux
// service's PATH. Only their order relative to the system's differs.
func (g *gateway) userBinDirs() []string {
	var dirs []string
	for _, manager := range [][2]string{
		{"PNPM_HOME", ""}, {"NPM_CONFIG_PREFIX", "/bin"}, {"BUN_INSTALL", "/bin"}, {"VOLTA_HOME", "/bin"},
		{"ASDF_DATA_DIR", "/shims"}, {"NVM_DIR", "/current/bin"}, {"FNM_DIR", "/current/bin"},
	} {
		if dir := g.setting(manager[0]); filepath.IsAbs(dir) {
			dirs = append(dirs, strings.TrimSuffix(filepath.Clean(dir), manager[1])+manager[1])
		}
	}
	return append(dirs, g.inHome(".local/bin", ".npm-global/bin", "bin")...)
}

func (g *gateway) inHome(dirs ...string) []string {
	for i, dir := range dirs {
		dirs[i] = filepath.Join(g.Home, dir)
	}
	return dirs
}
