package flake

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"clawd/schema"
)

// recipe returns the recipe whose output holds p, or the zero value.
func (r *reader) recipe(p schema.Path) schema.Recipe {
	id, _, _ := p.Out()
	return r.recipes[id]
}

func unique[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// gather drops what a result repeats, and gives it the recipes that it reaches.
func (r *reader) gather(result *Result) error {
	result.Skills, result.Packages = unique(result.Skills), unique(result.Packages)
	result.Needs.RequiredEnv = unique(result.Needs.RequiredEnv)
	roots := slices.Concat(result.Skills, result.Packages)
	for _, native := range result.Native {
		roots = append(roots, native.Dir)
	}
	result.Recipes = schema.Recipes{}
	for _, root := range roots {
		if err := r.reach(result.Recipes, root); err != nil {
			return err.At(result.Pos)
		}
	}
	return nil
}

// downloads reports whether a package is made from a ready-made download, which is likely to suit one system only.
func (r *reader) downloads(p schema.Path) bool {
	reached := schema.Recipes{}
	return r.reach(reached, p) == nil &&
		slices.ContainsFunc(slices.Collect(maps.Values(reached)), func(recipe schema.Recipe) bool { return recipe.Download != nil })
}

// refuseDataFile stops at a path into a nixpkgs package, of which the machine supplies only the commands.
func refuseDataFile(recipe schema.Recipe, after string) *schema.Error {
	for _, folder := range []string{"/etc/", "/share/", "/libexec/", "/lib/node_modules/"} {
		if recipe.System != nil && strings.HasPrefix(after, folder) {
			return unmodelled("the files in " + strings.Trim(folder, "/") + " of pkgs." + recipe.System.Attr)
		}
	}
	return nil
}

// reach adds the recipes that a path depends on. Strings can be forged, so it
// also refuses a mention of a tree or an output that this evaluation was not given.
func (r *reader) reach(reached schema.Recipes, root schema.Path) *schema.Error {
	const idLength = 32
	for pending := []string{string(root)}; len(pending) > 0; {
		text := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if err := r.spend(len(text)); err != nil {
			return schema.Problems(err)[0]
		}
		if strings.Contains(text, modelRoot) {
			return unmodelled("a build that uses the files of nixpkgs or of another modelled input")
		}
		for _, rest := range strings.Split(text, schema.StoreRoot)[1:] {
			if !slices.ContainsFunc(slices.Collect(maps.Keys(r.files.trees)), func(entry string) bool { return strings.HasPrefix(rest, entry) }) {
				return schema.Errorf("a package refers to a tree that is outside the plugin and its inputs")
			}
		}
		for _, rest := range strings.Split(text, schema.OutRoot)[1:] {
			id := schema.RecipeID(rest[:min(idLength, len(rest))])
			recipe, made := r.recipes[id]
			if err := refuseDataFile(recipe, rest[len(id):]); err != nil {
				return err
			}
			if _, seen := reached[id]; seen || strings.HasPrefix(schema.OutRoot+string(id), schema.SelfOut) {
				continue
			}
			if !made {
				return schema.Errorf("a package refers to an output that the flake does not define")
			}
			reached[id] = recipe
			data, _ := json.Marshal(recipe) //nolint:errchkjson // a recipe always encodes
			pending = append(pending, string(data))
		}
	}
	return nil
}
