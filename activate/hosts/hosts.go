// Package hosts knows where each kind of agent looks for plugins. It only reads:
// a Host says which links and files make a generation visible to the agent, and
// what in the agent's own settings bears on that.
package hosts

import (
	"path/filepath"
	"strings"

	"clawd/schema"
)

// Env is the machine that the hosts are on.
type Env struct {
	Home      string
	Getenv    func(string) string
	System    schema.System
	Current   string // the profile's link to its live generation
	ClawdHome string
}

// Host is one installed agent. Its settings are read once, when it is selected.
type Host interface {
	Kind() string
	// String names the kind and its folder, as in "openclaw (~/.openclaw)".
	String() string
	// Layout returns what the host needs in order to see the plugins. Where two
	// hosts share a folder, they spell it the same way.
	Layout(plugins []schema.Installed) (Layout, error)
	// Supplies reports whether the host's own settings give a skill the variable.
	// For the zero skill, it reports whether they give it to every command.
	Supplies(variable string, skill schema.SkillMeta) bool
	// EnvFile is the dotenv file where a user adds a variable, or "".
	EnvFile() string
	// Rivals returns the copies of these skills that the agent would take over ours.
	Rivals(skills []schema.InstalledSkill) ([]Rival, error)
	// ServicePath is the PATH that the host sets for itself as a service, or nil.
	ServicePath() []string
	// Watched lists the files and folders that the answers so far came from, absent ones too.
	Watched() []string
}

// Layout is a host's part of what a generation keeps outside itself.
type Layout struct {
	Links  map[string]string // absolute path → path in the generation
	Copies map[string][]byte // absolute path → content of a real file
	Nudges []string          // files to replace after each switch, so that a running host looks again
	Notes  []Note
}

// Note is a step that is left to the user. Plugin is "" if it concerns the whole host.
type Note struct {
	Plugin string
	Text   string
}

// Rival is a folder that holds another skill with the name of one of ours.
type Rival struct {
	Skill string // the name in the frontmatter
	Path  string
}

// setting returns a variable without the spaces around it, as the hosts read theirs.
func (e Env) setting(name string) string {
	if e.Getenv == nil {
		return ""
	}
	return strings.TrimSpace(e.Getenv(name))
}

// pathSetting returns the path in a variable, or fallback.
func (e Env) pathSetting(name, fallback string) string {
	if value := e.setting(name); value != "" {
		return e.expand(value)
	}
	return fallback
}

// expand makes a path from a host's settings absolute. The host takes a relative
// one from its working directory, which for a user's service is the home.
func (e Env) expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(e.Home, path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.Home, path)
}
