package hosts

import (
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

const kindClawdbot = "clawdbot"

// clawdbot gets what the plugin RFC describes: a folder in extensions for each
// plugin, and the skills in every agent's workspace.
type clawdbot struct{ gateway }

func locateClawdbot(env Env, stateDir string) (string, []string) {
	if stateDir != "" {
		return stateDir, []string{filepath.Join(stateDir, "clawdbot.json")}
	}
	stateDir = env.pathSetting("CLAWDBOT_STATE_DIR", filepath.Join(env.Home, ".clawdbot"))
	return stateDir, []string{env.pathSetting("CLAWDBOT_CONFIG_PATH", filepath.Join(stateDir, "clawdbot.json"))}
}

func openClawdbot(b base) Host {
	h := &clawdbot{openGateway(b)}
	named := func(suffix string) string { return filepath.Join(h.Home, "clawd-"+suffix) }
	first := filepath.Join(h.Home, "clawd")
	if profile := h.profile(); profile != "" && !strings.EqualFold(profile, "default") {
		first = named(profile)
	}
	h.findWorkspaces(first, named)

	var dirs []string
	for _, workspace := range h.seenWorkspaces() {
		dir := filepath.Join(workspace, "skills")
		dirs = append(dirs, dir)
		h.rankings = append(h.rankings, []skillRoot{
			{dir: dir, depth: maxSkillDepth},
			{dir: filepath.Join(h.state, "skills"), depth: maxSkillDepth},
		})
	}
	h.placeSkills("skills", dirs...)
	return h
}

// profile returns the name in `clawdbot --profile <name>`, whose state dir is ~/.clawdbot-<name>.
func (h *clawdbot) profile() string {
	if name, ok := strings.CutPrefix(h.state, filepath.Join(h.Home, ".clawdbot-")); ok {
		return name
	}
	if h.block.StateDir != "" {
		return ""
	}
	return h.setting("CLAWDBOT_PROFILE")
}

func (h *clawdbot) Layout(plugins []schema.Installed) (Layout, error) {
	layout, err := h.gateway.Layout(plugins)
	if err != nil {
		return layout, err
	}
	extensions := h.extensionsDir()
	for _, plugin := range plugins {
		dir, id := extensions+"/"+plugin.Name, plugin.NativeIDs[kindClawdbot]
		if id == "" {
			// The RFC's folder has no entry point. One without a manifest would make
			// Clawdbot reject its whole config.
			layout.Links[dir] = "extensions/" + plugin.Name
			continue
		}
		// Clawdbot skips a linked folder, but follows the links inside a real one.
		layout.Links[dir+"/plugin.json"] = "extensions/" + plugin.Name + "/plugin.json"
		for _, name := range plugin.NativeFiles {
			layout.Links[dir+"/"+name] = "native/" + plugin.Name + "/" + name
		}
		steps := "clawdbot gateway restart"
		if h.config.get("plugins", "entries", id, "enabled") == false {
			steps = "clawdbot plugins enable " + schema.ShellQuote(id) + " && " + steps
		}
		layout.note(plugin.Name, "Clawdbot loads its JavaScript at start-up. Run: %s", steps)
	}
	return layout, nil
}

func (h *clawdbot) ServicePath() []string {
	system := []string{"/usr/local/bin", "/usr/bin", "/bin"}
	if h.System.OS() == "darwin" {
		return append([]string{"/opt/homebrew/bin"}, system...)
	}
	managers := h.inHome(".nvm/current/bin", ".fnm/current/bin", ".volta/bin", ".asdf/shims", ".local/share/pnpm", ".bun/bin")
	return slices.Concat(h.userBinDirs(), managers, system)
}
