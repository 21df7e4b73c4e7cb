package schema_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding/unicode"

	"clawd/schema"
	"clawd/schema/testkit"
)

const (
	rev  = "0123456789abcdef0123456789abcdef01234567"
	hash = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// wantHidden fails if any part of an error, its quoted line included, has the password hunter2.
func wantHidden(t *testing.T, err error) {
	t.Helper()
	const secret = "hunter2"
	all, _ := json.Marshal(schema.Problems(err))
	if err == nil || strings.Contains(string(all), secret) {
		t.Errorf("want an error without %q, got %s", secret, all)
	}
}

// asSaved returns a text in each of the ways that editors save it.
func asSaved(text string) map[string][]byte {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string][]byte{
		"BOM": []byte("\uFEFF" + text), "CRLF": []byte(crlf), "CR": []byte(strings.ReplaceAll(text, "\n", "\r")),
		"UTF-16LE": []byte(little), "UTF-16BE": []byte(big),
		"no final newline": []byte(strings.TrimSuffix(text, "\n")),
	}
}

// validator checks documents against one of the JSON Schemas that ship here.
func validator(t *testing.T, file string) func(text string) error {
	var s jsonschema.Schema
	testkit.Must(t, json.Unmarshal([]byte(testkit.Read(t, file)), &s))
	resolved, err := s.Resolve(nil)
	testkit.Must(t, err)
	return func(text string) error {
		var document any
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			return err
		}
		return resolved.Validate(document)
	}
}
