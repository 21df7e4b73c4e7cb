// Package contract reads what a plugin offers and needs. It takes the first of
// plugin.json, a flake with a contract attribute, and the layout of the tree.
// It runs none of the plugin's code, and follows no path out of the plugin's tree.
package contract

import (
	"context"
	"errors"

	"clawd/resolve/flake"
	"clawd/schema"
)

// Options says how to read a plugin.
type Options struct {
	flake.Options
	Rev     string // the flake's self.rev; "" for a folder
	Name    string // of the repo or folder, for a plugin that gives none
	UseNix  bool
	Offline bool
	// Published marks an npm tarball: it is already built, and has no dev dependencies.
	Published bool
	// SkillsOnly reads the skills by convention, and nothing else.
	SkillsOnly bool
}

// reader builds one contract. Its paths are relative to the root of the tree, not to the plugin's folder.
type reader struct {
	*files
	opt      Options
	dir      string // the plugin's folder
	c        *schema.Contract
	packages map[string]schema.Path // installed npm packages, by source folder
}

// Read returns the contract of the plugin in dir. The same tree and options give the same result.
func Read(ctx context.Context, dir schema.Path, opt Options) (*schema.Contract, error) {
	f, rel, err := openFiles(opt.Store, dir)
	if err != nil {
		return nil, err
	}
	r := &reader{files: f, opt: opt, packages: map[string]schema.Path{}}
	if r.dir, err = f.folder(rel); err != nil {
		return nil, err
	}
	r.c = &schema.Contract{Root: r.path(r.dir), Bin: map[string]schema.Path{}, Recipes: schema.Recipes{}}
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	if err := r.readSettings(); err != nil {
		return nil, err
	}
	if r.c.Name == "" {
		r.c.Name = opt.Name
	}
	for _, list := range []*[]string{&r.c.Needs.StateDirs, &r.c.Needs.RequiredEnv, &r.c.Needs.Commands} {
		if *list == nil {
			*list = []string{}
		}
	}
	return r.c, nil
}

func (r *reader) read(ctx context.Context) error {
	if r.opt.SkillsOnly {
		return r.readConvention()
	}
	if file := join(r.dir, schema.ManifestName); r.lstat(file) != absent {
		if err := r.readManifest(ctx, file); !errors.Is(err, schema.ErrForeignManifest) {
			return err
		}
	}
	if r.hasFlake() {
		if err := r.readFlake(ctx); !errors.Is(err, flake.ErrNoContract) {
			return err
		}
	} else if r.opt.UseNix {
		return schema.Errorf(`builder = "nix" needs a flake.nix, and the source has none`).Fixf("Remove the builder line from the plugin's block.")
	}
	return r.readConvention()
}

// hasFlake also holds for a broken link, which must not let a lesser contract stand in.
func (r *reader) hasFlake() bool {
	return !r.opt.Published && r.lstat(join(r.dir, "flake.nix")) != absent
}

func (r *reader) readSettings() error {
	for _, file := range []struct {
		name string
		into *schema.Path
	}{{"config/defaults.json", &r.c.Defaults}, {"config/schema.json", &r.c.SettingsSchema}} {
		if rel := join(r.dir, file.name); r.present(rel) {
			real, err := r.file(rel)
			if err != nil {
				return err
			}
			*file.into = r.path(real)
		}
	}
	return nil
}

func (r *reader) note(text string) { r.c.Notes = append(r.c.Notes, text) }
