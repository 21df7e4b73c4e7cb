package contract

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// packageJSON is loosely typed, as npm itself is.
type packageJSON struct {
	Name, Version, Description any
	Bin, Scripts               any
	Dependencies               any
	OptionalDependencies       any
	Clawdbot, Openclaw         any
}

func asString(value any) string {
	text, _ := value.(string)
	return text
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func asStrings(value any) (texts []string) {
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		if text := asString(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// readPackage returns the zero value for a folder with no package.json.
func (r *reader) readPackage(dir string) (pkg packageJSON, err error) {
	if file := join(dir, "package.json"); r.present(file) {
		err = r.decode(file, &pkg)
	}
	return pkg, err
}

// namedPackage reads a package that must exist, and have the script unless that is "".
func (r *reader) namedPackage(dir, script string) (pkg packageJSON, err error) {
	file := join(dir, "package.json")
	if err = r.decode(file, &pkg); err == nil && script != "" && asObject(pkg.Scripts)[script] == nil {
		err = schema.Errorf("%s has no script %q", file, script).Fixf(`Correct "script" in "build".`)
	}
	return pkg, err
}

// lacksModules reports whether a package needs a dependency that is not beside
// it. One on its own workspace is the host that loads it, and no registry has that.
func (r *reader) lacksModules(dir string, pkg packageJSON) bool {
	for _, deps := range []any{pkg.Dependencies, pkg.OptionalDependencies} {
		for name, version := range asObject(deps) {
			if !strings.HasPrefix(asString(version), "workspace:") && !r.is(isDir, join(dir, "node_modules", name)) {
				return true
			}
		}
	}
	return false
}

// buildScript returns the script that makes the package's missing files, or "".
func (r *reader) buildScript(pkg packageJSON) string {
	for _, name := range []string{"build", "prepack", "prepare"} {
		if asObject(pkg.Scripts)[name] != nil && !r.opt.Published {
			return name
		}
	}
	return ""
}

// addPackage records the recipe that installs the package in dir, and returns
// the output and the package's place in it.
func (r *reader) addPackage(dir string, pkg packageJSON, npm schema.NPMBuild, b *schema.Build) (out schema.Path, home string) {
	if r.opt.Published || !r.is(isFile, join(dir, "package-lock.json")) && !r.is(isFile, join(dir, "npm-shrinkwrap.json")) {
		var inside bool
		if npm.Deps, inside = below(r.dir, dir); !inside { // reached by a link
			npm.Deps = join("_", dir)
		}
	}
	name, ok := schema.LocalPath(asString(pkg.Name))
	if !ok || name[0] == '.' {
		name = "plugin"
	}
	p := r.phases(dir, b)
	p.NPM = &npm
	return r.c.Recipes.Add(schema.Recipe{Name: name, Version: asString(pkg.Version), Phases: p}), "lib/node_modules/" + name
}

// install returns a copy of the package in dir, with its dependencies. Commands, tools and skills share it.
func (r *reader) install(dir string, pkg packageJSON, script string, b *schema.Build) schema.Path {
	if r.packages[dir] == "" {
		out, home := r.addPackage(dir, pkg, schema.NPMBuild{Script: script}, b)
		r.packages[dir] = out.Join(home)
	}
	return r.packages[dir]
}

// withModules returns the place of a JavaScript file at which its dependencies resolve.
func (r *reader) withModules(file string) (schema.Path, error) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		pkg, err := r.readPackage(dir)
		if err != nil {
			return "", err
		}
		if r.packages[dir] != "" || r.lacksModules(dir, pkg) {
			rel, _ := below(dir, file)
			return r.install(dir, pkg, "", &schema.Build{}).Join(rel), nil
		}
		if dir == r.dir || dir == "." {
			return r.path(file), nil
		}
	}
}

// skillModules returns the folder that has a skill's node_modules, or "" if it needs none.
func (r *reader) skillModules(skill string) (schema.Path, error) {
	for _, dir := range []string{skill, join(skill, "scripts")} {
		pkg, err := r.readPackage(dir)
		switch {
		case err != nil:
			return "", err
		case !r.lacksModules(dir, pkg):
		case r.packages[dir] != "":
			return r.packages[dir], nil
		default:
			out, _ := r.addPackage(dir, pkg, schema.NPMBuild{DepsOnly: true}, &schema.Build{})
			return out, nil
		}
	}
	return "", nil
}

// bins returns a package's commands and their files.
func (pkg packageJSON) bins() map[string]string {
	written := asObject(pkg.Bin)
	if file := asString(pkg.Bin); file != "" {
		written = map[string]any{asString(pkg.Name): file}
	}
	bins := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		bins[path.Base(name)] = asString(written[name])
	}
	return bins
}

// npmProject offers a package's own commands, and the files that a plugin.json expects its script to make.
func (r *reader) npmProject(opt *schema.NPMOptions, expected map[string]string) (project, error) {
	named := opt != nil
	opt = cmp.Or(opt, &schema.NPMOptions{})
	dir := join(r.dir, opt.Dir)
	file := join(dir, "package.json")
	pkg, err := r.namedPackage(dir, opt.Script)
	if err != nil {
		return project{}, err
	}
	bins, script := pkg.bins(), cmp.Or(opt.Script, r.buildScript(pkg))
	declared := maps.Clone(bins)
	for name, rel := range expected {
		if inner, ok := below(dir, join(r.dir, rel)); ok && bins[name] == "" && bins[path.Base(rel)] == "" && (named || script != "") {
			bins[name] = inner
		}
	}

	add := func(commands []string, b *schema.Build) (map[string]schema.Path, error) {
		run, built := opt.Script, map[string]schema.Path{}
		for _, command := range commands {
			rel, local := schema.LocalPath(bins[command])
			if err := schema.CheckName("command", command); err != nil || !local {
				err = cmp.Or[error](err, schema.Errorf("command %q is at %q, outside its package", command, bins[command]).Fixf(`Correct "bin".`))
				return nil, placed(err, func() schema.Pos { return schema.Pos{File: file} })
			}
			if _, err := r.file(join(dir, rel)); err != nil {
				fromDependency := strings.HasPrefix(rel, "node_modules/")
				if r.present(join(dir, rel)) || script == "" && !fromDependency {
					return nil, placed(err, func() schema.Pos { return schema.Pos{File: file} })
				}
				run = script
			}
		}
		// A small committed file often loads what the script compiles.
		if run == "" && asObject(pkg.Scripts)["build"] != nil && r.is(isFile, join(dir, "tsconfig.json")) && !r.is(isDir, join(dir, "dist")) {
			run = script
		}
		out, home := r.addPackage(dir, pkg, schema.NPMBuild{Script: run}, b)
		r.packages[dir] = out.Join(home)
		for _, command := range commands {
			if built[command] = out.Join(home, bins[command]); declared[command] != "" {
				built[command] = out.Join("bin", command)
			}
		}
		return built, nil
	}
	return project{slices.Sorted(maps.Keys(bins)), add}, nil
}
