package nix

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"path"
	"strings"
)

func (t table) strings() {
	t.def("toString", 1, func(e *Evaluator, args []Value) Value { return e.coerce(args[0], true) })
	t.def("stringLength", 1, func(e *Evaluator, args []Value) Value { return int64(len(e.text(args[0]))) })
	t.def("substring", 3, substring)
	t.def("replaceStrings", 3, replaceStrings)
	t.def("concatStringsSep", 2, func(e *Evaluator, args []Value) Value {
		return e.join(e.texts(args[1], e.text), e.str(args[0]))
	})
	t.def("hashString", 2, func(e *Evaluator, args []Value) Value { return e.hash(e.str(args[0]), e.str(args[1])) })
	t.def("baseNameOf", 1, func(e *Evaluator, args []Value) Value {
		_, base := path.Split(strings.TrimSuffix(e.slowScan(e.text(args[0])), "/"))
		return base
	})
	t.def("dirOf", 1, dirOf)

	// Strings have no context.
	for _, name := range []string{"unsafeDiscardStringContext", "unsafeDiscardOutputDependency", "addDrvOutputDependencies"} {
		t.def(name, 1, func(e *Evaluator, args []Value) Value { return e.text(args[0]) })
	}
	t.def("appendContext", 2, func(e *Evaluator, args []Value) Value { return e.str(args[0]) })
	for name, result := range map[string]Value{"hasContext": false, "getContext": &Attrs{}} {
		t.def(name, 1, func(e *Evaluator, args []Value) Value {
			e.str(args[0])
			return result
		})
	}
}

// slowScan counts the steps for going through text a byte at a time.
func (e *Evaluator) slowScan(text string) string {
	e.work(len(text) / 8)
	return text
}

func (e *Evaluator) texts(list Value, convert func(Value) string) []string {
	items := e.list(list)
	e.allocEach(len(items), valueSize)
	texts := make([]string, len(items))
	for i, v := range items {
		texts[i] = convert(v)
	}
	return texts
}

func substring(e *Evaluator, args []Value) Value {
	start, length, text := e.integer(args[0]), e.integer(args[1]), e.text(args[2])
	if start < 0 {
		e.failf("a substring cannot start at %d", start)
	}
	text = text[min(start, int64(len(text))):]
	if length >= 0 && length < int64(len(text)) {
		text = text[:length]
	}
	return text
}

func replaceStrings(e *Evaluator, args []Value) Value {
	from, to, text := e.texts(args[0], e.str), e.list(args[1]), e.str(args[2])
	if len(from) != len(to) {
		e.failf("replaceStrings has %d patterns but %d replacements", len(from), len(to))
	}
	var out strings.Builder
	write := func(s string) {
		if out.Len()+len(s) > out.Cap() {
			e.alloc(2*out.Cap() + len(s))
			out.Grow(len(s))
		}
		out.WriteString(s)
	}
	for i := 0; i <= len(text); {
		matched := 0
		e.work(1 + len(from)/8)
		for k, old := range from {
			if len(old) <= len(text)-i && (old == "" || old[0] == text[i] && e.sameText(old, text[i:i+len(old)])) {
				write(as[string](e, to[k]))
				matched = len(old)
				break
			}
		}
		if matched == 0 {
			write(text[i:min(i+1, len(text))])
		}
		i += max(matched, 1)
	}
	return out.String()
}

func dirOf(e *Evaluator, args []Value) Value {
	dir := e.slowScan(e.text(args[0]))
	if i := strings.LastIndexByte(dir, '/'); i < 0 {
		dir = "."
	} else {
		dir = dir[:max(i, 1)]
	}
	if _, isPath := e.force(args[0]).(Path); isPath {
		return Path(dir)
	}
	return dir
}

func (e *Evaluator) hash(algorithm, text string) string {
	var h hash.Hash
	switch algorithm {
	case "md5":
		h = md5.New()
	case "sha1":
		h = sha1.New()
	case "sha256":
		h = sha256.New()
	case "sha512":
		h = sha512.New()
	default:
		e.failf("unknown hash algorithm %s", quote(algorithm))
	}
	e.alloc(len(text) + 4*headerSize)
	h.Write([]byte(e.slowScan(text)))
	return hex.EncodeToString(h.Sum(nil))
}
