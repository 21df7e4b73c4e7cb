package nix

// setLiteral is { … }, rec { … } or the bindings of a let.
type setLiteral struct {
	place
	rec     bool
	defs    []*definition
	dynamic []*definition
	sources []*source
	index   map[string]*definition // only while parsing

	// Every instance shares the names and places, so it costs two allocations.
	names  []string
	places []*place
	values []node // of the names, then of the sources
}

func (n *setLiteral) hasFrame() bool { return n.rec || len(n.sources) > 0 }

// instantiate returns the values, and the frame that they are evaluated in.
func (n *setLiteral) instantiate(e *Evaluator, env *frame) ([]Value, *frame) {
	vals := e.values(len(n.values))
	if n.hasFrame() {
		e.alloc(frameSize)
		env = &frame{up: env, slots: vals}
	}
	var thunks []Thunk
	for i, value := range n.values {
		v, isVariable := value.(*variable)
		_, isConstant := value.(*constant)
		if isConstant || isVariable && v.kind == lexical && (v.up > 0 || !n.rec) {
			vals[i] = e.delay(value, env)
			continue
		}
		if thunks == nil {
			e.allocEach(len(vals)-i, thunkSize)
			thunks = make([]Thunk, len(vals)-i)
		}
		thunks[0] = Thunk{code: value, env: env}
		vals[i], thunks = &thunks[0], thunks[1:]
	}
	return vals[:len(n.names)], env
}

func (n *setLiteral) eval(e *Evaluator, env *frame) Value {
	vals, env := n.instantiate(e, env)
	set := &Attrs{names: n.names, vals: vals, places: n.places, owner: e}
	if len(n.dynamic) == 0 {
		return set
	}
	var extra []attr
	seen := map[string]bool{}
	for _, def := range n.dynamic {
		computed := e.eval(def.computed, env)
		if computed == nil {
			continue
		}
		name := e.str(computed)
		if _, defined := set.Own(name); defined || seen[name] {
			e.enter(def.computed)
			e.failf("attribute %s is already defined", quote(name))
		}
		seen[name] = true
		extra = append(extra, attr{name, e.delay(def.value, env), &def.place})
	}
	return e.update(set, e.collect(extra))
}

// source is the x of `inherit (x) a b`, which has a slot so that it is evaluated once.
type source struct {
	place
	value node
	slot  int
}

func (n *source) eval(e *Evaluator, env *frame) Value { return e.force(env.slots[n.slot]) }

type let struct {
	place
	set  *setLiteral
	body node
}

func (n *let) eval(e *Evaluator, env *frame) Value {
	_, env = n.set.instantiate(e, env)
	return e.eval(n.body, env)
}

func (step attrName) resolve(e *Evaluator, env *frame) string {
	if step.computed == nil {
		e.scan(step.name)
		return step.name
	}
	return e.str(e.eval(step.computed, env))
}

// follow returns the unforced value at the end of path, if there is one.
func (e *Evaluator) follow(v Value, path []attrName, env *frame) (Value, bool) {
	for _, step := range path {
		set, ok := e.force(v).(*Attrs)
		name := step.resolve(e, env)
		if ok {
			v, ok = set.Get(name)
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}

type selection struct {
	place
	subject   node
	path      []attrName
	otherwise node
}

func (n *selection) eval(e *Evaluator, env *frame) Value {
	v := e.eval(n.subject, env)
	if n.otherwise != nil {
		if v, ok := e.follow(v, n.path, env); ok {
			return e.force(v)
		}
		return e.eval(n.otherwise, env)
	}
	for _, step := range n.path {
		name := step.resolve(e, env)
		set, ok := v.(*Attrs)
		if !ok {
			e.failf("expected a set with the attribute %s but found %s", quote(name), Describe(v))
		}
		v = e.force(e.attr(set, name))
	}
	return v
}

type hasAttr struct {
	place
	subject node
	path    []attrName
}

func (n *hasAttr) eval(e *Evaluator, env *frame) Value {
	_, ok := e.follow(e.eval(n.subject, env), n.path, env)
	return ok
}
