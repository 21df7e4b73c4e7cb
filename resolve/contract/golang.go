package contract

import (
	"cmp"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"clawd/schema"
)

// goProject finds the main packages that opt names, or else those at the root and in cmd/.
func (r *reader) goProject(opt *schema.GoOptions) (project, error) {
	named := opt != nil
	opt = cmp.Or(opt, &schema.GoOptions{})
	dir := join(r.dir, opt.Dir)
	root, ok := r.nearest("go.mod", dir, ".")
	if !ok && !named {
		return project{}, nil
	}
	if !ok {
		root = dir
	}
	goMod, err := r.text(join(root, "go.mod"))
	if err != nil {
		return project{}, err
	}
	modulePath := modfile.ModulePath(schema.Text(goMod))

	places := []string{".", "cmd"}
	for _, entry := range r.list(join(dir, "cmd")) {
		if name := entry.Name(); entry.IsDir() && name != "testdata" && name[0] != '_' && !r.present(join(dir, "cmd", name, "go.mod")) {
			places = append(places, join("cmd", name))
		}
	}
	if len(opt.Packages) > 0 {
		places = opt.Packages
	}
	packages := map[string]string{} // by command
	for _, place := range places {
		pkg, _ := below(root, join(dir, place))
		name := goBinary(modulePath, pkg)
		if name == "cmd" {
			name = goBinary(modulePath, path.Dir(pkg))
		}
		if r.isGoMain(join(dir, place), opt.Tags) && schema.CheckName("", name) == nil {
			packages[name] = pkg
		} else if len(opt.Packages) > 0 {
			return project{}, schema.Errorf("%s has no Go main package for %s", join(dir, place), r.opt.System).Fixf(`Correct "packages" in "build".`)
		}
	}

	add := func(commands []string, b *schema.Build) (map[string]schema.Path, error) {
		src, build := root, &schema.GoBuild{Tags: opt.Tags, LDFlags: opt.LDFlags}
		if root != "." && strings.Contains(string(goMod), "=> ..") { // it replaces a module with a neighbour
			src, build.ModRoot = ".", root
		}
		for _, command := range commands {
			build.Packages = append(build.Packages, packages[command])
		}
		p := r.phases(src, b)
		if p.Go = build; opt.CGO != nil {
			p.Env["CGO_ENABLED"] = map[bool]string{false: "0", true: "1"}[*opt.CGO]
		}
		out, built := r.addRecipe(schema.Recipe{Phases: p}), map[string]schema.Path{}
		for _, command := range commands {
			built[command] = out.Join("bin", goBinary(modulePath, packages[command]))
		}
		return built, nil
	}
	return project{slices.Sorted(maps.Keys(packages)), add}, nil
}

// goBinary returns the name that go install gives a package's command.
func goBinary(modulePath, pkg string) string {
	importPath := join(modulePath, pkg)
	if prefix, major, ok := module.SplitPathVersion(importPath); ok && strings.HasPrefix(major, "/") {
		importPath = prefix
	}
	return path.Base(importPath)
}

// isGoMain goes by the first file that the system would build.
func (r *reader) isGoMain(dir string, tags []string) bool {
	holds := func(tag string) bool {
		return strings.HasPrefix(tag, "go1") || slices.Contains(tags, tag) ||
			slices.Contains([]string{r.opt.System.OS(), r.opt.System.Arch(), "unix", "gc", "cgo"}, tag)
	}
	for _, entry := range r.list(dir) {
		stem, isGo := strings.CutSuffix(entry.Name(), ".go")
		if !isGo || stem == "" || stem[0] == '_' || stem[0] == '.' || slices.ContainsFunc(strings.Split(stem, "_")[1:], func(suffix string) bool {
			return !holds(suffix) && slices.Contains([]string{"test", "windows", "darwin", "linux", "freebsd", "js", "wasm", "amd64", "arm64"}, suffix)
		}) {
			continue
		}
		text, err := r.text(join(dir, entry.Name()))
		if err != nil {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.PackageClauseOnly|parser.ParseComments)
		if err != nil {
			continue // the compiler has the better message
		}
		included := true
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if expr, err := constraint.Parse(comment.Text); err == nil {
					included = included && expr.Eval(holds)
				}
			}
		}
		if included {
			return file.Name.Name == "main"
		}
	}
	return false
}
