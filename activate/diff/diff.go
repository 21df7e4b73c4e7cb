// Package diff says what differs between two sets of plugins, whether they are
// generations, plans, or pins that nothing has been built from.
package diff

import (
	"maps"
	"reflect"
	"slices"

	"clawd/schema"
)

// Plugin is what can be compared of a plugin.
type Plugin struct {
	Name, Source, Rev string
	// Identity differs whenever anything installed does.
	Identity  string
	Commands  []string
	Packages  []string          // those not built, whose commands are not known
	Skills    map[string]string // installed name → folder on disk; "" if it is not there
	SkillRoot string            // the tree that links in Skills may point into; "" for each skill's own folder
	Needs     schema.Needs
	Modules   []string          // pinned npm dependencies, as name@version
	Variables map[string]string // name → how it is wired
	Settings  string            // the file that has them, if it has any
}

// Kind is what happened to a plugin.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Changed Kind = "changed"
	Removed Kind = "removed"
)

// Names lists what came and what went.
type Names struct {
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Changed []string `json:"changed,omitempty"`
}

// Change is how one plugin differs.
type Change struct {
	Name      string `json:"name"`
	Kind      Kind   `json:"change"`
	Source    string `json:"source"`
	From      string `json:"from,omitempty"`
	To        string `json:"to,omitempty"`
	Commands  Names  `json:"commands,omitzero"`
	Packages  Names  `json:"packages,omitzero"`
	Skills    Names  `json:"skills,omitzero"`
	Needs     Names  `json:"needs,omitzero"`
	Modules   Names  `json:"dependencies,omitzero"`
	Variables Names  `json:"variables,omitzero"`
	Settings  Names  `json:"settings,omitzero"`
	Patch     string `json:"patch,omitempty"`

	Old Plugin `json:"-"`
	New Plugin `json:"-"`
}

// Compare lists the plugins that differ, by name. It reads nothing from disk.
func Compare(before, after []Plugin) []Change {
	byName := map[string]*Change{}
	for _, p := range before {
		byName[p.Name] = &Change{Name: p.Name, Kind: Removed, Source: p.Source, From: p.Rev, Old: p}
	}
	for _, p := range after {
		c := byName[p.Name]
		switch {
		case c == nil:
			byName[p.Name] = &Change{Name: p.Name, Kind: Added, Source: p.Source, To: p.Rev, New: p}
		case c.Old.Identity == p.Identity && c.From == p.Rev && c.Source == p.Source:
			delete(byName, p.Name)
		default:
			c.Kind, c.Source, c.To, c.New = Changed, p.Source, p.Rev, p
		}
	}
	changes := []Change{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		c := byName[name]
		if len(c.New.Packages) == 0 || len(c.Old.Packages) > 0 || c.Kind == Added { // else only one side knows its commands
			c.Commands, c.Packages = names(c.Old.Commands, c.New.Commands), names(c.Old.Packages, c.New.Packages)
		}
		c.Skills = names(slices.Collect(maps.Keys(c.Old.Skills)), slices.Collect(maps.Keys(c.New.Skills)))
		c.Modules = names(c.Old.Modules, c.New.Modules)
		c.Variables = entries(c.Old.Variables, c.New.Variables)
		c.Needs = names(needs(c.Old.Needs), needs(c.New.Needs))
		if len(c.New.Packages) > 0 { // what it used to bring is likely to come from the build again
			c.Needs.Added = minus(c.Needs.Added, c.Old.Commands)
		}
		changes = append(changes, *c)
	}
	return changes
}

func needs(n schema.Needs) []string {
	all := slices.Concat(n.RequiredEnv, n.Commands)
	for _, dir := range n.StateDirs {
		all = append(all, "~/"+dir)
	}
	return all
}

func names(before, after []string) Names {
	return Names{Added: minus(after, before), Removed: minus(before, after)}
}

// entries compares two maps, and gives only their keys: a value may be private.
func entries[V any](before, after map[string]V) Names {
	keys := slices.Sorted(maps.Keys(after))
	n := names(slices.Collect(maps.Keys(before)), keys)
	for _, key := range keys {
		if old, had := before[key]; had && !reflect.DeepEqual(old, after[key]) {
			n.Changed = append(n.Changed, key)
		}
	}
	return n
}

func minus(a, b []string) []string {
	b = slices.Sorted(slices.Values(b))
	return slices.DeleteFunc(slices.Sorted(slices.Values(a)), func(name string) bool {
		_, found := slices.BinarySearch(b, name)
		return found
	})
}
