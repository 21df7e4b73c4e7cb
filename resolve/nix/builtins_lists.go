package nix

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func (t table) lists() {
	t.def("length", 1, func(e *Evaluator, args []Value) Value { return int64(len(as[*List](e, args[0]).items)) })
	t.def("head", 1, func(e *Evaluator, args []Value) Value { return e.item(args[0], 0) })
	t.def("elemAt", 2, func(e *Evaluator, args []Value) Value { return e.item(args[0], e.integer(args[1])) })
	t.def("tail", 1, func(e *Evaluator, args []Value) Value {
		e.item(args[0], 0)
		e.alloc(2 * valueSize)
		return &List{as[*List](e, args[0]).items[1:]}
	})
	t.def("elem", 2, func(e *Evaluator, args []Value) Value {
		return slices.ContainsFunc(as[*List](e, args[1]).items, func(v Value) bool { return e.same(args[0], v) })
	})
	t.def("any", 2, func(e *Evaluator, args []Value) Value {
		return slices.ContainsFunc(as[*List](e, args[1]).items, func(v Value) bool { return e.holds(args[0], v) })
	})
	t.def("all", 2, func(e *Evaluator, args []Value) Value {
		return !slices.ContainsFunc(as[*List](e, args[1]).items, func(v Value) bool { return !e.holds(args[0], v) })
	})
	t.def("map", 2, func(e *Evaluator, args []Value) Value {
		return e.mapList(args[1], func(v Value) Value { return e.later(args[0], v) })
	})
	t.def("concatLists", 1, func(e *Evaluator, args []Value) Value { return e.concat(e.list(args[0])) })
	t.def("concatMap", 2, func(e *Evaluator, args []Value) Value {
		return e.concat(e.mapList(args[1], func(v Value) Value { return e.call(args[0], v) }).items)
	})
	t.def("filter", 2, func(e *Evaluator, args []Value) Value {
		return &List{slices.DeleteFunc(e.copyList(args[1]), func(v Value) bool { return !e.holds(args[0], v) })}
	})
	t.def("foldl'", 3, func(e *Evaluator, args []Value) Value {
		result := args[1]
		for _, v := range e.list(args[2]) {
			result = e.call(args[0], result, v)
		}
		return result
	})
	t.def("genList", 2, genList)
	t.def("partition", 2, partition)
	t.def("sort", 2, sortList)
	t.def("genericClosure", 1, genericClosure)
}

func (e *Evaluator) holds(predicate Value, args ...Value) bool {
	return e.boolean(e.call(predicate, args...))
}

func (e *Evaluator) item(list Value, i int64) Value {
	items := as[*List](e, list).items
	if i < 0 || i >= int64(len(items)) {
		e.failf("index %d is outside a list of length %d", i, len(items))
	}
	return items[i]
}

func (e *Evaluator) mapList(list Value, f func(Value) Value) *List {
	from := e.list(list)
	items := e.values(len(from))
	for i, v := range from {
		items[i] = f(v)
	}
	return &List{items}
}

func (e *Evaluator) copyList(list Value) []Value {
	return e.mapList(list, func(v Value) Value { return v }).items
}

func genList(e *Evaluator, args []Value) Value {
	n := e.integer(args[1])
	if n < 0 {
		e.failf("cannot make a list of length %d", n)
	}
	items := e.values(int(n))
	for i := range n {
		items[i] = e.later(args[0], i)
	}
	return &List{items}
}

func partition(e *Evaluator, args []Value) Value {
	items := e.list(args[1])
	right, wrong := e.values(len(items))[:0], e.values(len(items))[:0]
	for _, v := range items {
		if e.holds(args[0], e.force(v)) {
			right = append(right, v)
		} else {
			wrong = append(wrong, v)
		}
	}
	return e.collect([]attr{{name: "right", val: &List{right}}, {name: "wrong", val: &List{wrong}}})
}

func sortList(e *Evaluator, args []Value) Value {
	sorted := e.mapList(args[1], e.force)
	slices.SortStableFunc(sorted.items, func(a, b Value) int {
		if e.holds(args[0], a, b) {
			return -1
		}
		return 0 // the stable sort asks only whether a comes first
	})
	return sorted
}

func genericClosure(e *Evaluator, args []Value) Value {
	spec := e.attrs(args[0])
	queue := e.copyList(e.attr(spec, "startSet"))
	var result []Value
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		var key strings.Builder
		e.writeKey(&key, e.attr(e.attrs(queue[0]), "key"))
		if seen[key.String()] {
			continue
		}
		seen[key.String()] = true
		next := e.list(e.call(e.attr(spec, "operator"), queue[0]))
		e.allocEach(len(next)+1, entrySize)
		result, queue = append(result, queue[0]), append(queue, next...)
	}
	return &List{result}
}

// writeKey writes a text that is the same for equal values, and only for those.
func (e *Evaluator) writeKey(key *strings.Builder, v Value) {
	e.enter(nil)
	e.alloc(entrySize)
	switch v := e.force(v).(type) {
	case int64:
		fmt.Fprintf(key, "%d,", v)
	case float64:
		if v == math.Trunc(v) {
			fmt.Fprintf(key, "%.0f,", v)
		} else {
			fmt.Fprintf(key, "%g,", v)
		}
	case string, Path:
		text := e.text(v)
		e.allocEach(len(text), 4)
		fmt.Fprintf(key, "%T%d:%s", v, len(text), text)
	case *List:
		fmt.Fprintf(key, "%d[", len(v.items))
		for _, item := range v.items {
			e.writeKey(key, item)
		}
	default:
		e.failf("cannot compare keys that are %s", Describe(v))
	}
	e.leave()
}
