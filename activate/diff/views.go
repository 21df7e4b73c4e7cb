package diff

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clawd/activate"
	"clawd/build"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/schema"
)

// Installed returns the plugins of a generation or a plan.
func Installed(st *store.Store, plugins []schema.Installed) []Plugin {
	views := make([]Plugin, len(plugins))
	for i, in := range plugins {
		v := Plugin{
			Name: in.Name, Source: in.Source, Rev: in.Rev, Commands: in.Commands, Needs: in.Needs,
			Identity: fmt.Sprint(in.Entry, in.PassEnv, in.Override, in.Env, in.Secrets),
			Skills:   make(map[string]string, len(in.Skills)), Variables: wiring(in),
		}
		for _, skill := range in.Skills {
			v.Skills[skill.Folder] = ""
			if in.Entry != "" {
				v.Skills[skill.Folder] = filepath.Join(st.Path(store.Entry(in.Entry)), "skills", skill.Folder)
			}
		}
		if in.Entry == "" {
			v.Packages = []string{in.Name}
		} else {
			v.Settings = filepath.Join(st.Path(store.Entry(in.Entry)), "config", "config.json")
		}
		views[i] = v
	}
	return views
}

func wiring(in schema.Installed) map[string]string {
	all := map[string]string{}
	for name, value := range in.Env {
		all[name] = "env " + value
	}
	for name, file := range in.Secrets {
		all[name] = "secrets " + file
	}
	for _, name := range in.PassEnv {
		all[name] = "pass_env"
	}
	return all
}

// Pinned returns a plugin as its pin and contract describe it.
func Pinned(st *store.Store, builder *build.Builder, p *resolve.Plugin) Plugin {
	v := Plugin{
		Name: p.Config.Name, Source: activate.SourceOf(p.Config), Rev: activate.RevOf(p.Pin),
		Identity: PinIdentity(p.Pin), Modules: modules(p.Pin),
		Skills: map[string]string{},
	}
	c := p.Contract
	if c == nil {
		return v
	}
	var skills []schema.Skill
	for _, skill := range c.Skills {
		if p.Config.Skills.Selects(skill.Folder, skill.Meta.Name) {
			skills = append(skills, skill)
			v.Skills[skill.Folder], _ = st.Real(skill.Dir) // one that cannot be found is compared by name
			entry, _, _ := skill.Dir.Tree()
			v.SkillRoot = st.Path(store.Entry(entry))
		}
	}
	v.Commands = slices.Sorted(maps.Keys(c.Bin))
	for _, pkg := range c.Packages {
		id, _, _ := pkg.Out()
		switch recipe := c.Recipes[id]; {
		case recipe.System != nil:
		case recipe.Phases != nil && recipe.Phases.Go != nil && len(recipe.Phases.Go.Packages) > 0:
			v.Packages = append(v.Packages, recipe.Name+" ("+strings.Join(recipe.Phases.Go.Packages, " ")+")")
		default:
			v.Packages = append(v.Packages, recipe.Name)
		}
	}
	v.Needs = activate.DeclaredNeeds(c, skills, activate.PackageNeeds(builder, c), v.Commands)
	return v
}

func modules(pin schema.Pin) []string {
	all := map[string]bool{}
	for _, tree := range pin.Deps {
		for place, text := range tree {
			var pkg struct{ Version string }
			if i := strings.LastIndex(place, "node_modules/"); i >= 0 && json.Unmarshal(text, &pkg) == nil {
				all[place[i+len("node_modules/"):]+"@"+pkg.Version] = true
			}
		}
	}
	return slices.Collect(maps.Keys(all))
}

// PinIdentity differs whenever the pin does.
func PinIdentity(pin schema.Pin) string {
	text, _ := json.Marshal(pin) //nolint:errchkjson // its raw parts were parsed as JSON
	return string(text)
}
