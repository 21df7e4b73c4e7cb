package nix

import (
	"slices"
	"strings"
)

// binder resolves each variable to a slot in one of the frames that will enclose it.
type binder struct {
	visible map[string]*binding
	frames  int
	withs   int
	depth   nesting
}

type binding struct {
	frame, slot int
	shadowed    *binding
}

// within runs f inside a new frame that has the names.
func (b *binder) within(names []string, f func()) {
	b.frames++
	bindings := make([]binding, len(names))
	for slot, name := range names {
		bindings[slot] = binding{b.frames, slot, b.visible[name]}
		b.visible[name] = &bindings[slot]
	}
	f()
	for slot, name := range names {
		b.visible[name] = bindings[slot].shadowed
	}
	b.frames--
}

func (b *binder) bind(nodes ...node) {
	for _, n := range nodes {
		if n != nil {
			b.depth.enter(n.where())
			b.bindNode(n)
			b.depth.leave()
		}
	}
}

func (b *binder) bindNode(n node) {
	switch n := n.(type) {
	case *variable:
		b.bindVariable(n)
	case *interpolation:
		b.bind(n.parts...)
	case *listLiteral:
		b.bind(n.items...)
	case *selection:
		b.bind(n.subject, n.otherwise)
		b.bindPath(n.path)
	case *hasAttr:
		b.bind(n.subject)
		b.bindPath(n.path)
	case *binary:
		b.bind(n.left, n.right)
	case *conditional:
		b.bind(n.cond, n.yes, n.no)
	case *assertion:
		b.bind(n.cond, n.body)
	case *apply:
		b.bind(n.fn)
		b.bind(n.args...)
	case *with:
		b.bind(n.set)
		b.withs++
		b.within(nil, func() { b.bind(n.body) })
		b.withs--
	case *lambda:
		b.within(append(namesOf(n.formals), n.param), func() {
			for _, formal := range n.formals {
				b.bind(formal.value)
			}
			b.bind(n.body)
		})
	case *let:
		b.bindSet(n.set, n.body)
	case *setLiteral:
		b.bindSet(n, nil)
	}
}

func (b *binder) bindPath(path []attrName) {
	for _, step := range path {
		b.bind(step.computed)
	}
}

func namesOf(defs []*definition) []string {
	names := make([]string, len(defs), len(defs)+1)
	for i, def := range defs {
		names[i] = def.name
	}
	return names
}

func (b *binder) bindSet(n *setLiteral, body node) {
	slices.SortFunc(n.defs, byName)
	n.index, n.names, n.places = nil, namesOf(n.defs), make([]*place, len(n.defs))
	for i, def := range n.defs {
		n.places[i] = &def.place
		n.values = append(n.values, def.value)
	}
	bindDefs := func(inherited bool) {
		for _, def := range n.defs {
			if def.inherited == inherited {
				b.bind(def.value)
			}
		}
	}
	bindRest := func() {
		bindDefs(false)
		for _, def := range n.dynamic {
			b.bind(def.computed, def.value)
		}
		for _, from := range n.sources {
			from.slot = len(n.values)
			n.values = append(n.values, from.value)
			b.bind(from.value)
		}
		b.bind(body)
	}
	switch {
	case n.rec:
		b.within(nil, func() { bindDefs(true) })
		b.within(n.names, bindRest)
	case n.hasFrame():
		b.within(nil, func() { bindDefs(true); bindRest() })
	default:
		bindDefs(true)
		bindRest()
	}
}

func (b *binder) bindVariable(n *variable) {
	switch found := b.visible[n.name]; {
	case found != nil:
		n.up, n.slot = int32(b.frames-found.frame), int32(found.slot)
	case isGlobal(n.name):
		n.kind = global
	case b.withs > 0 || strings.HasPrefix(n.name, "__"):
		n.kind = dynamic
	default:
		n.reject("undefined variable %s", quote(n.name))
	}
}

// isGlobal reports whether a builtin is in scope under its bare name.
func isGlobal(name string) bool {
	switch name {
	case "true", "false", "null", "builtins", "import", "scopedImport", "toString", "throw", "abort", "break",
		"map", "baseNameOf", "dirOf", "isNull", "removeAttrs", "fromTOML", "placeholder",
		"derivation", "derivationStrict", "fetchTarball", "fetchGit", "fetchMercurial", "fetchTree":
		return true
	}
	return false
}
