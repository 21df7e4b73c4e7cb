package schema

import "encoding/json"

// The names of the two files that a user keeps.
const (
	ConfigName = "clawd.hcl"
	LockName   = "clawd.lock"
)

// Config is a parsed clawd.hcl. Every path in it is absolute.
type Config struct {
	Path    string // of the file, with links resolved
	Text    []byte // the file, byte for byte
	BinDir  string // "" means the default for the scope
	Project bool   // scope = "project"
	Mirrors map[string]string
	Hosts   []HostConfig
	Plugins []PluginConfig // sorted by name
}

// HostConfig is a host block.
type HostConfig struct {
	Kind      string
	StateDir  string
	SkillsDir string
	Pos       Pos
}

// PluginConfig is a plugin or first_party block.
type PluginConfig struct {
	Name       string
	FirstParty bool
	Source     Source // the zero value for a first-party plugin
	Enable     bool

	Env      map[string]string // a leading "~/" is expanded, and so is a relative *_FILE value
	Secrets  map[string]string // variable → file
	PassEnv  []string
	Settings json.RawMessage // an object, or nil

	Skills   Globs // nil means all
	Commands Globs // nil means all
	Without  Globs
	Writable []string
	Override []string

	AllowScripts bool
	UseNix       bool // builder = "nix"

	Pos     Pos            // of the block's header
	AttrPos map[string]Pos // of each attribute that is set
}

// PosOf returns the position of an attribute, or of the block where it is not set.
func (p *PluginConfig) PosOf(attr string) Pos {
	if pos, ok := p.AttrPos[attr]; ok {
		return pos
	}
	return p.Pos
}
