package nix

import (
	"math"
	"slices"
)

type binary struct {
	place
	op          string
	left, right node
}

func (n *binary) eval(e *Evaluator, env *frame) Value {
	a := e.eval(n.left, env)
	switch n.op {
	case "&&":
		return e.boolean(a) && e.boolean(e.eval(n.right, env))
	case "||":
		return e.boolean(a) || e.boolean(e.eval(n.right, env))
	case "->":
		return !e.boolean(a) || e.boolean(e.eval(n.right, env))
	}
	return e.operate(n.op, a, e.eval(n.right, env))
}

func (e *Evaluator) operate(op string, a, b Value) Value {
	switch op {
	case "==":
		return e.equal(a, b)
	case "!=":
		return !e.equal(a, b)
	case "<":
		return e.less(a, b)
	case ">":
		return e.less(b, a)
	case "<=":
		return !e.less(b, a)
	case ">=":
		return !e.less(a, b)
	case "//":
		return e.update(e.attrs(a), e.attrs(b))
	case "++":
		return e.concat([]Value{a, b})
	case "+":
		if _, isNumber := toFloat(a); !isNumber {
			text := e.join([]string{e.text(a), e.text(b)}, "")
			if _, isPath := a.(Path); isPath {
				return e.cleanPath(text)
			}
			return text
		}
	}
	return e.arithmetic(op[0], a, b)
}

func toFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	}
	return 0, false
}

func (e *Evaluator) number(v Value) float64 {
	f, ok := toFloat(e.force(v))
	if !ok {
		e.failf("expected a number but found %s", Describe(e.force(v)))
	}
	return f
}

func (e *Evaluator) arithmetic(op byte, a, b Value) Value {
	x, y := e.number(a), e.number(b)
	if op == '/' && y == 0 {
		e.failf("division by zero")
	}
	i, aInt := e.force(a).(int64)
	j, bInt := e.force(b).(int64)
	if !aInt || !bInt {
		return calculate(op, x, y)
	}
	// A result that wrapped around is about 2^64 away from the approximate one.
	result := calculate(op, i, j)
	if math.Abs(calculate(op, x, y)-float64(result)) > 1<<62 {
		e.failf("integer overflow in %d %c %d", i, op, j)
	}
	return result
}

func calculate[T int64 | float64](op byte, a, b T) T {
	switch op {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	}
	return a / b
}

func (e *Evaluator) concat(lists []Value) *List {
	total := 0
	for _, list := range lists {
		total += len(as[*List](e, list).items)
	}
	items := e.values(total)[:0]
	for _, list := range lists {
		items = append(items, as[*List](e, list).items...)
	}
	return &List{items}
}

// less takes forced values.
func (e *Evaluator) less(a, b Value) bool {
	switch a := a.(type) {
	case int64:
		if b, ok := b.(int64); ok {
			return a < b
		}
	case string:
		if b, ok := b.(string); ok {
			return e.compareText(a, b) < 0
		}
	case Path:
		if b, ok := b.(Path); ok {
			return a < b
		}
	case *List:
		if b, ok := b.(*List); ok {
			return e.lessList(a.items, b.items)
		}
	}
	x, aNumber := toFloat(a)
	y, bNumber := toFloat(b)
	if !aNumber || !bNumber {
		e.failf("cannot compare %s with %s", Describe(a), Describe(b))
	}
	return x < y
}

func (e *Evaluator) lessList(a, b []Value) bool {
	for i := range min(len(a), len(b)) {
		if !e.same(a[i], b[i]) {
			e.enter(nil)
			less := e.less(e.force(a[i]), e.force(b[i]))
			e.leave()
			return less
		}
	}
	return len(a) < len(b)
}

// equal takes forced values.
func (e *Evaluator) equal(a, b Value) bool {
	switch a := a.(type) {
	case nil, bool, Path:
		return a == b
	case int64:
		if b, ok := b.(int64); ok {
			return a == b
		}
	case string:
		b, ok := b.(string)
		return ok && e.sameText(a, b)
	case *List:
		b, ok := b.(*List)
		return ok && slices.EqualFunc(a.items, b.items, e.same)
	case *Attrs:
		b, ok := b.(*Attrs)
		return ok && e.equalAttrs(a, b)
	}
	x, aNumber := toFloat(a)
	y, bNumber := toFloat(b)
	return aNumber && bNumber && x == y
}

func (e *Evaluator) sameText(a, b string) bool { return len(a) == len(b) && e.compareText(a, b) == 0 }

// same compares the members of lists and sets. There, as in Nix, a value equals
// itself even if it is or contains a function.
func (e *Evaluator) same(a, b Value) bool {
	e.enter(nil)
	x, y := e.force(a), e.force(b)
	same := false
	switch a.(type) {
	case *Thunk, *closure, *builtin, *List, *Attrs:
		same = a == b
	}
	same = same || e.equal(x, y)
	e.leave()
	return same
}

func (e *Evaluator) equalAttrs(a, b *Attrs) bool {
	if e.isDerivation(a) && e.isDerivation(b) {
		x, aHas := a.Own("outPath")
		y, bHas := b.Own("outPath")
		if aHas && bHas {
			return e.same(x, y)
		}
	}
	if len(a.names) != len(b.names) {
		return false
	}
	for i, name := range a.names {
		if !e.sameText(name, b.names[i]) || !e.same(a.vals[i], b.vals[i]) {
			return false
		}
	}
	return true
}

func (e *Evaluator) isDerivation(set *Attrs) bool {
	kind, _ := set.Own("type")
	return e.force(kind) == "derivation"
}
