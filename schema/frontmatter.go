package schema

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/titanous/json5"
	"go.yaml.in/yaml/v3"
)

const maxFrontmatterBytes = 64 << 10

// frontmatter is a SKILL.md taken apart. Each field is read by itself, so that
// one which is not valid YAML costs none of the others, and the rest keep their text.
type frontmatter struct {
	pos      Pos
	comments string // above the first field
	fields   []*field
	body     string
	// faults are what would keep a host from reading the file as it is.
	faults []*Error
}

type field struct {
	key   string
	line  int
	raw   string // the lines as written; "" once value has to be written in their place
	value any    // as JSON would hold it
}

func readFrontmatter(pos Pos, data []byte) (*frontmatter, error) {
	text := strings.ReplaceAll(strings.ToValidUTF8(string(Text(data)), "\uFFFD"), "\r", "\n")
	f := &frontmatter{pos: pos, body: text}
	if strings.Contains(text, "\x00") {
		return nil, Errorf("%s is not text", pos.File).At(pos).Fixf("Save it as UTF-8.")
	}
	trimmed := strings.TrimLeft(text, " \t\n")
	opening, rest, _ := strings.Cut(trimmed, "\n")
	if strings.TrimSpace(opening) != "---" {
		return f, nil
	}
	line := 1 + strings.Count(text[:len(text)-len(trimmed)], "\n")
	if len(trimmed) != len(text) {
		f.fault(1, "the frontmatter does not start the file")
	}
	end := strings.Index("\n"+rest, "\n---")
	if end < 0 {
		return nil, Errorf("the frontmatter of %s does not end", pos.File).At(f.at(line)).Fixf("Close it with a line of three dashes.")
	}
	if end > maxFrontmatterBytes {
		return nil, Errorf("the frontmatter of %s is larger than the limit of %d KiB", pos.File, maxFrontmatterBytes>>10).At(pos).
			Fixf("Move its text below the closing dashes.")
	}
	closing, body, _ := strings.Cut(rest[end:], "\n")
	if f.body = body; strings.TrimSpace(strings.TrimLeft(closing, "-")) != "" {
		f.body = strings.TrimLeft(closing, "-") + "\n" + body
	}
	if strings.TrimSpace(closing) != "---" {
		f.fault(line+1+strings.Count(rest[:end], "\n"), "the frontmatter does not end with three dashes alone")
	}
	return f, f.readFields(rest[:end], line)
}

func (f *frontmatter) at(line int) Pos { return Pos{File: f.pos.File, Line: line} }

func (f *frontmatter) fault(line int, format string, args ...any) *Error {
	err := Errorf(format, args...).At(f.at(line))
	f.faults = append(f.faults, err)
	return err
}

func (f *frontmatter) readFields(block string, number int) error {
	indent := block[:len(block)-len(strings.TrimLeft(block, " \t"))]
	if indent != "" {
		block = strings.ReplaceAll("\n"+block, "\n"+indent, "\n")[1:]
		f.fault(number+1, "the frontmatter is indented")
	}
	var all []*field
	offset, start, braces := 0, 0, 0
	for line := range strings.Lines(block) {
		number++
		if key, ok := fieldKey(line); ok && braces <= 0 {
			all, start, braces = append(all, &field{key: key, line: number}), offset, 0
		}
		offset += len(line)
		switch text := strings.TrimSpace(line); {
		case all != nil:
			last := all[len(all)-1]
			if last.raw = block[start:offset]; last.key == "metadata" && strings.HasPrefix(last.text(), "{") {
				braces += openBraces(line)
			}
		case text == "" || text[0] == '#':
			f.comments = block[:offset]
		default:
			return Errorf("the frontmatter of %s is not a list of fields", f.pos.File).At(f.at(number)).Fixf("Write each field as name: value.")
		}
	}
	seen := map[string]*field{}
	for _, next := range all {
		if err := f.readValue(next); err != nil {
			return err
		}
		if first := seen[next.key]; first != nil { // the hosts' lenient parsers keep the last
			f.fault(next.line, "the frontmatter has %s twice", next.key).Fixf("Keep one of them.")
			*first = *next
			continue
		}
		seen[next.key] = next
		f.fields = append(f.fields, next)
	}
	return nil
}

// openBraces counts the braces that a line of JSON5 leaves open.
func openBraces(line string) (n int) {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'' && i > 0 && !only(line[i-1:i], letters):
			quote = c
		case c == '{':
			n++
		case c == '}':
			n--
		}
	}
	return n
}

func fieldKey(line string) (string, bool) {
	written, rest, ok := strings.Cut(line, ":")
	key := unquote(strings.TrimRight(written, " \t"))
	if lower := strings.ToLower(key); lower == "name" || lower == "description" || lower == "metadata" {
		return lower, ok
	}
	return key, ok && key != "" && key[0] != '-' && only(key, letters+digits+"_-.") && strings.TrimSpace(rest[:min(1, len(rest))]) == ""
}

func unquote(s string) string {
	if n := len(s); n > 1 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : n-1]
	}
	return s
}

// text returns what follows the key.
func (d *field) text() string {
	_, text, _ := strings.Cut(d.raw, ":")
	return strings.TrimSpace(text)
}

