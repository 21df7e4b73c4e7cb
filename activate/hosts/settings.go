package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/titanous/json5"

	"clawd/schema"
)

// The gateways allow ten levels of $include. The count stops a few files that
// each include the next many times.
const (
	maxIncludeDepth = 10
	maxIncludes     = 1000
)

// settings is an object in a host's config. The hosts own these formats and
// change them often, so a value of an unexpected type counts as unset.
type settings map[string]any

func (s settings) get(keys ...string) any {
	var value any = map[string]any(s)
	for _, key := range keys {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func (s settings) object(keys ...string) settings {
	object, _ := s.get(keys...).(map[string]any)
	return object
}

func (s settings) list(keys ...string) []any {
	list, _ := s.get(keys...).([]any)
	return list
}

func (s settings) text(keys ...string) string {
	text, _ := s.get(keys...).(string)
	return strings.TrimSpace(text)
}

// readSettings reads a JSON5 config with all that it includes. A missing or empty file is an empty config.
func (b *base) readSettings(path string) (settings, error) {
	reader := settingsReader{base: b}
	value, err := reader.file(path, 0)
	object, ok := value.(map[string]any)
	if err == nil && !ok && value != nil {
		err = reader.broken(schema.Pos{File: path}, errors.New("it is not an object"))
	}
	return object, err
}

type settingsReader struct {
	*base
	included int
}

// broken leaves the line's text out, since these files hold tokens.
func (r *settingsReader) broken(pos schema.Pos, cause error) error {
	return schema.Errorf("cannot read the config of %s: %w", r.Kind(), cause).At(pos).
		Fixf("Correct the file, or leave %s out by naming the hosts that you want in host blocks.", r.Kind())
}

func (r *settingsReader) file(path string, depth int) (any, error) {
	pos := schema.Pos{File: path}
	text, err := r.read(path)
	if err != nil {
		return nil, r.broken(pos, err)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	var value any
	// The newline ends a comment on the last line.
	if err := json5.Unmarshal(append(text, '\n'), &value); err != nil {
		if syntax, ok := errors.AsType[*json5.SyntaxError](err); ok {
			pos.Line = 1 + bytes.Count(text[:max(0, min(int(syntax.Offset), len(text))-1)], []byte("\n"))
		}
		return nil, r.broken(pos, err)
	}
	return r.expand(value, path, depth)
}

// expand replaces each $include in a value from the given file.
func (r *settingsReader) expand(value any, path string, depth int) (_ any, err error) {
	switch value := value.(type) {
	case []any:
		for i := range value {
			if value[i], err = r.expand(value[i], path, depth); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		names, includes := value["$include"]
		delete(value, "$include")
		for key := range value {
			if value[key], err = r.expand(value[key], path, depth); err != nil {
				return nil, err
			}
		}
		if includes {
			included, err := r.include(names, path, depth)
			if err != nil || len(value) == 0 {
				return included, err
			}
			return merge(included, value), nil
		}
	}
	return value, nil
}

func (r *settingsReader) include(names any, from string, depth int) (any, error) {
	list, ok := names.([]any)
	if !ok {
		list = []any{names}
	}
	var merged any
	for _, name := range list {
		path := fmt.Sprint(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(from), path)
		}
		if r.included++; depth == maxIncludeDepth || r.included > maxIncludes {
			return nil, r.broken(schema.Pos{File: from}, errors.New("its $include files form a loop, or are too many"))
		}
		if !exists(path) {
			return nil, r.broken(schema.Pos{File: from}, fmt.Errorf("it includes %s, which is missing", path))
		}
		value, err := r.file(path, depth+1)
		if err != nil {
			return nil, err
		}
		merged = merge(merged, value)
	}
	return merged, nil
}

// merge joins lists and merges objects, as $include does. Otherwise over wins.
func merge(under, over any) any {
	switch under := under.(type) {
	case []any:
		if over, ok := over.([]any); ok {
			return append(under, over...)
		}
	case map[string]any:
		if over, ok := over.(map[string]any); ok {
			for key, value := range over {
				under[key] = merge(under[key], value)
			}
			return under
		}
	}
	return over
}
