package flake

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

func (f *fields) addPackage(result *Result, name string, v nix.Value) {
	if set, ok := v.(*nix.Attrs); ok && f.err == nil && !f.available(set) {
		f.fail(otherSystem(f.pos(name), "a package's meta.platforms leaves out %s", f.System))
	}
	out := f.path(name, v)
	if f.err != nil {
		return
	}
	if f.foreign[out] && f.downloads(out) {
		f.fail(otherSystem(f.pos(name), "the flake takes a download from the packages of a system other than %s", f.System))
	}
	// Joining the machine's packages would install commands that hide the machine's own.
	parts := []schema.Path{out}
	if recipe := f.recipe(out); recipe.Phases != nil {
		machine := slices.DeleteFunc(slices.Clone(recipe.Phases.Join), func(part schema.Path) bool { return f.recipe(part).System == nil })
		switch {
		case len(machine) == 0:
		case recipe.Phases.Env["buildCommand"] == "":
			parts = recipe.Phases.Join
		default:
			parts[0] = f.recipes.Add(withoutCommandsOf(machine, recipe.Name, out))
		}
	}
	result.Packages = append(result.Packages, parts...)
	result.Version = cmp.Or(result.Version, f.recipe(out).Version)
}

// withoutCommandsOf is a view of a join, less the commands that it took from some parts and left as they were.
// They stay in the join itself, where its wrappers look for them.
func withoutCommandsOf(parts []schema.Path, name string, join schema.Path) schema.Recipe {
	var script strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&script, `for file in %s/bin/*; do link=$out/bin/${file##*/}; if [ "$link" -ef "$file" ]; then rm "$link"; fi; done`+"\n", part)
	}
	return schema.Recipe{Name: name, Phases: &schema.Phases{Join: []schema.Path{join}, Env: map[string]string{"buildCommand": script.String()}}}
}

// available consults meta.platforms. Nothing else in meta is evaluated, and
// what cannot be read as a list of systems rules nothing out.
func (r *reader) available(pkg *nix.Attrs) bool {
	system, ok := string(r.System), true
	f := &fields{reader: r, set: pkg}
	f.child("meta", func(meta *fields) {
		allowed, banned := meta.texts("platforms"), meta.texts("badPlatforms")
		ok = (len(allowed) == 0 || slices.Contains(allowed, system)) && !slices.Contains(banned, system)
	})
	return ok || f.err != nil
}

func (r *reader) defaultPackage(root *node) (*Result, error) {
	if _, err := root.load(); err != nil {
		return nil, err
	}
	f := &fields{reader: r, set: root.outputs}
	var v nix.Value
	result := &Result{Pos: f.pos("packages")}
	f.child("packages", func(systems *fields) {
		systems.child(string(r.System), func(packages *fields) { v, result.Pos = packages.get("default"), packages.pos("default") })
	})
	if v == nil {
		f.child("defaultPackage", func(systems *fields) { v = systems.get(string(r.System)) })
	}
	if f.err == nil && v == nil {
		return nil, ErrNoPackage
	}
	f.addPackage(result, "packages", v)
	if f.err != nil {
		return nil, f.err
	}
	result.Name = r.recipe(result.Packages[0]).Name
	return result, nil
}
