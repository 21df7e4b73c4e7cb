package schema

import (
	"bytes"
	"encoding/json"
)

// InstalledName is the file in each generation that lists its plugins, as a JSON array of Installed.
const InstalledName = "plugins.json"

// Installed describes a plugin in a generation. It holds no secret, only the paths of their files.
type Installed struct {
	Name        string `json:"name"`
	Source      string `json:"source"`
	Rev         string `json:"rev,omitempty"` // a commit or an npm version; "" for a folder
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	Dev         bool   `json:"dev,omitempty"` // a checkout stands in for the pinned source
	// Snapshot is the store entry that holds the copy of a folder.
	Snapshot string `json:"snapshot,omitempty"`

	// Entry is the store entry behind extensions/<Name>: plugin.json, skills/, bin/ and config/.
	Entry    string           `json:"entry"`
	Commands []string         `json:"commands,omitempty"`
	Skills   []InstalledSkill `json:"skills,omitempty"`
	Needs    Needs            `json:"needs"`

	Env      map[string]string `json:"env,omitempty"`
	Secrets  map[string]string `json:"secrets,omitempty"` // variable → file, read at each call
	PassEnv  []string          `json:"passEnv,omitempty"`
	Override []string          `json:"override,omitempty"`

	// Tools are the absolute paths, in the store, of its ClusterSpace tool files.
	Tools []string `json:"tools,omitempty"`
	// NativeIDs maps a host kind to the plugin's id there. The generation then has
	// native/<Name>, the package's folder, whose top-level names are NativeFiles.
	NativeIDs   map[string]string `json:"nativeIds,omitempty"`
	NativeFiles []string          `json:"nativeFiles,omitempty"`
}

// InstalledSkill is a skill at skills/<Folder> in a generation.
type InstalledSkill struct {
	Folder string `json:"folder"`
	Name   string `json:"name"` // from the frontmatter; the hosts match by it
}

// MarshalInstalled returns the JSON array with each plugin on a line of its own.
func MarshalInstalled(plugins []Installed) []byte {
	lines := make([][]byte, len(plugins))
	for i, plugin := range plugins {
		lines[i], _ = json.Marshal(plugin) // strings always encode
	}
	return append(append([]byte("[\n"), bytes.Join(lines, []byte(",\n"))...), "\n]\n"...)
}

// ParseInstalled reads what MarshalInstalled wrote, less the plugins that the list
// except has too. That makes comparing two lists cost as much as their difference.
func ParseInstalled(list, except []byte) ([]Installed, error) {
	skip := map[string]bool{"": true}
	for line := range bytes.Lines(except) {
		skip[string(bytes.TrimRight(line, ",\n"))] = true
	}
	skip["["], skip["]"] = true, true
	var plugins []Installed
	for line := range bytes.Lines(list) {
		if line = bytes.TrimRight(line, ",\n"); !skip[string(line)] {
			plugins = append(plugins, Installed{})
			if err := json.Unmarshal(line, &plugins[len(plugins)-1]); err != nil {
				return nil, err
			}
		}
	}
	return plugins, nil
}
