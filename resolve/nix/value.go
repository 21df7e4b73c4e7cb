// Package nix evaluates the Nix language, lazily and purely.
//
// It has the whole grammar and the pure builtins. It has no store: strings carry
// no context, a path in a string stands for itself, and derivations and fetchers
// exist only where [Options.Builtins] supplies them. Files are read through
// [Options.FS] alone. Depth, steps and memory are bounded by counting, so a
// runaway ends at the same point on every machine.
//
// An [Evaluator] and its values belong to one goroutine. A parsed [File] never
// changes, and any number of evaluators may run it at once.
package nix

// Value is nil (null), a bool, int64, float64, string, [Path], *[List], *[Attrs],
// a function, or a *[Thunk] that stands for one of these.
type Value any

// Path is an absolute, clean path in the evaluator's [FS].
type Path string

// List is a Nix list. Its items may be unevaluated.
type List struct{ items []Value }

// NewList returns the list of the items.
func NewList(items ...Value) *List { return &List{items} }

// Items returns the unforced items. The caller must not change the slice.
func (l *List) Items() []Value { return l.items }

// Thunk is a value that is computed at most once, when it is first needed.
type Thunk struct {
	code node // nil once val is known
	env  *frame
	val  Value
	busy bool
}

// Lazy returns a value that compute yields when it is first needed.
func Lazy(compute func() (Value, error)) Value { return &Thunk{code: hostCode(compute)} }

// Func returns a curried function of one or more arguments, which fn gets unforced.
func Func(name string, arity int, fn func(args []Value) (Value, error)) Value {
	return &builtin{name: name, arity: arity, fn: func(e *Evaluator, args []Value) Value {
		v, err := fn(args)
		e.check(err)
		return v
	}}
}

type closure struct {
	code *lambda
	env  *frame
}

// builtin is a function written in Go, with the arguments that it has got so far.
type builtin struct {
	name  string
	arity int
	fn    func(e *Evaluator, args []Value) Value
	args  []Value
}

// TypeOf returns what builtins.typeOf says of a forced value.
func TypeOf(v Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "bool"
	case int64:
		return "int"
	case float64:
		return "float"
	case string:
		return "string"
	case Path:
		return "path"
	case *List:
		return "list"
	case *Attrs:
		return "set"
	case *closure, *builtin:
		return "lambda"
	}
	return "external"
}

// Describe names the type of a forced value for a message: "a set", "null".
func Describe(v Value) string {
	switch name := TypeOf(v); name {
	case "null":
		return name
	case "bool":
		return "a Boolean"
	case "int":
		return "an integer"
	case "lambda":
		return "a function"
	case "external":
		return "an external value"
	default:
		return "a " + name
	}
}

// as forces v, which must be a T.
func as[T bool | int64 | string | *List | *Attrs](e *Evaluator, v Value) T {
	v = e.force(v)
	t, ok := v.(T)
	if !ok {
		e.failf("expected %s but found %s", Describe(t), Describe(v))
	}
	return t
}

func (e *Evaluator) boolean(v Value) bool  { return as[bool](e, v) }
func (e *Evaluator) integer(v Value) int64 { return as[int64](e, v) }
func (e *Evaluator) attrs(v Value) *Attrs  { return as[*Attrs](e, v) }

// str forces a string that the caller will read through.
func (e *Evaluator) str(v Value) string {
	s := as[string](e, v)
	e.scan(s)
	return s
}

// list forces a list that the caller will walk through.
func (e *Evaluator) list(v Value) []Value {
	items := as[*List](e, v).items
	e.work(len(items))
	return items
}

// values allocates the items of a list or set.
func (e *Evaluator) values(n int) []Value {
	e.allocEach(n, valueSize)
	e.alloc(headerSize)
	return make([]Value, n)
}

func (e *Evaluator) stringList(texts []string) *List {
	e.allocEach(len(texts), valueSize)
	items := e.values(len(texts))
	for i, s := range texts {
		items[i] = s
	}
	return &List{items}
}
