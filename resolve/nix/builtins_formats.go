package nix

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"clawd/schema"

	"github.com/BurntSushi/toml"
)

func (t table) formats() {
	t.def("toJSON", 1, func(e *Evaluator, args []Value) Value {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		e.check(encoder.Encode(e.toGo(args[0], 0)))
		return strings.TrimSuffix(out.String(), "\n")
	})
	t.def("fromJSON", 1, func(e *Evaluator, args []Value) Value {
		text := e.document(args[0])
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		var data any
		if err := decoder.Decode(&data); err != nil {
			e.failf("invalid JSON: %w", err)
		}
		if strings.TrimSpace(text[decoder.InputOffset():]) != "" {
			e.failf("invalid JSON: there is more text after the value")
		}
		return e.fromGo(data)
	})
	t.def("fromTOML", 1, func(e *Evaluator, args []Value) Value {
		text := e.document(args[0])
		e.countTOMLKeys(text)
		var data map[string]any
		if _, err := toml.Decode(text, &data); err != nil {
			e.failf("invalid TOML: %s", shorten(strings.TrimPrefix(err.Error(), "toml: "), 200))
		}
		return e.fromGo(data)
	})
}

// document returns JSON or TOML text, and counts the memory that decoding it will take.
func (e *Evaluator) document(v Value) string {
	text := e.slowScan(e.str(v))
	e.allocEach(len(text), 6)
	for _, mark := range []string{",", "=", "[", "{", "{"} {
		e.allocEach(strings.Count(text, mark), entrySize)
	}
	return string(schema.Text([]byte(text)))
}

var tomlStringOrComment = sync.OnceValue(func() *regexp.Regexp {
	// Each form also ends where the text or line does, so no search is ever in vain.
	return regexp.MustCompile(`"""(?s:\\.?|[^\\])*?(?:"{3,5}|\z)|'''(?s:.)*?(?:'{3,5}|\z)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*`)
})

// countTOMLKeys bounds what the decoder spends on deep nesting and long keys: it
// recurses without a limit, and spells out the full name of every key.
func (e *Evaluator) countTOMLKeys(text string) {
	e.work(2 * len(text))
	blank := func(s string) string { return strings.Repeat(" ", len(s)) }
	var keys, run, longest, depth, deepest int
	for _, c := range []byte(tomlStringOrComment().ReplaceAllStringFunc(text, blank)) {
		switch c {
		case '.':
			keys, run = keys+1, run+valueSize
		case '=':
			keys, longest, run = keys+1, max(longest, run), 0
		case '[', '{':
			keys, depth, run = keys+1, depth+1, 0
			deepest = max(deepest, depth)
		case ']', '}':
			depth, longest, run = max(0, depth-1), max(longest, run), 0
		case ',', '\n':
			run = 0
		default:
			run++
		}
	}
	e.allocEach(keys, min(maxMemory, 4*entrySize+4*(longest+valueSize)*(deepest+1)))
}

func (e *Evaluator) fromGo(data any) Value {
	switch data := data.(type) {
	case nil, bool, int64, float64, string:
		return data
	case json.Number:
		if i, err := data.Int64(); err == nil {
			return i
		}
		f, err := data.Float64()
		if err != nil {
			e.failf("the number %s is too large", shorten(data.String(), 40))
		}
		return f
	case []any:
		return listFromGo(e, data)
	case []map[string]any:
		return listFromGo(e, data)
	case map[string]any:
		all := make([]attr, 0, len(data))
		for name, v := range data {
			all = append(all, attr{name: name, val: e.fromGo(v)})
		}
		return e.collect(all)
	}
	e.failf("Nix has no dates or times")
	return nil
}

func listFromGo[T any](e *Evaluator, data []T) *List {
	items := e.values(len(data))
	for i, v := range data {
		items[i] = e.fromGo(v)
	}
	return &List{items}
}

// toGo also counts the memory for writing the result as JSON.
func (e *Evaluator) toGo(v Value, depth int) any {
	if depth > maxNesting {
		e.check(limitError("a value is nested more than %d levels deep", maxNesting))
	}
	e.alloc(entrySize)
	switch v := e.force(v).(type) {
	case nil, bool, int64, float64:
		return v
	case string, Path:
		return e.jsonText(e.text(v))
	case *List:
		e.allocEach(len(v.items), valueSize)
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = e.toGo(item, depth+1)
		}
		return items
	case *Attrs:
		if _, ok := v.Own("__toString"); ok {
			return e.jsonText(e.text(v))
		}
		if out, ok := v.Own("outPath"); ok {
			return e.toGo(out, depth+1)
		}
		e.allocEach(len(v.names)+3, entrySize)
		m := make(map[string]any, len(v.names))
		for i, name := range v.names {
			m[e.jsonText(name)] = e.toGo(v.vals[i], depth+1)
		}
		return m
	default:
		e.failf("cannot turn %s into JSON", Describe(v))
		return nil
	}
}

func (e *Evaluator) jsonText(text string) string {
	size := len(text)
	for _, c := range []byte(text) {
		if c < ' ' || c == '"' || c == '\\' || c > '~' {
			size += len(`\u0000`) - 1
		}
	}
	e.allocEach(size, 4) // the encoder's buffer grows by doubling, and is then copied
	return text
}
