package flake

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

// fields reads the attributes of a set. After the first error every method
// returns a zero value, and err has the cause.
type fields struct {
	*reader
	set *nix.Attrs
	err error
}

func (r *reader) fields(v nix.Value, what string) *fields {
	f := &fields{reader: r}
	if v, f.err = r.eval.Force(v); f.err == nil {
		f.set, _ = v.(*nix.Attrs)
	}
	if f.set == nil {
		f.fail(schema.Errorf("%s must be an attribute set", what).At(r.eval.Pos()))
		f.set = nix.NewAttrs(nil)
	}
	return f
}

// fail keeps the first error, and reports whether there has been one.
func (f *fields) fail(err error) bool {
	if f.err == nil {
		f.err = err
	}
	return f.err != nil
}

func (f *fields) pos(name string) schema.Pos { return f.place(f.set.PosOf(name)) }

// failAt keeps an error of the evaluator's, and places it at an attribute if it has no better place.
func (f *fields) failAt(name string, err error) {
	var problem *schema.Error
	if errors.As(err, &problem) && problem.Pos.File == "" {
		problem.Pos = f.pos(name)
	}
	f.fail(err)
}

func (f *fields) force(v nix.Value) nix.Value {
	if f.err != nil {
		return nil
	}
	v, err := f.eval.Force(v)
	if f.fail(err) {
		return nil
	}
	return v
}

// get returns nil for an attribute that is absent or null.
func (f *fields) get(name string) nix.Value {
	v, ok := f.set.Get(name)
	if !ok {
		return nil
	}
	return f.force(v)
}

// child reads an attribute that is a set. An absent one reads as empty.
func (f *fields) child(name string, read func(*fields)) {
	switch v := f.get(name).(type) {
	case nil:
	case *nix.Attrs:
		inner := &fields{reader: f.reader, set: v}
		read(inner)
		f.fail(inner.err)
	default:
		f.fail(schema.Errorf("%s must be an attribute set", name).At(f.pos(name)))
	}
}

// text returns an attribute as Nix passes it to a builder.
func (f *fields) text(name string) string { return f.textOf(name, f.get(name)) }

func (f *fields) textOf(name string, v nix.Value) string {
	if f.err != nil {
		return ""
	}
	s, err := f.eval.ToString(v)
	f.failAt(name, cmp.Or(err, f.spend(len(s))))
	return s
}

func (f *fields) flag(name string) bool { return f.text(name) != "" }

// items returns the values in a list and the lists within it, less nulls. Any other value is a list of one.
func (f *fields) items(v nix.Value) []nix.Value {
	var all []nix.Value
	pending := []nix.Value{v}
	for len(pending) > 0 && f.err == nil {
		next := f.force(pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if list, ok := next.(*nix.List); ok {
			for _, item := range slices.Backward(list.Items()) {
				pending = append(pending, item)
				f.fail(f.spend(0))
			}
		} else if next != nil {
			all = append(all, next)
		}
	}
	return all
}

func (f *fields) texts(name string) []string {
	var all []string
	for _, item := range f.items(f.get(name)) {
		all = append(all, f.textOf(name, item))
	}
	return all
}

// words splits an attribute as the shell would split its variable.
func (f *fields) words(name string) []string {
	return append([]string(nil), strings.Fields(f.text(name))...)
}

// path checks that a value lies in the plugin, in one of its inputs or in a package.
func (f *fields) path(name string, v nix.Value) schema.Path {
	text := f.textOf(name, v)
	if f.err != nil {
		return ""
	}
	p := schema.Path(text).Join()
	id, _, _ := p.Out()
	if _, made := f.recipes[id]; !made && !f.files.mounted(p) {
		f.fail(schema.Errorf("%s has %q, which is outside the plugin and its inputs", name, text).At(f.pos(name)).
			Fixf("Use a path in the flake, such as ./folder without quotes, or a package."))
	}
	return p
}

func (f *fields) paths(names ...string) []schema.Path {
	var all []schema.Path
	for _, name := range names {
		for _, item := range f.items(f.get(name)) {
			all = append(all, f.path(name, item))
		}
	}
	return all
}
