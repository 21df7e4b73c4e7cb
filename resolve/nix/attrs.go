package nix

import (
	"maps"
	"slices"
	"strings"

	"clawd/schema"
)

// Attrs is a Nix attribute set. It never changes, so sets share their slices.
type Attrs struct {
	names    []string // sorted
	vals     []Value
	places   []*place // nil where no attribute has one
	fallback func(name string) (Value, bool)
	owner    *Evaluator // shows the places
}

// NewAttrs returns the set of the map's entries.
func NewAttrs(m map[string]Value) *Attrs {
	a := &Attrs{names: slices.Sorted(maps.Keys(m)), vals: make([]Value, len(m))}
	for i, name := range a.names {
		a.vals[i] = m[name]
	}
	return a
}

// WithFallback returns an open set: one that asks fallback for the names that it
// lacks. Selection, `?`, `inherit`, `with`, getAttr, hasAttr and a function's
// required arguments all ask it; `//` and removeAttrs keep it. Any enclosing
// `with` that really has a name wins over a fallback.
func (a *Attrs) WithFallback(fallback func(name string) (Value, bool)) *Attrs {
	open := *a
	open.fallback = fallback
	return &open
}

// Get returns an unforced attribute, from the fallback if need be.
func (a *Attrs) Get(name string) (Value, bool) {
	v, ok := a.Own(name)
	if !ok && a.fallback != nil {
		return a.fallback(name)
	}
	return v, ok
}

// Own is Get without the fallback.
func (a *Attrs) Own(name string) (Value, bool) {
	if i, ok := slices.BinarySearch(a.names, name); ok {
		return a.vals[i], true
	}
	return nil, false
}

// Names returns the sorted names. The caller must not change the slice.
func (a *Attrs) Names() []string { return a.names }

// PosOf returns where an attribute was defined, if that is known and outside the Internal files.
func (a *Attrs) PosOf(name string) schema.Pos {
	if at := a.placeOf(name); at != nil {
		return a.owner.show(at)
	}
	return schema.Pos{}
}

func (a *Attrs) placeOf(name string) *place {
	if i, ok := slices.BinarySearch(a.names, name); ok {
		return a.entry(i).place
	}
	return nil
}

// attr is one attribute of a set that is being put together.
type attr struct {
	name  string
	val   Value
	place *place
}

func (a *Attrs) entry(i int) attr {
	if a.places == nil {
		return attr{name: a.names[i], val: a.vals[i]}
	}
	return attr{a.names[i], a.vals[i], a.places[i]}
}

// newAttrs returns an empty set with room for n attributes, to be added in order.
func (e *Evaluator) newAttrs(n int) *Attrs {
	e.allocEach(n, attrSize)
	e.alloc(headerSize)
	return &Attrs{names: make([]string, 0, n), vals: make([]Value, 0, n), places: make([]*place, 0, n), owner: e}
}

func (a *Attrs) add(at attr) {
	a.names, a.vals, a.places = append(a.names, at.name), append(a.vals, at.val), append(a.places, at.place)
}

// collect makes a set of attributes in any order. The first of a name wins.
func (e *Evaluator) collect(all []attr) *Attrs {
	e.allocEach(len(all), attrSize)
	slices.SortStableFunc(all, func(a, b attr) int { return e.compareText(a.name, b.name) })
	set := e.newAttrs(len(all))
	for i, at := range all {
		if i == 0 || at.name != all[i-1].name {
			set.add(at)
		}
	}
	return set
}

func (e *Evaluator) compareText(a, b string) int {
	e.work(1 + min(len(a), len(b))/bytesPerStep)
	return strings.Compare(a, b)
}

// update is a // b.
func (e *Evaluator) update(a, b *Attrs) *Attrs {
	switch {
	case len(a.names) == 0 && a.fallback == nil:
		return b
	case len(b.names) == 0 && b.fallback == nil:
		return a
	}
	set := e.newAttrs(len(a.names) + len(b.names))
	if set.fallback = b.fallback; set.fallback == nil {
		set.fallback = a.fallback
	}
	i := 0
	for j, name := range b.names {
		for ; i < len(a.names); i++ {
			if order := e.compareText(a.names[i], name); order > 0 {
				break
			} else if order < 0 {
				set.add(a.entry(i))
			}
		}
		set.add(b.entry(j))
	}
	for ; i < len(a.names); i++ {
		set.add(a.entry(i))
	}
	return set
}

// attr returns an unforced attribute that must exist.
func (e *Evaluator) attr(set *Attrs, name string) Value {
	v, ok := set.Get(name)
	if !ok {
		e.missing(set, name)
	}
	return v
}

func (e *Evaluator) missing(set *Attrs, name string) {
	err := schema.Errorf("attribute %s is missing", quote(name))
	err.Err = ErrMissing
	const small = 64 // a suggestion costs the product of the lengths, for each name
	if len(name) < small && len(set.names) < small*small {
		short := slices.DeleteFunc(slices.Clone(set.names), func(s string) bool { return len(s) >= small })
		if near := schema.Nearest(name, short); near != "" {
			err = err.Detailf("The nearest name is %q.", near)
		}
	}
	e.check(err)
}
