package flake

import (
	"maps"
	"sync"
	"time"

	"clawd/generations/store"
	"clawd/resolve/nix"
	"clawd/schema"
)

// maxFlakes ends a cycle of inputs.
const maxFlakes = 200

// A node is one flake among the inputs, or the plugin's own.
type node struct {
	*reader
	dir       schema.Path
	info      map[string]nix.Value // rev, lastModified and the like
	inherited lockScope            // from the lock of the flake that uses this one
	overrides map[string]declaration

	ownLock     func() (lockScope, error)
	self        nix.Value
	outputs     *nix.Attrs
	inputs      map[string]nix.Value
	description string
}

// A declaration is an entry of `inputs`, and the flake that has it.
type declaration struct {
	by   *node
	spec nix.Value
	pos  schema.Pos
}

// revision returns what a flake knows about its own commit. clawd keeps no
// commit dates, so for the plugin itself the time is zero.
func revision(rev string, modified, count int64) map[string]nix.Value {
	info := map[string]nix.Value{
		"lastModified": modified, "lastModifiedDate": time.Unix(modified, 0).UTC().Format("20060102150405"), "submodules": false,
	}
	if rev != "" {
		info["rev"], info["shortRev"], info["revCount"] = rev, rev[:min(7, len(rev))], count
	}
	return info
}

// load evaluates a flake as far as the names of its outputs.
func (n *node) load() (*nix.Attrs, error) {
	name := string(n.dir.Join("flake.nix"))
	file := schema.Pos{File: n.files.display(name)}
	if n.flakes++; n.flakes > maxFlakes {
		return nil, schema.Errorf("the flake has more than %d inputs, or they form a cycle", maxFlakes).At(file)
	}
	top, err := n.eval.Import(name)
	if err != nil {
		return nil, err
	}
	f := n.fields(top, file.File)
	n.description = f.text("description")
	outputs := f.get("outputs")
	if outputs == nil {
		f.fail(schema.Errorf("the flake has no outputs").At(file).Fixf("Add outputs = { self, ... }: { … };"))
	}
	n.declare(f, outputs)
	if f.err != nil {
		return nil, f.err
	}

	n.ownLock = sync.OnceValues(n.readLock)
	n.info["outPath"] = string(n.dir)
	if _, known := n.info["narHash"]; !known {
		n.info["narHash"] = nix.Lazy(func() (nix.Value, error) {
			entry, _, _ := n.dir.Tree()
			info, err := n.Store.Info(store.Entry(entry))
			return info.Hash, err
		})
	}
	args := maps.Clone(n.inputs)
	n.self = nix.Lazy(func() (nix.Value, error) {
		result, err := n.eval.Call(outputs, nix.NewAttrs(args))
		if err != nil {
			return nil, err
		}
		f := n.fields(result, "the result of outputs in "+file.File)
		n.outputs = f.set
		self := members(f.set)
		maps.Copy(self, n.info)
		self["_type"], self["outputs"], self["inputs"], self["sourceInfo"] = "flake", f.set, nix.NewAttrs(n.inputs), nix.NewAttrs(n.info)
		return nix.NewAttrs(self), f.err
	})
	args["self"] = n.self
	self := n.fields(n.self, "a flake")
	return self.set, self.err
}

func members(set *nix.Attrs) map[string]nix.Value {
	all := map[string]nix.Value{}
	for _, name := range set.Names() {
		all[name], _ = set.Get(name)
	}
	return all
}

// declare gives each input a value that is worked out when it is first used.
// A parameter of outputs is an input too, even if `inputs` does not list it.
func (n *node) declare(top *fields, outputs nix.Value) {
	declared := map[string]declaration{}
	for _, name := range top.parameters(outputs) {
		declared[name] = declaration{by: n, spec: nix.NewAttrs(nil), pos: top.pos("outputs")}
	}
	maps.Copy(declared, n.declarations(top))
	delete(declared, "self")

	n.inputs = map[string]nix.Value{}
	for name, d := range declared {
		n.inputs[name] = nix.Lazy(func() (nix.Value, error) { return n.input(name, d) })
	}
}

func (n *node) declarations(f *fields) map[string]declaration {
	all := map[string]declaration{}
	f.child("inputs", func(inputs *fields) {
		for name, spec := range members(inputs.set) {
			all[name] = declaration{by: n, spec: spec, pos: inputs.pos(name)}
		}
	})
	return all
}

// parameters returns the names in a function's set pattern.
func (f *fields) parameters(fn nix.Value) []string {
	if f.err != nil {
		return nil
	}
	functionArgs, err := f.eval.Eval("f: if builtins.isFunction f then builtins.functionArgs f else { }", modelRoot+"parameters.nix")
	if f.fail(err) {
		return nil
	}
	if names, ok := f.call(functionArgs, fn).(*nix.Attrs); ok {
		return names.Names()
	}
	return nil
}

func (f *fields) call(fn nix.Value, args ...nix.Value) nix.Value {
	if f.err != nil {
		return nil
	}
	v, err := f.eval.Call(fn, args...)
	f.fail(err)
	return f.force(v)
}
