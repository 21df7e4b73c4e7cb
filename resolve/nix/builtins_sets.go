package nix

import "slices"

func (t table) sets() {
	t.def("attrNames", 1, func(e *Evaluator, args []Value) Value { return e.stringList(e.attrs(args[0]).names) })
	t.def("attrValues", 1, func(e *Evaluator, args []Value) Value { return &List{e.attrs(args[0]).vals} })
	t.def("getAttr", 2, func(e *Evaluator, args []Value) Value { return e.attr(e.attrs(args[1]), e.str(args[0])) })
	t.def("hasAttr", 2, func(e *Evaluator, args []Value) Value {
		_, ok := e.attrs(args[1]).Get(e.str(args[0]))
		return ok
	})
	t.def("unsafeGetAttrPos", 2, func(e *Evaluator, args []Value) Value {
		if at := e.attrs(args[1]).placeOf(e.str(args[0])); at != nil {
			e.alloc(2 * headerSize)
			return positionAttrs(at)
		}
		return nil
	})
	t.def("mapAttrs", 2, func(e *Evaluator, args []Value) Value { return e.mapAttrs(args[0], e.attrs(args[1])) })
	t.def("removeAttrs", 2, removeAttrs)
	t.def("intersectAttrs", 2, intersectAttrs)
	t.def("listToAttrs", 1, listToAttrs)
	t.def("catAttrs", 2, func(e *Evaluator, args []Value) Value {
		sets := e.list(args[1])
		items := e.values(len(sets))[:0]
		for _, set := range sets {
			if v, ok := e.attrs(set).Own(e.str(args[0])); ok {
				items = append(items, v)
			}
		}
		return &List{items}
	})
	t.def("groupBy", 2, func(e *Evaluator, args []Value) Value {
		all := groups{}
		for _, v := range e.list(args[1]) {
			all.add(e, e.str(e.call(args[0], v)), v)
		}
		return all.attrs(e)
	})
	t.def("zipAttrsWith", 2, func(e *Evaluator, args []Value) Value {
		all := groups{}
		for _, v := range e.list(args[1]) {
			set := e.attrs(v)
			for i, name := range set.names {
				all.add(e, name, set.vals[i])
			}
		}
		return e.mapAttrs(args[0], all.attrs(e))
	})
}

func positionAttrs(at *place) *Attrs {
	line, column := at.lineColumn()
	return &Attrs{names: []string{"column", "file", "line"}, vals: []Value{int64(column), at.file.path, int64(line)}}
}

func (e *Evaluator) mapAttrs(fn Value, set *Attrs) *Attrs {
	vals := e.values(len(set.names))
	for i, name := range set.names {
		vals[i] = e.later(fn, name, set.vals[i])
	}
	return &Attrs{names: set.names, vals: vals, places: set.places, owner: e}
}

func removeAttrs(e *Evaluator, args []Value) Value {
	from := e.attrs(args[0])
	set := e.newAttrs(len(from.names))
	set.fallback = from.fallback
	removed := make([]bool, len(from.names))
	for _, name := range e.list(args[1]) {
		if i, ok := slices.BinarySearch(from.names, e.str(name)); ok {
			removed[i] = true
		}
	}
	for i := range from.names {
		if !removed[i] {
			set.add(from.entry(i))
		}
	}
	return set
}

// intersectAttrs walks the smaller set, as the other may be all of nixpkgs.
func intersectAttrs(e *Evaluator, args []Value) Value {
	wanted, from := e.attrs(args[0]), e.attrs(args[1])
	names := wanted.names
	if len(from.names) < len(names) {
		names = from.names
	}
	set := e.newAttrs(len(names))
	for _, name := range names {
		e.scan(name)
		_, isWanted := wanted.Own(name)
		if i, ok := slices.BinarySearch(from.names, name); ok && isWanted {
			set.add(from.entry(i))
		}
	}
	return set
}

func listToAttrs(e *Evaluator, args []Value) Value {
	pairs := e.list(args[0])
	e.allocEach(len(pairs), attrSize)
	all := make([]attr, len(pairs))
	for i, v := range pairs {
		pair := e.attrs(v)
		all[i] = attr{e.str(e.attr(pair, "name")), e.attr(pair, "value"), pair.placeOf("value")}
	}
	return e.collect(all)
}

// groups becomes a set of lists.
type groups map[string][]Value

func (g groups) add(e *Evaluator, name string, v Value) {
	e.scan(name)
	e.alloc(entrySize)
	g[name] = append(g[name], v)
}

func (g groups) attrs(e *Evaluator) *Attrs {
	all := make([]attr, 0, len(g))
	for name, items := range g {
		all = append(all, attr{name: name, val: &List{items}})
	}
	return e.collect(all)
}
