package nix

import "slices"

// lambda is a function. Its frame has the formals, then the whole argument.
type lambda struct {
	place
	param             string // "" for a pattern with no @
	pattern, ellipsis bool
	formals           []*definition // sorted
	body              node
}

func (n *lambda) eval(e *Evaluator, env *frame) Value {
	e.alloc(valueSize)
	return &closure{n, env}
}

type apply struct {
	place
	fn   node
	args []node
}

func (n *apply) eval(e *Evaluator, env *frame) Value {
	fn := e.eval(n.fn, env)
	for rest := n.args; len(rest) > 0; {
		b, ok := fn.(*builtin)
		if !ok || len(b.args) > 0 || b.arity > len(rest) {
			fn, rest = e.callOne(fn, e.delay(rest[0], env)), rest[1:]
			continue
		}
		e.allocEach(b.arity, valueSize)
		args := make([]Value, b.arity)
		for i := range args {
			args[i] = e.delay(rest[i], env)
		}
		fn, rest = e.force(b.fn(e, args)), rest[b.arity:]
	}
	return fn
}

func (e *Evaluator) call(fn Value, args ...Value) Value {
	e.enter(nil)
	fn = e.force(fn)
	for _, arg := range args {
		fn = e.callOne(fn, arg)
	}
	e.leave()
	return fn
}

func (e *Evaluator) callOne(fn, arg Value) Value {
	switch fn := fn.(type) {
	case *closure:
		if fn.code.pattern {
			return e.eval(fn.code.body, e.matchPattern(fn, e.attrs(arg)))
		}
		return e.eval(fn.code.body, e.frameOf(fn.env, arg))
	case *builtin:
		e.alloc(headerSize)
		args := append(slices.Clip(fn.args), arg)
		if len(args) < fn.arity {
			return &builtin{fn.name, fn.arity, fn.fn, args}
		}
		return e.force(fn.fn(e, args))
	case *Attrs:
		if functor, ok := fn.Own("__functor"); ok {
			return e.call(functor, fn, arg)
		}
	}
	e.failf("expected a function but found %s", Describe(fn))
	return nil
}

func (e *Evaluator) matchPattern(fn *closure, arg *Attrs) *frame {
	formals := fn.code.formals
	env := &frame{up: fn.env, slots: e.values(len(formals) + 1)}
	env.slots[len(formals)] = arg
	used := 0
	for i, formal := range formals {
		e.scan(formal.name)
		v, ok := arg.Own(formal.name)
		switch {
		case ok:
			used++
		case formal.value != nil:
			e.alloc(thunkSize)
			v = &Thunk{code: formal.value, env: env}
		default:
			if v, ok = arg.Get(formal.name); !ok {
				e.failCall(fn, "the function is called without its argument %s", formal.name)
			}
		}
		env.slots[i] = v
	}
	if used < len(arg.names) && !fn.code.ellipsis {
		known := namesOf(formals)
		for _, name := range arg.names {
			if _, ok := slices.BinarySearch(known, name); !ok {
				e.failCall(fn, "the function is called with the unexpected argument %s", name)
			}
		}
	}
	return env
}

// failCall blames the function, as the call is often far away or not written in Nix.
func (e *Evaluator) failCall(fn *closure, format, name string) {
	e.enter(fn.code)
	e.failf(format, quote(name))
}

// pendingCall is the code of a call that a builtin has put off. Its frame has
// the function, then the arguments.
type pendingCall struct{}

func (pendingCall) where() *place { return nil }

func (pendingCall) eval(e *Evaluator, env *frame) Value {
	return e.call(env.slots[0], env.slots[1:]...)
}

func (e *Evaluator) later(fnAndArgs ...Value) Value {
	e.alloc(thunkSize + frameSize + valueSize*(len(fnAndArgs)+1))
	return &Thunk{code: pendingCall{}, env: &frame{slots: fnAndArgs}}
}
