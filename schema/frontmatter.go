package schema

import (
	"bytes"
	"encoding/json"
	"strings"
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
	text := strings.ToValidUTF8(string(Text(data)), "\uFFFD")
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
		f.fault(1, "the frontmatter does not start the file", "Remove what is above its first dashes.")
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
		f.fault(line+1+strings.Count(rest[:end], "\n"), "the frontmatter does not end with three dashes alone", "Give them a line of their own.")
	}
	return f, f.readFields(rest[:end], line)
}

func (f *frontmatter) at(line int) Pos { return Pos{File: f.pos.File, Line: line} }

func (f *frontmatter) fault(line int, summary, fix string) {
	f.faults = append(f.faults, &Error{Summary: summary, Pos: f.at(line), Fix: fix})
}

func (f *frontmatter) readFields(block string, number int) error {
	indent := block[:len(block)-len(strings.TrimLeft(block, " \t"))]
	if indent != "" {
		block = strings.ReplaceAll("\n"+block, "\n"+indent, "\n")[1:]
		f.fault(number+1, "the frontmatter is indented", "Start each field at the beginning of its line.")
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
			f.fault(next.line, "the frontmatter has "+next.key+" twice", "Keep one of them.")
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
