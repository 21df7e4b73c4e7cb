package nix

import "slices"

func (p *parser) startsLambda() bool {
	switch p.tok.kind {
	case tokName:
		next := p.at(p.skipSpace(p.tok.end))
		return next == ':' || next == '@'
	case "{":
		switch p.peek(1) {
		case "...":
			return true
		case "}":
			return p.peek(2) == ":" || p.peek(2) == "@"
		case tokName:
			next := p.peek(2)
			return next == "," || next == "?" || next == "}"
		}
	}
	return false
}

func (p *parser) lambda() node {
	fn := &lambda{place: p.here()}
	if p.tok.kind == tokName {
		fn.param = p.expect(tokName)
		if p.accept("@") {
			p.pattern(fn)
		}
	} else if p.pattern(fn); p.accept("@") {
		fn.param = p.expect(tokName)
	}
	seen := map[string]bool{fn.param: true}
	for _, formal := range fn.formals {
		if seen[formal.name] {
			formal.reject("the argument %s is named twice", quote(formal.name))
		}
		seen[formal.name] = true
	}
	p.expect(":")
	fn.body = p.expr()
	return fn
}

func (p *parser) pattern(fn *lambda) {
	fn.pattern = true
	p.expect("{")
	for p.tok.kind != "}" {
		if fn.ellipsis = p.accept("..."); fn.ellipsis {
			break
		}
		formal := &definition{place: p.here()}
		if formal.name = p.expect(tokName); p.accept("?") {
			formal.value = p.expr()
		}
		if fn.formals = append(fn.formals, formal); !p.accept(",") {
			break
		}
	}
	p.expect("}")
	slices.SortStableFunc(fn.formals, byName)
}
