package nix

import (
	"strconv"
	"strings"
)

// text is "${v}".
func (e *Evaluator) text(v Value) string { return e.coerce(v, false) }

// coerce with loose is toString, which also takes null, Booleans, numbers and lists.
func (e *Evaluator) coerce(v Value, loose bool) string {
	v = e.force(v)
	switch v := v.(type) {
	case string:
		return v
	case Path:
		return string(v)
	case *Attrs:
		e.enter(nil)
		inner, ok := v.Own("__toString")
		if ok {
			inner = e.call(inner, v)
		} else if inner, ok = v.Own("outPath"); !ok {
			e.failf("cannot turn a set into a string")
		}
		text := e.coerce(inner, loose)
		e.leave()
		return text
	}
	if loose {
		e.alloc(2 * valueSize)
		switch v := v.(type) {
		case nil:
			return ""
		case bool:
			if v {
				return "1"
			}
			return ""
		case int64:
			return strconv.FormatInt(v, 10)
		case float64:
			text := strconv.FormatFloat(v, 'f', 6, 64)
			e.alloc(len(text))
			return strings.ToLower(strings.TrimPrefix(text, "+")) // inf and nan, as C spells them
		case *List:
			return e.coerceList(v.items)
		}
	}
	e.failf("cannot turn %s into a string", Describe(v))
	return ""
}

func (e *Evaluator) coerceList(items []Value) string {
	e.enter(nil)
	e.allocEach(len(items), valueSize)
	texts := make([]string, 0, len(items))
	for i, item := range items {
		// Nix puts no space after an empty list.
		if inner, ok := e.force(item).(*List); !ok || len(inner.items) > 0 || i == len(items)-1 {
			texts = append(texts, e.coerce(item, true))
		}
	}
	e.leave()
	return e.join(texts, " ")
}

func (e *Evaluator) join(texts []string, separator string) string {
	e.alloc(valueSize)
	if len(texts) > 1 {
		e.allocEach(len(texts)-1, len(separator))
		for _, text := range texts {
			e.alloc(len(text))
		}
	}
	return strings.Join(texts, separator)
}

// path returns the clean, absolute path that v stands for.
func (e *Evaluator) path(v Value) string {
	text := e.text(v)
	if !strings.HasPrefix(text, "/") {
		e.failf("%s is not an absolute path", quote(text))
	}
	return string(e.cleanPath(text))
}
