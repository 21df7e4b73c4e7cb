package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

type attribute struct {
	*hclsyntax.Attribute
	value cty.Value
}

func (f *hclFile) wrongType(a attribute, want, example string) {
	f.fail(a.NameRange, Errorf("%s must be %s", a.Name, want).Fixf("Write it as: %s = %s", a.Name, example))
}

func (f *hclFile) boolean(a attribute) bool {
	value, err := convert.Convert(a.value, cty.Bool)
	if err != nil {
		f.wrongType(a, "true or false", "true")
		return false
	}
	return value.True()
}

// word returns a string attribute, trimmed, and "" if it is not one.
func (f *hclFile) word(a attribute) string {
	if a.value.Type() != cty.String || strings.TrimSpace(a.value.AsString()) == "" {
		f.wrongType(a, "a string that is not empty", `"…"`)
		return ""
	}
	return strings.TrimSpace(a.value.AsString())
}

// words returns a list of strings, trimmed, and never nil.
func (f *hclFile) words(a attribute) []string {
	words := []string{}
	ok := a.value.Type().IsTupleType() || a.value.Type().IsListType()
	if ok {
		for _, item := range a.value.AsValueSlice() {
			if ok = ok && item.Type() == cty.String && !item.IsNull(); ok {
				words = append(words, strings.TrimSpace(item.AsString()))
			}
		}
	}
	if !ok {
		f.wrongType(a, "a list of strings", `["…"]`)
	}
	return words
}

func (f *hclFile) isObject(a attribute) bool {
	ok := a.value.Type().IsObjectType() || a.value.Type().IsMapType()
	if !ok {
		f.wrongType(a, "an object", `{ name = "…" }`)
	}
	return ok
}

// eachPair visits an object of strings in the order of its keys. Numbers and booleans count as their text.
func (f *hclFile) eachPair(a attribute, visit func(key, value string)) {
	if !f.isObject(a) {
		return
	}
	pairs := a.value.AsValueMap()
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch value, err := convert.Convert(pairs[key], cty.String); {
		case pairs[key].IsNull():
		case err != nil || strings.Contains(value.AsString(), "\x00"):
			f.fail(a.NameRange, Errorf("each value of %s must be a string, with no NUL in it", a.Name).Fixf(`Write it as: %s = { name = "…" }`, a.Name))
		default:
			visit(key, value.AsString())
		}
	}
}

func (f *hclFile) object(a attribute) json.RawMessage {
	if !f.isObject(a) {
		return nil
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if enc.Encode(plainValue(a.value)) != nil {
		f.fail(a.NameRange, Errorf("%s has a number that is not finite", a.Name).Fixf("Write the number out."))
	}
	return bytes.TrimSpace(out.Bytes())
}

func plainValue(v cty.Value) any {
	switch t := v.Type(); {
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1))
	case t.IsObjectType() || t.IsMapType():
		object := map[string]any{}
		for key, member := range v.AsValueMap() {
			object[key] = plainValue(member)
		}
		return object
	}
	list := []any{}
	for _, item := range v.AsValueSlice() {
		list = append(list, plainValue(item))
	}
	return list
}
