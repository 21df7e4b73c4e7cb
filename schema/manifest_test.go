package schema_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func parseManifest(text string) (*schema.Manifest, error) {
	return schema.ParseManifest(schema.Pos{File: "plugin.json"}, []byte(text))
}

func withBuild(build string) string { return `{"bin": {"a": "a"}, "build": {` + build + `}}` }

func TestManifestAsSaved(t *testing.T) {
	const text = `{
  "name": "voice", "author": "é", "icon": "x", "tags": [],
  "skills": ["./skills/voice/"],
  "bin": { "call": "./bin/call" },
  "needs": { "stateDirs": ["~/.config/voice", ".config/voice"], "requiredEnv": ["TOKEN"] }
}
`
	want, _ := json.Marshal(schema.Manifest{
		Name: "voice", Skills: []string{"skills/voice"}, Bin: map[string]string{"call": "bin/call"},
		Needs: schema.Needs{StateDirs: []string{".config/voice"}, RequiredEnv: []string{"TOKEN"}},
	})
	for way, saved := range asSaved(text) {
		t.Run(way, func(t *testing.T) {
			m, err := parseManifest(string(saved))
			testkit.Must(t, err)
			got, _ := json.Marshal(m)
			equal(t, string(got), string(want))
			equal(t, m.PosOf("skills", "0"), schema.Pos{File: "plugin.json", Line: 3, Text: `  "skills": ["./skills/voice/"],`})
		})
	}
}

func TestGoodManifestsFitTheSchema(t *testing.T) {
	validate := validator(t, "plugin.schema.json")
	for _, text := range []string{
		`{"$schema": "../plugin.schema.json", "name": "a", "version": "1", "description": "d", "skills": ".", "tools": ["t.js"]}`,
		`{"needs": {"stateDirs": ["~/.a"], "requiredEnv": ["_A1"], "commands": ["g++"]}}`,
		withBuild(`"go": {"dir": "x", "packages": ["./cmd/a"], "tags": ["t"], "ldflags": ["-s"], "cgo": false}, "env": {"A": "b"}`),
		withBuild(`"cargo": {"dir": "x", "features": ["f"], "noDefaultFeatures": true}`),
		withBuild(`"npm": {"dir": "x", "script": "build"}`),
		withBuild(`"script": ["make", "true"], "tools": ["make"]`),
		withBuild(`"download": {"linux/amd64": {"url": "https://example.org/a", "hash": "` + hash + `", "dir": "a", "unpack": true}}`),
	} {
		_, err := parseManifest(text)
		testkit.Must(t, errors.Join(err, validate(text)))
	}
}

func TestDownloadsAreNormalised(t *testing.T) {
	m, err := parseManifest(withBuild(`"download": {"darwin/arm64": {"url": "https://example.org/a.TAR.XZ?x",
		"hash": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}}`))
	testkit.Must(t, err)
	asset := m.Build.Download["aarch64-darwin"]
	equal(t, []any{asset.Hash, asset.Dir, asset.IsArchive()}, []any{hash, ".", true})
}

func TestBadManifests(t *testing.T) {
	check := func(text, want string) {
		_, err := parseManifest(text)
		testkit.WantError(t, err, want, "plugin.json line")
	}
	validate := validator(t, "plugin.schema.json")
	for text, want := range map[string]string{
		"{\n\"skills\": [],\n}":                 "line 2\nRemove the comma",
		"{\n// note\n}":                         "no comments",
		"":                                      "not valid JSON",
		strings.Repeat("[", 100_000):            "max depth",
		`{"name": "a/b", "skills": []}`:         "contains a slash",
		"{\"skills\": [\n\"a\",\n1]}":           "\"skills.1\" in plugin.json must be a string\non plugin.json line 3",
		`{"skills": ["../a"]}`:                  "not a path inside",
		`{"tools": "/a.js"}`:                    "not a path inside",
		`{"bin": "a"}`:                          "must be an object",
		`{"bin": {"-a": "a"}}`:                  "dot or a dash",
		`{"bin": {"a": "x/../../a"}}`:           "not a path inside",
		`{"requiredEnv": []}`:                   `Move it into "needs"`,
		`{"needs": {"requiredEnvs": []}}`:       `Did you mean "requiredEnv"?`,
		`{"needs": {"requiredEnv": ["A;B"]}}`:   "variable name",
		`{"needs": {"stateDirs": ["/etc"]}}`:    "inside the home",
		`{"needs": {"stateDirs": ["~"]}}`:       "inside the home",
		`{"needs": {"commands": ["a/b"]}}`:      "contains a slash",
		`{"build": {"go": {}}}`:                 "no command",
		withBuild(``):                           "exactly one of",
		withBuild(`"go": {}, "script": "make"`): "exactly one of",
		withBuild(`"go": {"tag": []}`):          `Did you mean "tags"?`,
		withBuild(`"cargo": {"dir": ".."}`):     "not a path inside",
		withBuild(`"download": {"win": {}}`):    "unknown system",
		withBuild(`"download": {"any": {"url": "https://example.org/a"}}`):             "no valid hash",
		withBuild(`"download": {"any": {"url": "file:///a", "hash": "` + hash + `"}}`): "no valid url",
	} {
		if check(text, want); validate(text) == nil {
			t.Errorf("the JSON Schema accepts %s", text)
		}
	}
	// A JSON Schema cannot tell these from keys that are meant for other tools.
	check(`{"name": "a", "skils": []}`, `Did you mean "skills"?`)
	check(`{"Bin": {}}`, `Did you mean "bin"?`)
	check(`{"skills": [], "biuld": {}}`, `Did you mean "build"?`)
	check(`{"bin": {"a": "a", "a": "b"}}`, `"a" twice`)
	check(`{"bin": {"a": "a", "A": "b"}}`, "letter case")
}

func TestForeignManifests(t *testing.T) {
	for _, text := range []string{
		`[]`, `{"name": "a", "author": {}}`, `{"id": "a", "type": "panel", "info": {}}`, `{"name": "a", "skills": "s", "mcpServers": {}}`,
		`{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "a", "skills": []}`,
	} {
		if _, err := parseManifest(text); !errors.Is(err, schema.ErrForeignManifest) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
