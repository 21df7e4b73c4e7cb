package contract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"clawd/schema"
)

// maxCargoBrackets bounds the nesting that the TOML parser can meet.
const maxCargoBrackets = 5000

type cargoManifest struct {
	Package *struct {
		Name     string
		Autobins *bool
	}
	Bin []struct {
		Name, Path string
		Features   []string `toml:"required-features"`
	}
	Features  map[string][]string
	Workspace struct{ Members []string }
}

func (r *reader) readCargo(dir string) (m cargoManifest, err error) {
	file := join(dir, "Cargo.toml")
	data, err := r.text(file)
	if err != nil {
		return m, err
	}
	text := string(schema.Text(data))
	if strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ".") > maxCargoBrackets {
		return m, schema.Errorf("%s has more than %d brackets and dots", file, maxCargoBrackets).Fixf("Name the commands in a %s.", schema.ManifestName)
	}
	if _, err := toml.Decode(text, &m); err != nil {
		return m, schema.Errorf("%s cannot be read: %w", file, err).At(schema.Pos{File: file}).Fixf("Correct the file.")
	}
	return m, nil
}

// cargoProject finds the bins of a package, or else of the members of its workspace.
func (r *reader) cargoProject(opt *schema.CargoOptions) (project, error) {
	opt = cmp.Or(opt, &schema.CargoOptions{})
	dir := join(r.dir, opt.Dir)
	m, err := r.readCargo(dir)
	if err != nil {
		return project{}, err
	}
	build := schema.CargoBuild{Features: opt.Features, NoDefaultFeatures: opt.NoDefaultFeatures}
	commands := r.cargoBins(dir, m, opt)
	if len(commands) == 0 {
		build.Flags = []string{"--workspace"}
		for _, member := range r.cargoMembers(dir, m.Workspace.Members) {
			if m, err := r.readCargo(member); err == nil {
				commands = append(commands, r.cargoBins(member, m, opt)...)
			}
		}
	}
	commands = slices.DeleteFunc(commands, func(name string) bool { return name == "xtask" || schema.CheckName("", name) != nil })
	slices.Sort(commands)

	add := func(commands []string, b *schema.Build) (map[string]schema.Path, error) {
		src := dir
		if workspace, ok := r.nearest("Cargo.lock", dir, "."); ok && workspace != dir {
			src = workspace
			build.Subdir, _ = below(workspace, dir)
		}
		for _, command := range commands {
			build.Flags = append(build.Flags, "--bin", command)
		}
		p := r.phases(src, b)
		p.Cargo = &build
		out, built := r.addRecipe(schema.Recipe{Phases: p}), map[string]schema.Path{}
		for _, command := range commands {
			built[command] = out.Join("bin", command)
		}
		return built, nil
	}
	return project{slices.Compact(commands), add}, nil
}

// cargoMembers expands a workspace's members, whose last element may be a pattern.
func (r *reader) cargoMembers(dir string, patterns []string) (members []string) {
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		parent, last := path.Split(path.Clean(pattern))
		if strings.HasPrefix(parent, "example") {
			continue
		}
		for _, entry := range r.list(join(dir, parent)) {
			if ok, _ := path.Match(last, entry.Name()); ok && entry.IsDir() {
				members = append(members, join(dir, parent, entry.Name()))
			}
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}

func (r *reader) cargoBins(dir string, m cargoManifest, opt *schema.CargoOptions) (names []string) {
	if m.Package == nil {
		return nil
	}
	enabled := map[string]bool{}
	var enable func(features ...string)
	enable = func(features ...string) {
		for _, feature := range features {
			if !enabled[feature] {
				enabled[feature] = true
				enable(m.Features[feature]...)
			}
		}
	}
	if enable(opt.Features...); !opt.NoDefaultFeatures {
		enable("default")
	}
	declared := map[string]bool{} // names and paths
	for _, bin := range m.Bin {
		declared[bin.Name], declared[path.Clean(bin.Path)] = true, true
		if !slices.ContainsFunc(bin.Features, func(feature string) bool { return !enabled[feature] }) {
			names = append(names, bin.Name)
		}
	}
	implied := func(name, file string) {
		if (m.Package.Autobins == nil || *m.Package.Autobins) && !declared[name] && !declared[file] && r.is(isFile, join(dir, file)) {
			names = append(names, name)
		}
	}
	implied(m.Package.Name, "src/main.rs")
	for _, entry := range r.list(join(dir, "src/bin")) {
		if name, ok := strings.CutSuffix(entry.Name(), ".rs"); ok {
			implied(name, "src/bin/"+entry.Name())
		} else {
			implied(name, "src/bin/"+name+"/main.rs")
		}
	}
	return names
}
