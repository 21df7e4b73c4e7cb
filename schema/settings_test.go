package schema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func merge(defaults, rules, user string) (string, error) {
	orNil := func(s string) []byte {
		if s == "" {
			return nil
		}
		return []byte(s)
	}
	out, err := schema.MergeSettings(orNil(defaults), orNil(rules), orNil(user),
		schema.Pos{File: "defaults.json"}, schema.Pos{File: "schema.json"}, schema.Pos{File: "clawd.hcl", Line: 3})
	return strings.Join(strings.Fields(string(out)), ""), err
}

func TestSettingsMerge(t *testing.T) {
	for _, defaults := range asSaved("{\"a\": {\"x\": 1, \"y\": [1, 2]},\n\"big\": 12345678901234567890}\n") {
		got, err := merge(string(defaults), `{"$schema": "http://json-schema.org/draft-04/schema#"}`, `{"a": {"y": [3]}, "b": "<"}`)
		testkit.Must(t, err)
		equal(t, got, `{"a":{"x":1,"y":[3]},"b":"<","big":12345678901234567890}`)
	}
	got, err := merge("", `{"type": "object"}`, "")
	equal(t, []any{got, err}, []any{"", nil})
	_, err = merge("[1]", "", "")
	testkit.WantError(t, err, "defaults.json", "an object")
	_, err = merge("", `{"required": ["port"]}`, "")
	testkit.WantError(t, err, `lacks "port"`)
}

func TestSettingErrorsNameTheSettingAndNotItsValue(t *testing.T) {
	const rules = `{"additionalProperties": false, "$defs": {"n": {"properties": {"n": {"type": "integer"}}}}, "properties": {
		"port": {"type": "integer", "maximum": 65535}, "mode": {"enum": ["a", "b"]}, "id": {"pattern": "^AC", "minLength": 2},
		"nested": {"$ref": "#/$defs/n"}, "list": {"items": {"$ref": "#/$defs/n"}}, "map": {"additionalProperties": {"const": 1}},
		"either": {"anyOf": [{"type": "integer"}, {"type": "boolean"}]}, "tree": {"$ref": "#"}}}`
	for user, want := range map[string][]string{
		`{"port": "hunter2", "mode": "hunter2"}`:  {`"port" must be of type "integer"`, `"mode" must be one of [a b]`},
		`{"port": 70000}`:                         {`"port" must be at most 65535`},
		`{"id": "hunter2"}`:                       {`"id" must match "^AC"`},
		`{"nested": {"n": "hunter2"}}`:            {`"nested.n"`},
		`{"list": [{"n": 1}, {"n": "hunter2"}]}`:  {`"list.1.n"`},
		`{"map": {"a": 1, "b": "hunter2"}}`:       {`"map.b"`},
		`{"either": "hunter2"}`:                   {`"either"`},
		`{"tree": {"tree": {"port": "hunter2"}}}`: {`"tree.tree.port"`},
		`{"prot": "hunter2"}`:                     {`unknown "prot"`},
	} {
		_, err := merge("", rules, user)
		testkit.WantError(t, err, append(want, "clawd.hcl line 3")...)
		wantHidden(t, err)
	}
}

func TestUnusableSchemas(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	doubling := `{"$ref": "#/$defs/0", "$defs": {"60": {}`
	for i := range 60 {
		doubling += fmt.Sprintf(`, "%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]}`, i, i+1)
	}
	for rules, want := range map[string]string{
		`{"$ref": "` + server.URL + `"}`:      "fetches no schema",
		`{"$ref": "#"}`:                       "circle",
		`{"anyOf": [{"not": {"$ref": "#"}}]}`: "circle",
		doubling + "}}":                       "too many",
		`{"pattern": "("}`:                    "not a schema",
		`{`:                                   "not valid JSON",
	} {
		_, err := merge("", rules, "{}")
		testkit.WantError(t, err, want, "schema.json")
	}
}
