package hosts

import (
	"path/filepath"
	"slices"

	"clawd/schema"
)

const kindClaude = "claude"

// claude is Claude Code.
type claude struct {
	base
	settings []settings
}

func locateClaude(env Env, stateDir string) (string, []string) {
	if stateDir == "" {
		stateDir = env.pathSetting("CLAUDE_CONFIG_DIR", filepath.Join(env.Home, ".claude"))
	}
	return stateDir, []string{filepath.Join(stateDir, "settings.json")}
}

func openClaude(b base) Host {
	h := &claude{base: b}
	personal := filepath.Join(h.state, "skills")
	h.placeSkills(".claude/skills", personal)
	files := h.configs
	if h.project != "" {
		files = append(files, filepath.Join(h.project, ".claude/settings.json"), filepath.Join(h.project, ".claude/settings.local.json"))
		// A personal skill wins over a project's.
		h.rankings = [][]skillRoot{{{dir: personal, depth: 1}}}
	}
	for _, file := range files {
		read, err := h.readSettings(file)
		if err != nil {
			h.err = err
		}
		h.settings = append(h.settings, read)
	}
	return h
}

func (h *claude) Supplies(variable string, _ schema.SkillMeta) bool {
	return slices.ContainsFunc(h.settings, func(s settings) bool { return s.text("env", variable) != "" })
}
