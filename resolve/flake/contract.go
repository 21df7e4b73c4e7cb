package flake

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

// contractNames lists the attributes that the hosts have used, newest first.
func contractNames() []string {
	return []string{"openclawPlugin", "moltbotPlugin", "clawdbotPlugin", "clawdisPlugin"}
}

func (r *reader) contract(root *node) (*Result, error) {
	if _, err := root.load(); err != nil {
		// A flake that is only there for its developers must not stop a repository from being read another way.
		beyondModel := errors.Is(err, errUnmodelled) || errors.Is(err, errFetch) || errors.Is(err, nix.ErrMissing)
		if beyondModel && r.ctx.Err() == nil && !r.mayHaveContract(r.dir) {
			return nil, ErrNoContract
		}
		return nil, err
	}
	top := &fields{reader: r, set: root.outputs}
	result, err := r.contractIn(top)
	if errors.Is(err, ErrNoContract) && top.get("allSystems") != nil && r.mayHaveContract(r.dir) {
		// flake-parts keeps there whatever perSystem defines.
		if f := r.fields(top.forSystem("allSystems"), "perSystem"); !top.fail(f.err) {
			return r.contractIn(f)
		}
		return nil, top.err
	}
	return result, err
}

// mayHaveContract is false only if no Nix file in a folder names a contract.
func (r *reader) mayHaveContract(dir schema.Path) bool {
	entries, err := r.files.ReadDir(string(dir))
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if entry.IsDir() {
			return r.mayHaveContract(dir.Join(entry.Name()))
		}
		if !strings.HasSuffix(entry.Name(), ".nix") {
			return false
		}
		data, err := r.files.ReadFile(string(dir.Join(entry.Name())))
		text := strings.ToLower(string(schema.Text(data)))
		return err != nil || slices.ContainsFunc(contractNames(), func(name string) bool { return strings.Contains(text, strings.ToLower(name)) })
	})
}

func (r *reader) contractIn(top *fields) (*Result, error) {
	for _, attr := range contractNames() {
		if _, ok := top.set.Own(attr); !ok {
			continue
		}
		pos := top.pos(attr)
		v := top.forSystem(attr)
		set, ok := v.(*nix.Attrs)
		switch {
		case top.err != nil:
			return nil, top.err
		case v == nil:
			return nil, otherSystem(pos, "%s is null for %s", attr, r.System)
		case !ok:
			return nil, schema.Errorf("%s must be an attribute set, or a function from the system to one", attr).At(pos).
				Fixf("Write %s = system: { name = …; skills = [ … ]; packages = [ … ]; };", attr)
		}
		f := &fields{reader: r, set: set}
		result := f.plugin()
		if result.Pos = pos; pos.Line == 0 {
			result.Pos = f.anyPos()
		}
		return result, f.err
	}
	return nil, ErrNoContract
}

func otherSystem(pos schema.Pos, format string, args ...any) error {
	err := schema.Errorf(format, args...).At(pos)
	err.Err = errOtherSystem
	return err
}

// forSystem returns an attribute's value for the system, be it a function of
// the system, a set keyed by systems, or the same for all.
func (f *fields) forSystem(name string) nix.Value {
	v := f.get(name)
	for range 3 { // eachDefaultSystem can put a function under a key
		switch set := v.(type) {
		case nil, bool, int64, float64, string, nix.Path, *nix.List:
			return v
		case *nix.Attrs:
			if names := set.Names(); len(names) == 0 || slices.ContainsFunc(names, func(s string) bool { return !isSystem(s) }) {
				return v
			}
			inner, ok := set.Get(string(f.System))
			if !ok {
				f.fail(otherSystem(f.pos(name), "%s has no entry for %s", name, f.System))
			}
			v = f.force(inner)
		default:
			v = f.call(v, f.systemArgument(v))
		}
	}
	return v
}

func isSystem(name string) bool {
	return strings.HasSuffix(name, "-linux") || strings.HasSuffix(name, "-darwin") || strings.HasSuffix(name, "-freebsd") || strings.HasSuffix(name, "-windows")
}

// systemArgument is the system's name, or for a function with a set pattern, those of system, pkgs and lib that it names.
func (f *fields) systemArgument(fn nix.Value) nix.Value {
	names := f.parameters(fn)
	if len(names) == 0 {
		return string(f.System)
	}
	pkgs, err := f.eval.Import(modelRoot + "nixpkgs/default.nix")
	f.fail(err)
	args := map[string]nix.Value{}
	if set, ok := f.call(pkgs, nix.NewAttrs(nil)).(*nix.Attrs); ok {
		args = members(set)
	}
	maps.DeleteFunc(args, func(name string, _ nix.Value) bool { return !slices.Contains(names, name) })
	return nix.NewAttrs(args)
}

// entries returns the values of skills or packages: a list, one value, or a set of them by name.
func (f *fields) entries(name string) []nix.Value {
	v := f.forSystem(name)
	if set, ok := v.(*nix.Attrs); ok {
		if _, single := set.Get("outPath"); !single {
			all := members(set)
			var values []nix.Value
			for _, key := range set.Names() {
				values = append(values, all[key])
			}
			v = nix.NewList(values...)
		}
	}
	return f.items(v)
}

func (f *fields) plugin() *Result {
	result := &Result{Name: f.text("name"), Version: f.text("version"), Description: f.text("description")}
	for _, v := range f.entries("skills") {
		skill := f.path("skills", v)
		if at := f.files.locate(skill); at.keep == nil && !at.hidden {
			skill = at.root
		}
		result.Skills = append(result.Skills, skill)
	}
	for _, v := range f.entries("packages") {
		f.addPackage(result, "packages", v)
	}
	for _, v := range f.entries("plugins") {
		p := f.fields(v, "an entry of plugins")
		if p.get("enabled") != false {
			result.Native = append(result.Native, Native{ID: p.text("id"), Dir: p.path("path", p.get("path"))})
		}
		f.fail(p.err)
	}
	f.needs(result)
	return result
}

func (f *fields) needs(result *Result) {
	needs := &result.Needs
	v := f.forSystem("needs")
	if set, ok := v.(*nix.Attrs); ok {
		n := &fields{reader: f.reader, set: set}
		needs.StateDirs, needs.Commands = n.texts("stateDirs"), n.texts("commands")
		needs.RequiredEnv = n.texts("requiredEnv")
		if _, older := n.get("env").(*nix.List); older {
			needs.RequiredEnv = append(needs.RequiredEnv, n.texts("env")...)
		}
		f.fail(n.err)
		return
	}
	// A plain list has packages, their names in nixpkgs, and variables.
	for _, item := range f.items(v) {
		switch name, ok := item.(string); {
		case !ok:
			f.addPackage(result, "needs", item)
		case name == strings.ToUpper(name):
			needs.RequiredEnv = append(needs.RequiredEnv, name)
		default:
			result.Packages = append(result.Packages, f.machine(name))
		}
	}
}
