package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"

	"clawd/resolve/flake"
	"clawd/resolve/nixcli"
	"clawd/schema"
)

func (r *reader) readFlake(ctx context.Context) (err error) {
	var result *flake.Result
	if r.opt.UseNix {
		result, err = nixcli.Read(ctx, r.opt.Store, r.c.Root, r.opt.Rev, r.opt.System, r.opt.Offline)
	} else {
		result, err = flake.Read(ctx, r.c.Root, r.opt.Rev, r.opt.Options)
	}
	if err != nil {
		return err
	}
	c := r.c
	c.Origin, c.Name, c.Version, c.Description = "flake.nix", result.Name, result.Version, result.Description
	c.Packages, c.Needs = result.Packages, result.Needs
	maps.Copy(c.Recipes, result.Recipes)

	var skills []found
	var problems []error
	for _, dir := range result.Skills {
		if _, _, built := dir.Out(); built {
			c.BuiltSkills = append(c.BuiltSkills, dir)
			continue
		}
		more, err := r.flakeSkills(dir)
		skills, problems = append(skills, more...), append(problems, err)
	}
	return placed(errors.Join(append(problems, r.addSkills(skills))...), func() schema.Pos { return result.Pos })
}

// flakeSkills reads a path in the plugin's own tree, or in that of one of its inputs.
func (r *reader) flakeSkills(dir schema.Path) ([]found, error) {
	entry, rel, _ := dir.Tree()
	f := r.files
	if schema.TreePath(entry) != r.as {
		var err error
		if f, rel, err = openFiles(r.opt.Store, dir); err != nil {
			return nil, err
		}
	}
	skills, notes, err := f.skillsAt(path.Clean(rel), cmp.Or(r.c.Name, r.opt.Name))
	r.c.Notes = append(r.c.Notes, notes...)
	return skills, err
}

// buildByFlake takes commands from the flake's default package, or returns flake.ErrNoPackage.
func (r *reader) buildByFlake(ctx context.Context, bins map[string]string) error {
	if !r.hasFlake() {
		return flake.ErrNoPackage
	}
	var out schema.Path
	if r.opt.UseNix {
		out = r.addRecipe(schema.Recipe{Nix: &schema.NixBuild{Flake: r.c.Root, Rev: r.opt.Rev, Attr: fmt.Sprintf("flake.packages.%q.default", r.opt.System)}})
	} else {
		result, err := flake.DefaultPackage(ctx, r.c.Root, r.opt.Rev, r.opt.Options)
		if err != nil {
			return err
		}
		if len(result.Packages) == 0 {
			return flake.ErrNoPackage
		}
		out = result.Packages[0]
		maps.Copy(r.c.Recipes, result.Recipes)
	}
	for name, rel := range bins {
		r.c.Bin[name] = out.Join("bin", path.Base(rel))
	}
	return nil
}
