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
	if _, err := r.file(join(r.dir, "flake.nix")); err != nil {
		return err
	}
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
	problems := []error{r.flakeNative(result.Native)}
	if c.Name != "" {
		problems = append(problems, schema.CheckName("plugin", c.Name))
	}
	c.Needs.Clean(func(err error, _ ...string) { problems = append(problems, err) })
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

// flakeNative takes the extension that the contract lists for OpenClaw to load.
func (r *reader) flakeNative(listed []flake.Native) error {
	if len(listed) == 0 {
		if r.hasNativeManifest() {
			r.note("left out the host extension: the flake's contract does not list it in plugins")
		}
		return nil
	}
	native := listed[0]
	if len(listed) > 1 {
		return schema.Errorf("the contract lists %d plugins, and a source can have one host extension", len(listed)).
			Fixf("Give each extension a flake of its own.")
	}
	if _, ok := schema.LocalPath(native.ID); !ok {
		return schema.Errorf("the entry of plugins has no valid id").Fixf("Give it the id from its openclaw.plugin.json.")
	}
	r.c.Native = &schema.Native{Dir: native.Dir, IDs: map[string]string{"openclaw": native.ID}}
	if _, _, built := native.Dir.Out(); built {
		return nil
	}
	f, rel, err := r.filesOf(native.Dir)
	if err == nil {
		_, err = f.file(join(rel, "openclaw.plugin.json"))
	}
	return err
}

// filesOf is openFiles, which reuses the plugin's own tree.
func (r *reader) filesOf(p schema.Path) (*files, string, error) {
	if entry, rel, _ := p.Tree(); schema.TreePath(entry) == r.as {
		return r.files, path.Clean(rel), nil
	}
	return openFiles(r.opt.Store, p)
}

// flakeSkills reads a path in the plugin's own tree, or in that of one of its inputs.
func (r *reader) flakeSkills(dir schema.Path) ([]found, error) {
	f, rel, err := r.filesOf(dir)
	if err != nil {
		return nil, err
	}
	skills, notes, err := f.skillsAt(rel, cmp.Or(r.c.Name, r.opt.Name))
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
