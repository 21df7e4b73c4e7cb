package nixcli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"sync"

	"clawd/generations/store"
	"clawd/resolve/flake"
	"clawd/schema"
)

// report is what report.nix yields.
type report struct {
	Status                     string // "ok", "absent" or "unavailable"
	Name, Version, Description string
	Skills                     []location
	Packages                   []struct{ Name, Version string }
	SystemPackages             []string
	Needs                      schema.Needs
	Plugins                    []struct {
		ID   string
		Path location
	}
}

// location is a path in the plugin's tree, or elsewhere in Nix's store.
type location struct{ Tree, Built string }

// Read has the installed Nix evaluate the contract of the flake in dir, and
// builds nothing. The flake sees rev as self.rev. Packages, and skills that lie
// outside the tree, become recipes for [Build].
func Read(ctx context.Context, st *store.Store, dir schema.Path, rev string, system schema.System, offline bool) (*flake.Result, error) {
	r, err := newRunner(st, dir, rev, offline, io.Discard)
	if err != nil {
		return nil, err
	}
	rep, err := r.report(ctx, system)
	switch {
	case err != nil:
		return nil, err
	case rep.Status == "absent":
		return nil, flake.ErrNoContract
	case rep.Status == "unavailable":
		return nil, r.unavailable(ctx, system)
	}

	result := &flake.Result{
		Name: rep.Name, Version: rep.Version, Description: rep.Description,
		Needs: rep.Needs, Recipes: schema.Recipes{}, Pos: r.file,
	}
	item := func(list string, i int) *schema.NixBuild {
		return &schema.NixBuild{Flake: dir, Rev: rev, Attr: fmt.Sprintf("(builtins.elemAt (%s).%s %d)", contractFor(system), list, i)}
	}
	for i, pkg := range rep.Packages {
		result.Version = cmp.Or(result.Version, pkg.Version)
		result.Packages = append(result.Packages, result.Recipes.Add(schema.Recipe{Name: pkg.Name, Version: pkg.Version, Nix: item("packages", i)}))
	}
	for _, attr := range rep.SystemPackages {
		result.Packages = append(result.Packages, result.Recipes.Add(schema.Recipe{Name: attr, System: &schema.SystemPackage{Attr: attr}}))
	}
	for i, at := range rep.Skills {
		skill, err := at.path(result, item("skills", i))
		if err != nil {
			return nil, err
		}
		result.Skills = append(result.Skills, skill)
	}
	for i, native := range rep.Plugins {
		b := item("plugins", i)
		b.Attr += ".path"
		folder, err := native.Path.path(result, b)
		if err != nil {
			return nil, err
		}
		result.Native = append(result.Native, flake.Native{ID: native.ID, Dir: folder})
	}
	return result, nil
}

func contractFor(system schema.System) string { return "contract flake " + quote(string(system)) }

func (r *runner) report(ctx context.Context, system schema.System) (report, error) {
	var rep report
	err := r.eval(ctx, &rep, "report flake ("+contractFor(system)+")", system, "--option", "allow-import-from-derivation", "false")
	return rep, err
}

// unavailable names the systems that the flake does support.
func (r *runner) unavailable(ctx context.Context, system schema.System) error {
	var supported []schema.System
	for _, other := range schema.Systems() {
		if other == system {
			continue
		}
		if rep, err := r.report(ctx, other); err == nil && rep.Status == "ok" {
			supported = append(supported, other)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(supported) == 0 {
		return schema.Errorf("not available for %s, or for any other system that clawd runs on", system).At(r.file)
	}
	return schema.Unavailable(system, supported).At(r.file)
}

var storeHashes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-z]{32}-)+`) })

// path returns where the folder is in the tree, or adds b as the recipe that copies it out of Nix's store.
func (at location) path(result *flake.Result, b *schema.NixBuild) (schema.Path, error) {
	if at.Built == "" {
		if !filepath.IsLocal(path.Clean(at.Tree)) {
			return "", schema.Errorf("the contract has %q, which is outside the plugin", path.Clean(at.Tree)).At(result.Pos).
				Fixf("Use a path in the flake, or in a package.")
		}
		entry, _, _ := b.Flake.Tree()
		return schema.TreePath(entry).Join(at.Tree), nil
	}
	name := storeHashes().ReplaceAllString(path.Base(path.Clean(at.Built)), "")
	if name == "source" { // what Nix calls every fetched tree
		name = cmp.Or(result.Name, name)
	}
	if err := schema.CheckName("folder", name); err != nil {
		return "", err
	}
	b.Copy = path.Join("share", name)
	return result.Recipes.Add(schema.Recipe{Name: name, Nix: b}).Join(b.Copy), nil
}
