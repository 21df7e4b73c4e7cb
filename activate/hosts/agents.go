package hosts

import (
	"cmp"
	"path/filepath"
)

// kindAgents is the folder that Codex, Gemini CLI, Cursor and OpenCode share.
// A kind that clawd does not know is served in the same way, from its skills_dir.
const kindAgents = "agents"

// locateAgents names no config, as the folder belongs to no one program.
func locateAgents(env Env, stateDir string) (string, []string) {
	return cmp.Or(stateDir, filepath.Join(env.Home, ".agents")), nil
}

func openAgents(b base) Host {
	b.placeSkills(".agents/skills", filepath.Join(b.state, "skills"))
	b.state = cmp.Or(b.block.SkillsDir, b.state)
	return &b
}
