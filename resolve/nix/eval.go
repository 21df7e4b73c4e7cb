package nix

import (
	"path"
	"strings"
)

// node is an expression. Its eval returns no thunk, and is called only by Evaluator.eval.
type node interface {
	eval(e *Evaluator, env *frame) Value
	where() *place
}

// frame holds the variables of one function call, let or set, or the set of a with.
type frame struct {
	up     *frame
	slots  []Value
	isWith bool
}

func (e *Evaluator) eval(n node, env *frame) Value {
	e.enter(n)
	v := n.eval(e, env)
	e.leave()
	return v
}

func (e *Evaluator) force(v Value) Value {
	if t, ok := v.(*Thunk); ok {
		return e.forceThunk(t)
	}
	return v
}

func (e *Evaluator) forceThunk(t *Thunk) Value {
	if t.code == nil {
		return t.val
	}
	if t.busy {
		e.failf("infinite recursion: a value depends on itself")
	}
	t.busy, e.busy = true, append(e.busy, t)
	*t = Thunk{val: e.eval(t.code, t.env)}
	e.busy = e.busy[:len(e.busy)-1]
	return t.val
}

// delay returns n's value without evaluating anything. The slots of env must be filled.
func (e *Evaluator) delay(n node, env *frame) Value {
	switch n := n.(type) {
	case *constant:
		return n.val
	case *variable:
		if n.kind == lexical {
			return n.lookUp(e, env)
		}
	}
	e.alloc(thunkSize)
	return &Thunk{code: n, env: env}
}

// hostCode is the code of a Lazy value.
type hostCode func() (Value, error)

func (hostCode) where() *place { return nil }

func (compute hostCode) eval(e *Evaluator, _ *frame) Value {
	v, err := compute()
	e.check(err)
	return e.force(v)
}

type constant struct {
	place
	val Value
}

func (n *constant) eval(*Evaluator, *frame) Value { return n.val }

// impurePath is <name> or ~/name.
type impurePath struct {
	place
	text string
}

func (n *impurePath) eval(e *Evaluator, _ *frame) Value {
	if find, ok := e.opt.Builtins["findFile"]; ok && n.text[0] == '<' {
		return e.call(find, e.attr(e.builtins, "nixPath"), strings.Trim(n.text, "<>"))
	}
	e.failAs(ErrUnsupported, "the path %s depends on the machine, so it cannot be pinned", shorten(n.text, 100))
	return nil
}

type variableKind uint8

const (
	lexical variableKind = iota // in a slot, some frames up
	global
	dynamic // from a with, or a builtin by its __name
)

type variable struct {
	place
	name     string
	up, slot int32
	kind     variableKind
}

func (n *variable) lookUp(e *Evaluator, env *frame) Value {
	e.steps += int(n.up) / 8
	for range n.up {
		env = env.up
	}
	return env.slots[n.slot]
}

func (n *variable) eval(e *Evaluator, env *frame) Value {
	switch n.kind {
	case lexical:
		return e.force(n.lookUp(e, env))
	case global:
		if n.name == "builtins" {
			return e.builtins
		}
		return e.force(e.attr(e.builtins, n.name))
	}
	if name, ok := strings.CutPrefix(n.name, "__"); ok {
		if v, ok := e.builtins.Own(name); ok {
			return e.force(v)
		}
	}
	for _, get := range []func(*Attrs, string) (Value, bool){(*Attrs).Own, (*Attrs).Get} {
		for f := env; f != nil; f = f.up {
			if e.scan(n.name); !f.isWith {
				continue
			}
			if v, ok := get(e.attrs(f.slots[0]), n.name); ok {
				return e.force(v)
			}
		}
	}
	e.failAs(ErrMissing, "undefined variable %s", quote(n.name))
	return nil
}

type with struct {
	place
	set, body node
}

func (n *with) eval(e *Evaluator, env *frame) Value {
	inner := e.frameOf(env, e.delay(n.set, env))
	inner.isWith = true
	return e.eval(n.body, inner)
}

// frameOf makes a frame of one slot in one allocation.
func (e *Evaluator) frameOf(up *frame, v Value) *frame {
	e.alloc(frameSize + valueSize)
	both := &struct {
		frame
		slot [1]Value
	}{frame{up: up}, [1]Value{v}}
	both.slots = both.slot[:]
	return &both.frame
}

type conditional struct {
	place
	cond, yes, no node
}

func (n *conditional) eval(e *Evaluator, env *frame) Value {
	if e.boolean(e.eval(n.cond, env)) {
		return e.eval(n.yes, env)
	}
	return e.eval(n.no, env)
}

type assertion struct {
	place
	cond, body node
}

func (n *assertion) eval(e *Evaluator, env *frame) Value {
	if !e.boolean(e.eval(n.cond, env)) {
		e.failAs(ErrThrown, "assertion failed")
	}
	return e.eval(n.body, env)
}

type listLiteral struct {
	place
	items []node
}

func (n *listLiteral) eval(e *Evaluator, env *frame) Value {
	items := e.values(len(n.items))
	for i, item := range n.items {
		items[i] = e.delay(item, env)
	}
	return &List{items}
}

// interpolation is a string or path with ${…} in it.
type interpolation struct {
	place
	parts  []node
	isPath bool
}

func (n *interpolation) eval(e *Evaluator, env *frame) Value {
	texts := make([]string, 0, 4)
	for _, part := range n.parts {
		texts = append(texts, e.text(e.eval(part, env)))
	}
	if n.isPath {
		return e.cleanPath(e.join(texts, ""))
	}
	return e.join(texts, "")
}

func (e *Evaluator) cleanPath(text string) Path {
	const longest = 4096 // PATH_MAX
	if len(text) > longest {
		e.failf("the path %s is longer than %d bytes", quote(text), longest)
	}
	e.alloc(len(text))
	return Path(path.Clean(text))
}
