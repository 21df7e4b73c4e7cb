package flake

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"

	"clawd/resolve/nix"
	"clawd/schema"
)

// An input is a declaration with the lock applied.
type input struct {
	name      string
	pos       schema.Pos
	source    ref
	isFlake   bool
	lock      lockScope
	overrides map[string]declaration
}

// input returns the value of one of a flake's inputs.
func (n *node) input(name string, d declaration) (nix.Value, error) {
	f := n.fields(d.spec, "the input "+name)
	in := input{name: name, isFlake: f.get("flake") != false}
	if outer, ok := n.overrides[name]; ok && f.err == nil {
		o := n.fields(outer.spec, "the input "+name)
		if o.get("follows") != nil || o.ref("").Type != "" || o.err != nil {
			d, f = outer, o
		}
	}
	in.pos, in.source, in.overrides = d.pos, f.ref(""), d.by.declarations(f)
	follows, isAlias := f.get("follows").(string)
	if f.err != nil {
		return nil, f.err
	}
	if isAlias {
		return d.by.follow(strings.FieldsFunc(follows, func(c rune) bool { return c == '/' }), in)
	}
	if in.source.Type == "" {
		in.source = ref{Type: "indirect", ID: name}
	}

	// The outer lock decides, as it does for Nix. A relative input may be newer than it.
	scope := n.inherited
	edge, ok := scope.edge(name)
	if !ok {
		var err error
		if scope, err = n.ownLock(); err != nil {
			return nil, err
		}
		edge, _ = scope.edge(name)
	}
	if locked := scope.nodes[edge.node]; edge.follows != nil && scope.owner != n {
		return scope.owner.follow(edge.follows, in)
	} else if locked != nil && in.source.lockedBy(locked) {
		in.lock = lockScope{owner: scope.owner, nodes: scope.nodes, at: locked}
		if in.source.Type != "path" {
			in.source = locked.Locked
		}
	}
	return d.by.open(in)
}

// follow walks from a flake through the inputs that are named.
func (n *node) follow(names []string, in input) (nix.Value, error) {
	v := n.self
	for i, name := range names {
		inputs := n.inputs
		if i > 0 {
			inputs = nil
			f := n.fields(v, "the input "+names[i-1])
			if f.child("inputs", func(f *fields) { inputs = members(f.set) }); f.err != nil {
				return nil, f.err
			}
		}
		next, ok := inputs[name]
		if !ok && strings.HasPrefix(name, "nixpkgs") {
			// A flake that is modelled has no inputs of its own.
			return n.modelledInput("nixpkgs", ref{})
		} else if !ok {
			return nil, schema.Errorf("the input %q follows %q, which does not exist", in.name, strings.Join(names, "/")).At(in.pos).
				Fixf("Correct its follows.")
		}
		v = next
	}
	return n.eval.Force(v)
}

// open returns an input's value. A tree that is not a flake is fetched only when its path is used.
func (n *node) open(in input) (nix.Value, error) {
	if name := in.source.modelled(); name != "" && (in.isFlake || name == "nixpkgs" || strings.HasPrefix(name, "systems")) {
		return n.modelledInput(name, in.source)
	}
	info := in.source.info()
	if in.source.Type == "path" && n.info != nil {
		info = maps.Clone(n.info)
	}
	locate := sync.OnceValues(func() (schema.Path, error) { return n.locate(in) })
	if !in.isFlake {
		info["outPath"] = nix.Lazy(func() (nix.Value, error) {
			dir, err := locate()
			return string(dir), err
		})
		return nix.NewAttrs(info), nil
	}
	dir, err := locate()
	if err != nil {
		return nil, err
	}
	self, err := (&node{reader: n.reader, dir: dir.Join(in.source.Dir), info: info, inherited: in.lock, overrides: in.overrides}).load()
	if err != nil {
		return nil, err
	}
	return self, nil
}

func (r ref) info() map[string]nix.Value {
	info := revision(r.Rev, r.LastModified, r.RevCount)
	if r.NarHash != "" {
		info["narHash"] = r.NarHash
	}
	return info
}

func (r *reader) modelledInput(name string, source ref) (nix.Value, error) {
	all, err := r.eval.Import(modelRoot + "inputs/default.nix")
	if err != nil {
		return nil, err
	}
	value := source.info()
	f := r.fields(all, "the model")
	f.child(name, func(flake *fields) {
		maps.Copy(value, members(flake.set))
		value["outputs"] = flake.set
	})
	return nix.NewAttrs(value), f.err
}

// locate returns the root of an input's tree, and lets the evaluation read it.
func (n *node) locate(in input) (schema.Path, error) {
	source := in.source
	if source.Type == "path" {
		dir := n.dir.Join(source.Path)
		here, _, _ := n.dir.Tree()
		if entry, _, _ := dir.Tree(); entry != here || path.IsAbs(source.Path) {
			return "", schema.Errorf("the input %q is %s, which is outside the plugin's source", in.name, source.Path).At(in.pos).
				Fixf("Use the whole repository as the source, with ?dir= for the plugin's folder, or make the input a pinned git reference.")
		}
		return dir, nil
	}
	if source.Rev == "" && source.NarHash == "" || source.Type == "indirect" {
		return "", &schema.Error{
			Summary: fmt.Sprintf("the input %q (%s) is not locked", in.name, source), Pos: in.pos, Err: errFetch,
			Fix: "Run `nix flake lock` in the plugin and commit flake.lock, or add ?rev=<commit> to the input's url.",
		}
	}
	if source.Type == "tarball" && !in.isFlake {
		out, err := n.download(true, nix.NewAttrs(map[string]nix.Value{"url": source.URL, "hash": source.NarHash}))
		dir, _ := out.(string)
		return schema.Path(dir), err
	}
	src, isGit, err := source.source()
	if !isGit || n.Fetch == nil {
		return "", unmodelled("the " + source.Type + " input " + in.name).At(in.pos)
	}
	var root schema.Path
	if err == nil {
		root, err = n.Fetch(n.ctx, src)
	}
	if err != nil {
		problem := *schema.Problems(err)[0]
		problem.Summary = "the flake's input " + in.name + ": " + problem.Summary
		problem.Pos, problem.Err = in.pos, errors.Join(errFetch, err)
		return "", &problem
	}
	n.files.mount(root, "<"+in.name+">")
	return root, nil
}
