package nix

import (
	"strconv"
	"strings"
)

type parser struct {
	lexer
	depth nesting
}

func (p *parser) enter() {
	at := p.here()
	p.depth.enter(&at)
}

func (p *parser) accept(kind string) bool {
	found := p.tok.kind == kind
	if found {
		p.next()
	}
	return found
}

// require checks the token and stays on it.
func (p *parser) require(kind string) {
	if p.tok.kind != kind {
		p.unexpected(kindName(kind))
	}
}

func (p *parser) expect(kind string) string {
	p.require(kind)
	text := p.text()
	p.next()
	return text
}

func (p *parser) unexpected(want string) {
	found := kindName(p.tok.kind)
	if text := p.text(); text != "" {
		found = quote(text)
	}
	p.rejectAt(p.tok.start, "expected %s but found %s", want, found)
}

func kindName(kind string) string {
	if strings.Contains(kind, " ") {
		return kind
	}
	return quote(kind)
}

// peek returns the kind of the nth token after this one.
func (p *parser) peek(n int) string {
	ahead := p.lexer
	for range n {
		ahead.next()
	}
	return ahead.tok.kind
}

func (p *parser) expr() node {
	p.enter()
	defer p.depth.leave()
	at := p.here()
	switch {
	case p.startsLambda():
		return p.lambda()
	case p.accept("assert"):
		return &assertion{at, p.exprBefore(";"), p.expr()}
	case p.accept("with"):
		return &with{at, p.exprBefore(";"), p.expr()}
	case p.accept("if"):
		return &conditional{at, p.exprBefore("then"), p.exprBefore("else"), p.expr()}
	case p.tok.kind == "let" && p.peek(1) != "{":
		p.next()
		set := p.bindings(at, true, "in")
		if len(set.dynamic) > 0 {
			set.dynamic[0].reject("a name in `let` cannot be computed")
		}
		return &let{at, set, p.expr()}
	}
	return p.operation(0)
}

func (p *parser) exprBefore(closer string) node {
	n := p.expr()
	p.expect(closer)
	return n
}

// How tightly the prefix operators bind, on the scale of infixLevel.
const (
	notLevel    = 7
	negateLevel = 12
)

func infixLevel(op string) int {
	switch op {
	case "->":
		return 1
	case "||":
		return 2
	case "&&":
		return 3
	case "==", "!=":
		return 4
	case "<", ">", "<=", ">=":
		return 5
	case "//":
		return 6
	case "+", "-":
		return 8
	case "*", "/":
		return 9
	case "++":
		return 10
	case "?":
		return 11
	}
	return 0
}

// operation parses the operators that bind more tightly than floor.
func (p *parser) operation(floor int) node {
	left := p.prefixed()
	for {
		op, at := p.tok.kind, p.here()
		level := infixLevel(op)
		if level <= floor {
			return left
		}
		p.next()
		switch op {
		case "?":
			left = &hasAttr{at, left, p.attrPath()}
		case "->", "//", "++":
			left = &binary{at, op, left, p.operand(level - 1)}
		case "==", "!=", "<", ">", "<=", ">=":
			left = &binary{at, op, left, p.operand(level)}
			if infixLevel(p.tok.kind) == level {
				p.rejectAt(p.tok.start, "comparisons cannot be chained without parentheses")
			}
		default:
			left = &binary{at, op, left, p.operand(level)}
		}
	}
}

func (p *parser) operand(floor int) node {
	p.enter()
	defer p.depth.leave()
	return p.operation(floor)
}

func (p *parser) prefixed() node {
	at := p.here()
	switch {
	case p.accept("!"):
		return &binary{at, "->", p.operand(notLevel), &constant{at, false}}
	case p.accept("-"):
		return &binary{at, "-", &constant{at, int64(0)}, p.operand(negateLevel)}
	}
	fn := p.selection()
	var args []node
	for p.startsAtom() {
		args = append(args, p.selection())
	}
	if args == nil {
		return fn
	}
	return &apply{at, fn, args}
}

func (p *parser) startsAtom() bool {
	switch p.tok.kind {
	case tokName, tokInt, tokFloat, tokURI, tokPath, tokSearch, `"`, "''", "(", "[", "{", "rec", "let":
		return true
	}
	return false
}

func (p *parser) selection() node {
	p.enter()
	defer p.depth.leave()
	at := p.here()
	subject := p.atom()
	switch {
	case p.accept("."):
		n := &selection{place: at, subject: subject, path: p.attrPath()}
		if p.accept("or") {
			n.otherwise = p.selection()
		}
		return n
	case p.accept("or"): // old nixpkgs has a function of that name
		return &apply{at, subject, []node{&variable{place: at, name: "or"}}}
	}
	return subject
}

func (p *parser) atom() node {
	at := p.here()
	switch p.tok.kind {
	case `"`:
		return p.quoted()
	case "''":
		return p.indented()
	case tokPath:
		return p.path()
	}
	if !p.startsAtom() {
		p.unexpected("an expression")
	}
	kind, text := p.tok.kind, p.text()
	p.next()
	switch kind {
	case tokName:
		if text == "__curPos" {
			return &constant{at, positionAttrs(&at)}
		}
		return &variable{place: at, name: text}
	case tokInt, tokFloat:
		return numberLiteral(at, kind, text)
	case tokURI:
		return &constant{at, text}
	case tokSearch:
		return &impurePath{at, text}
	case "(":
		return p.exprBefore(")")
	case "[":
		n := &listLiteral{place: at}
		for p.startsAtom() {
			n.items = append(n.items, p.selection())
		}
		p.expect("]")
		return n
	case "{":
		return p.bindings(at, false, "}")
	}
	p.expect("{")
	set := p.bindings(at, true, "}")
	if kind == "let" {
		return &selection{place: at, subject: set, path: []attrName{{name: "body"}}}
	}
	return set
}

func numberLiteral(at place, kind, text string) node {
	n := &constant{place: at}
	var err error
	if kind == tokInt {
		n.val, err = strconv.ParseInt(text, 10, 64)
	} else {
		n.val, err = strconv.ParseFloat(text, 64)
	}
	if err != nil {
		at.reject("the number %s is too large", shorten(text, 40))
	}
	return n
}
