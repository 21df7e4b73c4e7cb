package schema

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

type manifestParser struct {
	jsonFile
	problems []error
}

// ParseManifest reads a plugin.json. It returns ErrForeignManifest for some other tool's.
func ParseManifest(pos Pos, text []byte) (*Manifest, error) {
	p := manifestParser{jsonFile: jsonFile{pos, Text(text)}}
	var document any
	if err := p.decode(&document); err != nil {
		return nil, err
	}
	top, _ := document.(map[string]any)
	if isForeign(top) {
		return nil, ErrForeignManifest
	}
	if err := p.checkDuplicates(); err != nil {
		return nil, err
	}
	p.checkShape(top, reflect.TypeFor[Manifest]())
	m := &Manifest{file: p.jsonFile}
	if p.problems == nil {
		if err := p.decode(m); err != nil {
			return nil, err
		}
		p.checkValues(m)
	}
	if p.problems != nil {
		return nil, errors.Join(p.problems...)
	}
	return m, nil
}

func isForeign(top map[string]any) bool {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return top[key] != nil })
	}
	declared, _ := top["$schema"].(string)
	switch {
	case has("bin", "needs") && !has("id"), strings.Contains(declared, "clawd"):
		return false
	case declared != "" && !strings.HasSuffix(declared, "plugin.schema.json"), strings.Contains(declared, "agent-plugins"),
		has("id", "type", "main", "entry", "mcpServers", "lspServers", "hooks", "agents", "commands"):
		return true
	}
	ours := []string{"skills", "bin", "needs", "build", "tools"}
	for key := range top {
		if misspelt(key, ours) != "" || key == "requiredEnv" || key == "stateDirs" {
			return false
		}
	}
	return true
}

// misspelt is stricter than Nearest, since a manifest may carry keys for other tools.
func misspelt(key string, known []string) string {
	near, lower := Nearest(key, known), strings.ToLower(key)
	shuffled := slices.Equal(slices.Sorted(slices.Values([]byte(lower))), slices.Sorted(slices.Values([]byte(near))))
	if near != "" && (shuffled || len(near) > 5 && len(key) > 4 || levenshtein.Distance(lower, near, nil) <= 1) {
		return near
	}
	return ""
}

func (p *manifestParser) fail(err error, path ...string) {
	if err != nil && len(p.problems) < maxProblems {
		p.problems = append(p.problems, Problems(err)[0].At(p.at(path...)))
	}
}

// checkShape holds a value to the type that it will be decoded into, to report every mismatch with its line.
func (p *manifestParser) checkShape(value any, t reflect.Type, path ...string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	fits := false
	switch v := value.(type) {
	case string:
		fits = t.Kind() == reflect.String || t == reflect.TypeFor[Strings]()
	case bool:
		fits = t.Kind() == reflect.Bool
	case []any:
		fits = t.Kind() == reflect.Slice
		for i := 0; fits && i < len(v); i++ {
			p.checkShape(v[i], t.Elem(), append(path, strconv.Itoa(i))...)
		}
	case map[string]any:
		if fits = t.Kind() == reflect.Map || t.Kind() == reflect.Struct; fits {
			p.checkMembers(v, t, path)
		}
	}
	if !fits {
		p.fail(Errorf("%q in %s must be %s", strings.Join(path, "."), p.pos.File, kindName(t)).Fixf("Write %s there.", kindName(t)), path...)
	}
}

func (p *manifestParser) checkMembers(object map[string]any, t reflect.Type, path []string) {
	var known []string
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField() && t.Field(i).IsExported(); i++ {
		known = append(known, t.Field(i).Tag.Get("json"))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		here := append(path[:len(path):len(path)], key)
		switch i := slices.Index(known, key); {
		case t.Kind() == reflect.Map:
			p.checkShape(object[key], t.Elem(), here...)
		case i >= 0:
			p.checkShape(object[key], t.Field(i).Type, here...)
		case len(path) > 0 || misspelt(key, known) != "":
			p.fail(Errorf("%s has an unknown key %q", p.pos.File, strings.Join(here, ".")).Fixf("%s", didYouMean(key, known)), here...)
		case key == "requiredEnv" || key == "stateDirs":
			p.fail(Errorf("%s has %q at its top level", p.pos.File, key).Fixf(`Move it into "needs".`), key)
		}
	}
}
