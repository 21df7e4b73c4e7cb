package nix

import (
	"errors"
	"math"
	"sync"
)

// table gathers the builtins that all evaluators share.
type table map[string]Value

func (t table) def(name string, arity int, fn func(e *Evaluator, args []Value) Value) {
	t[name] = &builtin{name: name, arity: arity, fn: fn}
}

var standardBuiltins = sync.OnceValue(func() *Attrs {
	t := table{
		"true": true, "false": false, "null": nil,
		"langVersion": int64(6), "nixVersion": "2.24.0", "storeDir": "/nix/store", "nixPath": NewList(),
	}
	t.control()
	t.types()
	t.numbers()
	t.lists()
	t.sets()
	t.strings()
	t.versions()
	t.regexes()
	t.formats()
	t.files()
	for _, name := range []string{
		"derivation", "derivationStrict", "fetchurl", "fetchTarball", "fetchGit", "fetchMercurial", "fetchTree",
		"fetchClosure", "getFlake", "findFile", "path", "filterSource", "storePath", "toFile", "placeholder", "toXML",
	} {
		t.def(name, 1, func(e *Evaluator, _ []Value) Value {
			e.failAs(ErrUnsupported, "builtins.%s is not available without Nix", name)
			return nil
		})
	}
	return NewAttrs(t)
})

func (t table) control() {
	const longestMessage = 2000
	t.def("throw", 1, func(e *Evaluator, args []Value) Value {
		e.work(100) // unwinding is slow
		message := shorten(e.text(args[0]), longestMessage)
		e.failAs(ErrThrown, "%s", message)
		return nil
	})
	t.def("abort", 1, func(e *Evaluator, args []Value) Value {
		e.failf("evaluation aborted: %s", shorten(e.text(args[0]), longestMessage))
		return nil
	})
	t.def("tryEval", 1, func(e *Evaluator, args []Value) Value {
		e.work(100)
		e.alloc(2 * headerSize)
		v, err := try(e, func() Value { return e.force(args[0]) })
		if errors.Is(err, ErrThrown) {
			v = false
		} else {
			e.check(err)
		}
		return &Attrs{names: []string{"success", "value"}, vals: []Value{err == nil, v}}
	})
	for _, name := range []string{"seq", "trace", "warn"} {
		t.def(name, 2, func(e *Evaluator, args []Value) Value {
			e.force(args[0])
			return args[1]
		})
	}
	for _, name := range []string{"addErrorContext", "traceVerbose"} {
		t.def(name, 2, func(_ *Evaluator, args []Value) Value { return args[1] })
	}
	t.def("break", 1, func(_ *Evaluator, args []Value) Value { return args[0] })
	t.def("deepSeq", 2, func(e *Evaluator, args []Value) Value {
		e.forceDeep(args[0], map[Value]bool{})
		return args[1]
	})
	t.def("getEnv", 1, func(e *Evaluator, args []Value) Value {
		e.str(args[0])
		return ""
	})
}

func (e *Evaluator) forceDeep(v Value, seen map[Value]bool) {
	var members []Value
	v = e.force(v)
	switch v := v.(type) {
	case *List:
		members = v.items
	case *Attrs:
		members = v.vals
	}
	if len(members) == 0 || seen[v] {
		return
	}
	e.alloc(entrySize)
	seen[v] = true
	e.enter(nil)
	e.work(len(members))
	for _, member := range members {
		e.forceDeep(member, seen)
	}
	e.leave()
}

func (t table) types() {
	t.def("typeOf", 1, func(e *Evaluator, args []Value) Value { return TypeOf(e.force(args[0])) })
	for name, kind := range map[string]string{
		"isNull": "null", "isBool": "bool", "isInt": "int", "isFloat": "float", "isString": "string",
		"isPath": "path", "isList": "list", "isAttrs": "set", "isFunction": "lambda",
	} {
		t.def(name, 1, func(e *Evaluator, args []Value) Value { return TypeOf(e.force(args[0])) == kind })
	}
	t.def("functionArgs", 1, func(e *Evaluator, args []Value) Value {
		var formals []*definition
		switch fn := e.force(args[0]).(type) {
		case *closure:
			formals = fn.code.formals
		case *builtin:
		default:
			e.failf("expected a function but found %s", Describe(fn))
		}
		set := e.newAttrs(len(formals))
		for _, formal := range formals {
			set.add(attr{formal.name, formal.value != nil, &formal.place})
		}
		return set
	})
}

func (t table) numbers() {
	for name, op := range map[string]byte{"add": '+', "sub": '-', "mul": '*', "div": '/'} {
		t.def(name, 2, func(e *Evaluator, args []Value) Value { return e.arithmetic(op, args[0], args[1]) })
	}
	t.def("lessThan", 2, func(e *Evaluator, args []Value) Value { return e.less(e.force(args[0]), e.force(args[1])) })
	t.def("bitAnd", 2, func(e *Evaluator, args []Value) Value { return e.integer(args[0]) & e.integer(args[1]) })
	t.def("bitOr", 2, func(e *Evaluator, args []Value) Value { return e.integer(args[0]) | e.integer(args[1]) })
	t.def("bitXor", 2, func(e *Evaluator, args []Value) Value { return e.integer(args[0]) ^ e.integer(args[1]) })
	for name, round := range map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor} {
		t.def(name, 1, func(e *Evaluator, args []Value) Value {
			if i, ok := e.force(args[0]).(int64); ok {
				return i
			}
			f := round(e.number(args[0]))
			if math.IsNaN(f) || math.Abs(f) >= 1<<63 {
				e.failf("%g does not fit in an integer", f)
			}
			return int64(f)
		})
	}
}
