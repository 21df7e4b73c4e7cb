package schema

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/titanous/json5"
	"go.yaml.in/yaml/v3"
)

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
		if !valid { // all that a last brace left off can mean
			source += strings.Repeat("}", max(0, openBraces(source)))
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
		f.fault(d.line, "not every host can read the frontmatter's "+d.key, "Write its value on one line: text in double quotes, and an object as JSON.")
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
