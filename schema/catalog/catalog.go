// Package catalog lists the first-party plugins. It holds pins and what a user
// needs in order to choose; the skills and recipes stay upstream.
package catalog

import (
	_ "embed"
	"encoding/json"
	"strings"

	"clawd/schema"
)

//go:embed catalog.json
var data []byte

// Entry is one first-party plugin.
type Entry struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Systems     []schema.System `json:"systems"`
	Commands    []string        `json:"commands"`
	Needs       schema.Needs    `json:"needs"` // the contract's and the skills' together
	// Pin names a folder in git. On the systems in Pin.NPM that folder gives only
	// the skills, and the package gives the commands.
	Pin schema.Pin `json:"pin"`
}

// All returns the entries in order of name. They are the caller's to change.
func All() []Entry {
	var entries []Entry
	if err := json.Unmarshal(data, &entries); err != nil {
		panic(err) // the file is embedded, and the tests read it
	}
	return entries
}

// Find returns the entry with a name, in any letter case.
func Find(name string) (Entry, error) {
	var names []string
	suggestion := ""
	for _, entry := range All() {
		if strings.EqualFold(entry.Name, strings.TrimSpace(name)) {
			return entry, nil
		}
		names = append(names, entry.Name)
		for _, command := range entry.Commands {
			if strings.EqualFold(command, name) {
				suggestion = entry.Name
			}
		}
	}
	if suggestion == "" {
		suggestion = schema.Nearest(name, names)
	}
	problem := schema.Errorf("there is no first-party plugin %q", name)
	if suggestion != "" {
		return Entry{}, problem.Fixf("Did you mean %q? `clawd list --available` shows them all.", suggestion)
	}
	return Entry{}, problem.Fixf("Use one of: %s.", strings.Join(names, ", "))
}
