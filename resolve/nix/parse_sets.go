package nix

import "strings"

// attrName is one step of an attribute path.
type attrName struct {
	name     string
	computed node // if not nil, it yields the name
}

// definition is an attribute, or a function's named argument with its default.
type definition struct {
	place
	attrName
	value     node
	inherited bool // by a plain inherit, whose variable does not see the set's own names
}

func byName(a, b *definition) int { return strings.Compare(a.name, b.name) }

func (p *parser) attrPath() []attrName {
	path := []attrName{p.attrName()}
	for p.accept(".") {
		path = append(path, p.attrName())
	}
	return path
}

func (p *parser) attrName() attrName {
	var n node
	switch {
	case p.tok.kind == `"`:
		n = p.quoted()
	case p.accept("${"):
		n = p.exprBefore("}")
	case p.accept("or"):
		return attrName{name: "or"}
	default:
		return attrName{name: p.expect(tokName)}
	}
	if c, ok := n.(*constant); ok {
		if name, ok := c.val.(string); ok {
			return attrName{name: name}
		}
	}
	return attrName{computed: n}
}

// bindings parses the inside of a set or let, and its closer.
func (p *parser) bindings(at place, rec bool, closer string) *setLiteral {
	set := &setLiteral{place: at, rec: rec}
	for !p.accept(closer) {
		if p.tok.kind == tokEnd {
			p.require(closer)
		}
		if p.accept("inherit") {
			p.inherit(set)
			continue
		}
		at, path := p.here(), p.attrPath()
		p.expect("=")
		def := &definition{place: at, attrName: path[len(path)-1], value: p.exprBefore(";")}
		for i := len(path) - 2; i >= 0; i-- {
			inner := &setLiteral{place: at}
			p.define(inner, def)
			def = &definition{place: at, attrName: path[i], value: inner}
		}
		p.define(set, def)
	}
	return set
}

func (p *parser) inherit(set *setLiteral) {
	var from *source
	if at := p.here(); p.accept("(") {
		from = &source{place: at, value: p.exprBefore(")")}
		set.sources = append(set.sources, from)
	}
	for !p.accept(";") {
		def := &definition{place: p.here(), inherited: from == nil}
		if def.attrName = p.attrName(); def.computed != nil {
			def.reject("a name in `inherit` cannot be computed")
		}
		if from == nil {
			def.value = &variable{place: def.place, name: def.name}
		} else {
			def.value = &selection{place: def.place, subject: from, path: []attrName{def.attrName}}
		}
		p.define(set, def)
	}
}

// define adds an attribute. Two of one name merge if both are written as sets.
func (p *parser) define(set *setLiteral, def *definition) {
	if def.computed != nil {
		set.dynamic = append(set.dynamic, def)
		return
	}
	old := set.find(def.name)
	if old == nil {
		if set.defs = append(set.defs, def); set.index != nil {
			set.index[def.name] = def
		}
		return
	}
	into, intoSet := old.value.(*setLiteral)
	from, fromSet := def.value.(*setLiteral)
	if !intoSet || !fromSet {
		def.reject("attribute %s is already defined on line %d", quote(def.name), old.pos().Line)
	}
	p.depth.enter(&def.place)
	for _, inner := range from.defs {
		p.define(into, inner)
	}
	into.dynamic = append(into.dynamic, from.dynamic...)
	into.sources = append(into.sources, from.sources...)
	p.depth.leave()
}

// find searches a small set, and indexes a large one.
func (n *setLiteral) find(name string) *definition {
	if len(n.defs) < 16 {
		for _, def := range n.defs {
			if def.name == name {
				return def
			}
		}
		return nil
	}
	if n.index == nil {
		n.index = map[string]*definition{}
		for _, def := range n.defs {
			n.index[def.name] = def
		}
	}
	return n.index[name]
}
