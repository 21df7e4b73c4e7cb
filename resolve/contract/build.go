package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"clawd/resolve/flake"
	"clawd/schema"
)

// project is a Go module, Cargo package or npm package, and the commands that it can build.
type project struct {
	commands []string
	// add records the recipe for some of the commands, and returns where each will be.
	add func(commands []string, b *schema.Build) (map[string]schema.Path, error)
}

// build finds a recipe for the commands whose files are not in the source, given by name and path.
func (r *reader) build(ctx context.Context, m *schema.Manifest, bins map[string]string) error {
	b := m.Build
	switch {
	case len(bins) == 0 && b != nil && b.NPM != nil: // the commands are there, and load what its script makes
		dir := join(r.dir, b.NPM.Dir)
		pkg, err := r.namedPackage(dir, b.NPM.Script)
		r.install(dir, pkg, b.NPM.Script, b)
		return err
	case len(bins) == 0:
		return nil
	case b == nil:
		if err := r.buildByFlake(ctx, bins); !errors.Is(err, flake.ErrNoPackage) {
			return err
		}
		b = &schema.Build{}
	case len(b.Download) > 0:
		return r.download(b.Download, bins)
	case len(b.Script) > 0:
		r.buildByScript(b, bins)
		return nil
	}
	projects, err := r.projects(b, bins)
	if err != nil {
		return err
	}
	var offered []string
	for _, p := range projects {
		offered = append(offered, p.commands...)
	}
	wanted := map[string]string{} // our name → the project's
	var problems []error
	oneFile := countFiles(bins) == 1
	for _, name := range slices.Sorted(maps.Keys(bins)) {
		switch file := path.Base(bins[name]); {
		case len(problems) == maxProblems:
		case slices.Contains(offered, file):
			wanted[name] = file
		case slices.Contains(offered, name):
			wanted[name] = name
		case len(offered) == 1 && path.Ext(file) == "" && oneFile:
			wanted[name] = offered[0]
		default:
			problems = append(problems, r.unbuildable(name, bins[name], offered).At(m.PosOf("bin", name)))
		}
	}
	for _, p := range projects {
		commands := slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(wanted))), func(c string) bool { return !slices.Contains(p.commands, c) })
		if len(commands) == 0 {
			continue
		}
		built, err := p.add(commands, b)
		problems = append(problems, err)
		for name, command := range wanted {
			if file, ok := built[command]; ok {
				r.c.Bin[name] = file
				delete(wanted, name)
			}
		}
	}
	return errors.Join(problems...)
}

func countFiles(bins map[string]string) int {
	return len(slices.Compact(slices.Sorted(maps.Values(bins))))
}

func (r *reader) unbuildable(name, rel string, offered []string) *schema.Error {
	_, _, missing := r.find(join(r.dir, rel))
	err := schema.Errorf("command %q is at %s, which does not exist, and nothing builds it", name, rel).
		Fixf(`%s To have it built, add a "build" to %s.`, schema.Problems(missing)[0].Fix, schema.ManifestName)
	if len(offered) > 0 {
		return err.Detailf("The source builds: %s.", strings.Join(offered, ", "))
	}
	return err
}

// projects returns the one that b names, or else all that the plugin's folder has.
// bins are the paths of the commands that a plugin.json expects of them.
func (r *reader) projects(b *schema.Build, bins map[string]string) ([]project, error) {
	infer := b.Go == nil && b.Cargo == nil && b.NPM == nil
	var all []project
	var problems []error
	add := func(p project, err error) {
		all, problems = append(all, p), append(problems, err)
	}
	if b.Go != nil || infer && !r.opt.Published {
		add(r.goProject(b.Go))
	}
	if b.Cargo != nil || infer && !r.opt.Published && r.present(join(r.dir, "Cargo.toml")) {
		add(r.cargoProject(b.Cargo))
	}
	// A package.json beside a compiled project has its helper scripts, or downloads that same command.
	compiled := slices.ContainsFunc(all, func(p project) bool { return len(p.commands) > 0 })
	if b.NPM != nil || infer && !compiled && r.present(join(r.dir, "package.json")) {
		add(r.npmProject(b.NPM, bins))
	}
	return all, errors.Join(problems...)
}

// phases starts the recipe that builds the folder src.
func (r *reader) phases(src string, b *schema.Build) *schema.Phases {
	p := &schema.Phases{Src: r.path(src), Env: map[string]string{}}
	maps.Copy(p.Env, b.Env)
	for _, tool := range b.Tools {
		p.BuildTools = append(p.BuildTools, r.c.Recipes.Add(schema.Recipe{Name: tool, System: &schema.SystemPackage{Attr: tool}}))
	}
	return p
}

func (r *reader) addRecipe(recipe schema.Recipe) schema.Path {
	recipe.Name, recipe.Version = cmp.Or(recipe.Name, r.c.Name, r.opt.Name, "plugin"), cmp.Or(recipe.Version, r.c.Version)
	return r.c.Recipes.Add(recipe)
}

// copyDir is where a package has its copy of a plugin's folder.
const copyDir = "libexec/plugin"

// addCopy records a recipe that runs a script in a copy of p's source, and returns the copy's root.
func (r *reader) addCopy(p *schema.Phases, script string) schema.Path {
	p.Env["dontConfigure"] = "1"
	p.Env["buildPhase"] = "(\n" + script + "\n)"
	p.Env["installPhase"] = fmt.Sprintf("mkdir -p \"$out/%s\"\ncp -RP . \"$out/%[1]s\"", copyDir)
	return r.addRecipe(schema.Recipe{Phases: p}).Join(copyDir)
}

func (r *reader) buildByScript(b *schema.Build, bins map[string]string) {
	out := r.addCopy(r.phases(r.dir, b), strings.Join(b.Script, "\n"))
	for name, rel := range bins {
		r.c.Bin[name] = out.Join(rel)
	}
}

func (r *reader) download(assets map[string]schema.Asset, bins map[string]string) error {
	asset, ok := assets[string(r.opt.System)]
	if !ok {
		asset, ok = assets[schema.AnySystem]
	}
	if !ok {
		return schema.Errorf("it has downloads only for %s, and this is %s", strings.Join(slices.Sorted(maps.Keys(assets)), ", "), r.opt.System).
			Fixf("Switch it off for this platform with `enable` and the variables os and arch.")
	}
	archive := asset.IsArchive()
	if !archive && countFiles(bins) > 1 {
		return schema.Errorf("the download for %s is one file, and the commands have several", r.opt.System).
			Fixf(`If it is an archive, add "unpack": true to it.`)
	}
	out := r.addRecipe(schema.Recipe{Download: &schema.Download{URLs: []string{asset.URL}, Hash: asset.Hash, Unpack: archive, Exec: !archive}})
	for name, rel := range bins {
		if r.c.Bin[name] = out; archive {
			r.c.Bin[name] = out.Join(asset.Dir, rel)
		}
	}
	return nil
}