func (f *frontmatter) readValue(d *field) error {
	text := d.text()
	valid, portable := d.readYAML()
	_, isText := d.value.(string)
	switch {
	case d.key == "metadata":
		var object map[string]any
		source := text
		if isText {
			source = d.value.(string)
		}
		switch isJSON := strings.HasPrefix(text, "{"); {
		case json5.Unmarshal([]byte(source), &object) == nil && object != nil && encodes(object):
			// The hosts take JSON from the key's line alone, or else from the lines below it.
			firstLine, _, _ := strings.Cut(d.raw, "\n")
			whole := !strings.Contains(firstLine, "{") || !strings.Contains(text, "\n")
			portable = portable && (!isJSON || whole && reflect.DeepEqual(d.value, any(object)))
			d.value = object
		case valid:
			portable = portable && !isJSON
		case strings.Contains(text, "requires") || strings.Contains(text, `"os"`) || strings.Contains(text, " os:"):
			return Errorf("the metadata in %s is neither YAML nor JSON, so what the skill needs is unknown", f.pos.File).At(f.at(d.line)).
				Fixf("Check its brackets, quotes and indentation.")
		default:
			d.value = nil
		}
	case valid && (isText || d.value == nil || d.key != "name" && d.key != "description"):
	default:
		portable = false
		if indicator, rest, _ := strings.Cut(text, "\n"); only(indicator, "|>+- ") {
			text = rest
		}
		var exact string
		if d.value = unquote(strings.Join(strings.Fields(text), " ")); json.Unmarshal([]byte(text), &exact) == nil {
			d.value = exact
		}
	}
	if !portable {
		d.raw = ""
		f.fault(d.line, "not every host can read the frontmatter's %s", d.key).Fixf("Write its value on one line: text in double quotes, and an object as JSON.")
	}
	return nil
}

func encodes(value any) bool {
	_, err := json.Marshal(value)
	return err == nil
}

// readYAML sets the value if the field is valid YAML. It is portable if the hosts' stricter parser takes it too.
func (d *field) readYAML() (valid, portable bool) {
	text := d.text()
	if len(text) > len("false") && only(text[:1], letters) && !strings.ContainsAny(text, ":#") && !hasControl(text) && strings.HasPrefix(d.raw, d.key+": ") {
		d.value = text // most names and descriptions
		return true, true
	}
	var doc yaml.Node
	if yaml.Unmarshal([]byte(d.raw), &doc) != nil || len(doc.Content) != 1 {
		return false, false
	}
	pair := doc.Content[0]
	if pair.Kind != yaml.MappingNode || len(pair.Content) != 2 {
		return false, false
	}
	r := yamlReader{budget: maxFrontmatterBytes, portable: pair.Content[0].Value == d.key}
	if d.value = r.value(pair.Content[1], 0); r.budget < 0 {
		d.value = nil
		return false, false
	}
	_, below, _ := strings.Cut(d.raw, "\n")
	isList := pair.Content[1].Kind == yaml.SequenceNode && pair.Content[1].Style&yaml.FlowStyle == 0
	for line := range strings.Lines(below) {
		r.portable = r.portable && (strings.ContainsAny(line[:1], " \n#") || isList && line[0] == '-')
	}
	return true, r.portable
}

// yamlReader turns nodes into plain values, within a budget that aliases cannot multiply.
type yamlReader struct {
	budget   int
	portable bool
}

func (r *yamlReader) value(n *yaml.Node, depth int) any {
	if r.budget -= 1 + len(n.Value)/8; r.budget < 0 || depth > maxNesting {
		r.budget = -1
		return nil
	}
	r.portable = r.portable && n.Style&yaml.TaggedStyle == 0
	switch n.Kind {
	case yaml.AliasNode:
		return r.value(n.Alias, depth+1)
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range n.Content {
			list = append(list, r.value(item, depth+1))
		}
		return list
	case yaml.MappingNode:
		object := map[string]any{}
		for i := 0; i+1 < len(n.Content); i += 2 {
			object[n.Content[i].Value] = r.value(n.Content[i+1], depth+1)
		}
		r.portable = r.portable && 2*len(object) == len(n.Content)
		return object
	}
	var number float64
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case (tag == "!!int" || tag == "!!float") && n.Decode(&number) == nil && encodes(number):
		return number
	}
	return n.Value
}

func (f *frontmatter) get(key string) *field {
	for _, d := range f.fields {
		if d.key == key {
			return d
		}
	}
	return &field{}
}

// set gives a field a value that render will write out.
func (f *frontmatter) set(key string, value any) {
	d := f.get(key)
	if d.key == "" {
		f.fields = append(f.fields, d)
	}
	d.key, d.raw, d.value = key, "", value
}

// render writes a changed field as one line of JSON, which every host's parser reads alike.
func (f *frontmatter) render() []byte {
	out := bytes.NewBufferString("---\n" + f.comments)
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	for _, d := range f.fields {
		if out.WriteString(d.raw); d.raw == "" {
			out.WriteString(d.key + ": ")
			_ = enc.Encode(d.value) // values are checked as they are read
		}
	}
	out.WriteString("---\n" + f.body)
	return out.Bytes()
}
