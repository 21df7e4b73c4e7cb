package schema

// Contract is what a plugin offers and needs on one system, whichever way it says so.
type Contract struct {
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	Origin      string `json:"origin"` // "plugin.json", "flake.nix" or "convention"
	Root        Path   `json:"root"`   // the plugin's folder

	Skills []Skill `json:"skills,omitempty"`
	// BuiltSkills are skill folders inside a package, which only a build reveals.
	BuiltSkills []Path `json:"builtSkills,omitempty"`

	// Bin has the commands that are known by name: ready-made files, or files in a package.
	Bin map[string]Path `json:"bin,omitempty"`
	// Packages are outputs whose whole bin folder becomes commands. A
	// SystemPackage here is a need, and adds no command.
	Packages []Path  `json:"packages,omitempty"`
	Recipes  Recipes `json:"recipes,omitempty"`

	Needs Needs `json:"needs"`

	// Tools are ClusterSpace tool files. They lie in a package where they have npm dependencies.
	Tools []Path `json:"tools,omitempty"`
	// Native is set for a plugin that a host loads as JavaScript.
	Native *Native `json:"native,omitempty"`

	// Defaults and SettingsSchema are config/defaults.json and config/schema.json, where they exist.
	Defaults       Path `json:"defaults,omitempty"`
	SettingsSchema Path `json:"settingsSchema,omitempty"`

	// Notes tell the user what was left out, and why.
	Notes []string `json:"notes,omitempty"`
}

// Native describes a host's own kind of plugin.
type Native struct {
	Dir Path `json:"dir"` // the package's folder, with its node_modules
	// IDs maps a host kind to the id in the manifest that the plugin ships for it.
	IDs map[string]string `json:"ids"`
}

// Skill is one folder with a SKILL.md.
type Skill struct {
	Dir    Path      `json:"dir"`
	Folder string    `json:"folder"` // the name that it is installed under
	File   string    `json:"file"`   // SKILL.md, in the letter case that the plugin uses
	Meta   SkillMeta `json:"meta"`
	// Modules is the package with the skill's own npm dependencies, if it has any.
	Modules Path `json:"modules,omitempty"`
	// Problem is why the skill cannot be installed. It stops only a user who chooses this skill.
	Problem *Error `json:"problem,omitempty"`
}

// SkillMeta is what clawd reads from SKILL.md's frontmatter.
type SkillMeta struct {
	Name       string   `json:"name"`
	OS         []string `json:"os,omitempty"` // as the hosts spell them: "darwin", "linux", "win32"
	Bins       []string `json:"bins,omitempty"`
	AnyBins    []string `json:"anyBins,omitempty"`
	Env        []string `json:"env,omitempty"`
	PrimaryEnv string   `json:"primaryEnv,omitempty"`
	Key        string   `json:"key,omitempty"` // skillKey: its name in a host's skills.entries, if not Name
}
