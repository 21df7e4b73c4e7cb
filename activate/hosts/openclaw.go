package hosts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

const kindOpenClaw = "openclaw"

// openClaw gets the skills in its state dir, as it rejects links in a workspace,
// and only native plugins in extensions, where it takes the RFC's folder for a bundle.
type openClaw struct {
	gateway
	linkTargets []string // where links in a workspace may lead
}

// openClawHome returns env with the home that OpenClaw's default paths start from.
func openClawHome(env Env) Env {
	env.Home = env.pathSetting("OPENCLAW_HOME", env.Home)
	return env
}

func locateOpenClaw(env Env, stateDir string) (string, []string) {
	if stateDir != "" {
		return stateDir, []string{filepath.Join(stateDir, "openclaw.json")}
	}
	env = openClawHome(env)
	stateDir = filepath.Join(env.Home, ".openclaw")
	// OpenClaw stays in Clawdbot's folder until its own exists, so making that would cut it off from its state.
	if old := filepath.Join(env.Home, ".clawdbot"); !exists(stateDir) && exists(filepath.Join(old, "openclaw.json")) {
		stateDir = old
	}
	stateDir = env.pathSetting("OPENCLAW_STATE_DIR", stateDir)
	if config := env.pathSetting("OPENCLAW_CONFIG_PATH", ""); config != "" {
		return stateDir, []string{config}
	}
	return stateDir, []string{filepath.Join(stateDir, "openclaw.json"), filepath.Join(stateDir, "clawdbot.json")}
}

func openOpenClaw(b base) Host {
	h := &openClaw{gateway: openGateway(b)}
	isDefault := h.real(h.state) == h.real(filepath.Join(openClawHome(h.Env).Home, ".openclaw"))
	if isDefault {
		h.readDotEnv(filepath.Join(h.Home, ".config/openclaw/gateway.env"))
	}
	first := filepath.Join(h.state, "workspace")
	if h.block.StateDir == "" {
		first = h.pathSetting("OPENCLAW_WORKSPACE_DIR", first)
	}
	h.findWorkspaces(first, func(id string) string {
		if parent := h.configuredPath(h.config.text("agents", "defaults", "workspace")); parent != "" {
			return filepath.Join(parent, id)
		}
		return filepath.Join(h.state, "workspace-"+id)
	})
	for _, item := range h.config.list("skills", "load", "allowSymlinkTargets") {
		if dir, ok := item.(string); ok {
			h.linkTargets = append(h.linkTargets, h.real(h.configuredPath(dir)))
		}
	}

	const depth = 6
	managed := filepath.Join(h.state, "skills")
	h.placeSkills("skills", managed)
	for _, workspace := range h.seenWorkspaces() {
		var ranking []skillRoot
		for _, name := range []string{"skills", ".agents/skills"} {
			ranking = append(ranking, skillRoot{dir: filepath.Join(workspace, name), depth: depth, admits: h.admitsLinkTo})
		}
		if isDefault {
			ranking = append(ranking, skillRoot{dir: filepath.Join(h.Home, ".agents/skills"), depth: depth})
		}
		h.rankings = append(h.rankings, append(ranking, skillRoot{dir: managed, depth: depth}))
	}
	return h
}

func (h *openClaw) admitsLinkTo(target string) bool {
	return slices.ContainsFunc(h.linkTargets, func(dir string) bool { return within(target, dir) })
}

func (h *openClaw) Layout(plugins []schema.Installed) (Layout, error) {
	layout, err := h.gateway.Layout(plugins)
	if err != nil {
		return layout, err
	}
	inWorkspace := func(workspace string) bool { return within(h.skillsDirs[0], workspace) }
	if store := filepath.Join(h.ClawdHome, "store"); slices.ContainsFunc(h.seenWorkspaces(), inWorkspace) &&
		h.skillsDirs[0] != filepath.Join(h.state, "skills") && !h.admitsLinkTo(h.real(store)) {
		layout.note("", "OpenClaw rejects linked skills in a workspace. Add %q to skills.load.allowSymlinkTargets in %s.", store, schema.Tilde(h.configPath, h.Home))
	}
	h.noteLimits(&layout, plugins)
	for _, plugin := range plugins {
		id := plugin.NativeIDs[kindOpenClaw]
		if id == "" {
			continue
		}
		layout.Links[h.extensionsDir()+"/"+plugin.Name] = "native/" + plugin.Name
		if h.config.get("plugins", "entries", id, "enabled") == true {
			layout.note(plugin.Name, "A running OpenClaw keeps its old JavaScript. Run: openclaw plugins reload %s", schema.ShellQuote(id))
		} else {
			layout.note(plugin.Name, "OpenClaw runs its JavaScript once it is enabled. Run: openclaw plugins enable %s", schema.ShellQuote(id))
		}
	}
	return layout, nil
}

// noteLimits warns of the counts past which OpenClaw silently leaves skills out.
func (h *openClaw) noteLimits(layout *Layout, plugins []schema.Installed) {
	skills := 0
	for _, plugin := range plugins {
		skills += len(plugin.Skills)
	}
	var passed []string
	for key, limit := range map[string]float64{"maxSkillsInPrompt": 150, "maxSkillsLoadedPerSource": 200, "maxCandidatesPerRoot": 300} {
		if own, ok := h.config.get("skills", "limits", key).(float64); ok {
			limit = own
		}
		if float64(skills) > limit {
			passed = append(passed, fmt.Sprintf("  openclaw config set skills.limits.%s %d", key, skills))
		}
	}
	if slices.Sort(passed); len(passed) > 0 {
		layout.note("", "OpenClaw may leave some of these %d skills out. Choose fewer with skills = [...], or raise its limits:\n%s", skills, strings.Join(passed, "\n"))
	}
}

func (h *openClaw) ServicePath() []string {
	if h.System.OS() == "darwin" {
		return []string{"/opt/homebrew/bin", "/opt/homebrew/sbin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"}
	}
	managers := h.inHome(".volta/bin", ".asdf/shims", ".bun/bin", ".nix-profile/bin", ".nvm/current/bin",
		".local/share/fnm/aliases/default/bin", ".local/share/fnm/current/bin", ".fnm/aliases/default/bin", ".fnm/current/bin",
		".local/share/pnpm/bin", ".local/share/pnpm")
	return slices.Concat([]string{"/usr/local/bin", "/usr/bin", "/bin"}, h.userBinDirs(), managers)
}
