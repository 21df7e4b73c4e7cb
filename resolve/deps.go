package resolve

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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
		if update {
			tree, pinned = nil, false
		}
		if pinned && j.Folders != nil {
			pinned = npm.Covers(dir, phases.NPM.Script != "", tree) // a checkout's package.json changes under its pin
		}
		if !pinned {
			if j.opt.Frozen {
				return stale("it has no pin for what " + path.Join(key, "package.json") + " depends on")
			}
			j.Progress.Report(j.Config.Name, "pinning the dependencies in "+path.Join(key, "package.json"))
			if tree, err = j.NPM.LockDeps(ctx, dir, phases.NPM.Script != "", tree); err != nil {
				return npm.InFolder(key, err)
			}
		}
		deps[key] = tree
	}
	j.Pin.Deps = nil
	if len(deps) > 0 {
		j.Pin.Deps = deps
	}
	if j.Contract == nil || j.Config.AllowScripts {
		return nil
	}
	return j.noteScripts()
}

// noteScripts names the packages that may not work because their install scripts do not run.
func (j *job) noteScripts() error {
	var names []string
	for _, phases := range j.npmBuilds(j.Contract) {
		if _, _, inTree := phases.Src.Tree(); !inTree {
			continue // only a build reveals it
		}
		dir, err := j.Store.Real(phases.Src)
		if err != nil {
			return err
		}
		names = append(names, npm.Scripted(dir, j.Pin.Deps[phases.NPM.Deps], j.System)...)
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 0 {
		noted := *j.Contract // the memo holds the original
		noted.Notes = append(slices.Clip(noted.Notes), fmt.Sprintf(
			"the npm install scripts of %s are not run. If it needs them, add allow_scripts = true to its block.", strings.Join(names, ", ")))
		j.Contract = &noted
	}
	return nil
}

// unlocked returns the npm builds that depend on a pinned tree, by its name.
func (j *job) unlocked(c *schema.Contract) map[string]*schema.Phases {
	builds := map[string]*schema.Phases{}
	for _, p := range j.npmBuilds(c) {
		if p.NPM.Deps != "" {
			builds[p.NPM.Deps] = p
		}
	}
	return builds
}

// npmBuilds returns a contract's npm builds, less those of skills that the user did not choose.
func (j *job) npmBuilds(c *schema.Contract) (builds []*schema.Phases) {
	chosen := map[schema.Path]bool{}
	for _, skill := range c.Skills {
		if skill.Modules != "" && j.Config.Skills.Selects(skill.Folder, skill.Meta.Name) {
			chosen[skill.Modules] = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.Recipes)) {
		if p := c.Recipes[id].Phases; p != nil && p.NPM != nil && (!p.NPM.DepsOnly || chosen[schema.OutPath(id)]) {
			builds = append(builds, p)
		}
	}
	return builds
}
