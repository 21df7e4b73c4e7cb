package schema

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// maxQuotedLine keeps a minified file out of an error.
const maxQuotedLine = 200

// jsonFile is a JSON document and where it came from. Lines are looked up only for errors.
type jsonFile struct {
	pos  Pos
	text []byte
}

// DecodeJSON reads a JSON file as people save it. An error gives the line and the cause.
func DecodeJSON(pos Pos, data []byte, into any) error {
	return jsonFile{pos, Text(data)}.decode(into)
}

func (f jsonFile) decode(into any) error {
	err := json.Unmarshal(f.text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		problem := Errorf("%s is not valid JSON: %v", f.pos.File, err).At(f.atOffset(int(syntax.Offset) - 1))
		before := bytes.TrimSpace(f.text[:max(0, syntax.Offset-1)])
		if bytes.HasSuffix(before, []byte(",")) && strings.ContainsAny(string(f.text[syntax.Offset-1]), "]}") {
			return problem.At(f.atOffset(bytes.LastIndexByte(f.text[:syntax.Offset], ','))).Fixf("Remove the comma after the last item.")
		}
		return problem.Fixf("Correct the syntax. JSON has no comments, and its strings take double quotes.")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		subject := f.pos.File
		if wrong.Field != "" {
			subject = strconv.Quote(wrong.Field) + " in " + subject
		}
		found, _, _ := strings.Cut(wrong.Value, " ")
		return Errorf("%s has a JSON %s where %s belongs", subject, found, kindName(wrong.Type)).
			At(f.atOffset(int(wrong.Offset)-1)).Fixf("Write %s there.", kindName(wrong.Type))
	}
	return err
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Bool:
		return "true or false"
	}
	return "a whole number"
}

func (f jsonFile) atOffset(offset int) Pos {
	offset = min(max(offset, 0), len(f.text))
	return linePos(f.pos.File, f.text, bytes.Count(f.text[:offset], []byte("\n"))+1, offset)
}

// linePos returns the position of the line, numbered by the caller, that holds the offset.
func linePos(file string, text []byte, number, offset int) Pos {
	pos := Pos{File: file, Line: number}
	offset = min(offset, len(text))
	from := max(0, offset-maxQuotedLine-1)
	line := text[from+bytes.LastIndexByte(text[from:offset], '\n')+1 : min(len(text), offset+maxQuotedLine+1)]
	line, _, _ = bytes.Cut(line, []byte("\n"))
	if len(line) <= maxQuotedLine && !hasCredentials(string(line)) {
		pos.Text = string(line)
	}
	return pos
}

// walk visits each member and item of a valid document with its path, until visit returns false.
func (f jsonFile) walk(visit func(path []string, offset int) bool) {
	dec := json.NewDecoder(bytes.NewReader(f.text))
	dec.UseNumber()
	var value func(path []string, isItem bool) bool
	value = func(path []string, isItem bool) bool {
		token, err := dec.Token()
		if err != nil || isItem && !visit(path, int(dec.InputOffset())-1) {
			return false
		}
		open, nests := token.(json.Delim)
		for i := 0; nests && dec.More(); i++ {
			inner := append(path, strconv.Itoa(i))
			if open == '{' {
				key, _ := dec.Token()
				inner[len(path)], _ = key.(string)
				if !visit(inner, int(dec.InputOffset())-1) {
					return false
				}
			}
			if !value(inner, open == '[') {
				return false
			}
		}
		if nests {
			_, err = dec.Token()
		}
		return err == nil
	}
	value(nil, false)
}

// at returns the position of the value at a path of keys and indexes, or of as much of the path as exists.
func (f jsonFile) at(path ...string) Pos {
	found := -1
	f.walk(func(here []string, offset int) bool {
		if len(here) <= len(path) && slices.Equal(here, path[:len(here)]) {
			found = offset
			return len(here) < len(path)
		}
		return true
	})
	if found < 0 {
		return f.pos
	}
	return f.atOffset(found)
}

// checkDuplicates refuses a key that an object has twice, of which decoding would silently keep one.
func (f jsonFile) checkDuplicates() (err error) {
	var seen []map[string]bool // by depth
	f.walk(func(path []string, offset int) bool {
		if len(seen) < len(path) {
			seen = append(seen, map[string]bool{})
		}
		seen = seen[:len(path)]
		key := path[len(path)-1]
		if seen[len(path)-1][key] {
			err = Errorf("%s has %q twice", f.pos.File, key).At(f.atOffset(offset)).Fixf("Keep one of them.")
		}
		seen[len(path)-1][key] = true
		return err == nil
	})
	return err
}

// indentJSON returns the file form of a value that is known to encode.
func indentJSON(value any) []byte {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(value)
	return out.Bytes()
}

// exactJSON decodes valid JSON, and keeps its numbers as they are written.
func exactJSON(data []byte) (value any) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	_ = dec.Decode(&value)
	return value
}

// isSRI reports whether hash is a subresource integrity string by one of the algorithms.
func isSRI(hash string, algorithms ...string) bool {
	algorithm, encoded, _ := strings.Cut(hash, "-")
	sum, err := base64.StdEncoding.DecodeString(encoded)
	size := map[string]int{"sha1": 20, "sha256": 32, "sha384": 48, "sha512": 64}[algorithm]
	return err == nil && len(sum) == size && !hasControl(hash) && slices.Contains(algorithms, algorithm)
}
