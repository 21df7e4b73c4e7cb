package resolve

import (
	"context"
	"maps"
	"slices"

	"clawd/resolve/npm"
	"clawd/schema"
)

// pinDeps makes the pin hold a dependency tree for each package that has no
// lockfile of its own, and no other tree.
func (j *job) pinDeps(ctx context.Context, t trees, c *schema.Contract, update bool) error {
	if j.opt.SkipDeps {
		return nil
	}
	wanted := j.unlocked(c)
	if t.published != "" { // other systems may use it though this one does not
		published, err := j.readPublished(ctx, t, j.System)
		if err != nil {
			return err
		}
		maps.Copy(wanted, j.unlocked(published))
	}
	deps := map[string]schema.NPMTree{}
	if j.Pin.NPM != nil && t.published == "" {
		maps.Copy(deps, j.Pin.Deps)
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		phases := wanted[key]
		dir, err := j.Store.Real(phases.Src)
		if err != nil {
			return err
		}
		tree, pinned := j.Pin.Deps[key]
		if pinned && j.Folders != nil {
			pinned = npm.Covers(dir, phases.NPM.Script != "", tree) // a checkout's package.json changes under its pin
		}
		if !pinned || update {
			if j.opt.Frozen {
				return stale("the npm dependencies of " + key + " have no pin")
			}
			j.Progress.Report(j.Config.Name, "pinning npm dependencies")
			if tree, err = j.NPM.LockDeps(ctx, dir, phases.NPM.Script != ""); err != nil {
				return err
			}
		}
		deps[key] = tree
	}
	j.Pin.Deps = nil
	if len(deps) > 0 {
		j.Pin.Deps = deps
	}
	return nil
}

// unlocked returns the npm builds that depend on a pinned tree, by its name,
// less those of skills that the user did not choose.
func (j *job) unlocked(c *schema.Contract) map[string]*schema.Phases {
	builds := map[string]*schema.Phases{}
	unchosen := map[schema.Path]bool{}
	for _, skill := range c.Skills {
		if skill.Modules != "" && !j.Config.Skills.Selects(skill.Folder, skill.Meta.Name) {
			unchosen[skill.Modules] = true
		}
	}
	for id, recipe := range c.Recipes {
		if p := recipe.Phases; p != nil && p.NPM != nil && p.NPM.Deps != "" && !unchosen[schema.OutPath(id)] {
			builds[p.NPM.Deps] = p
		}
	}
	return builds
}
