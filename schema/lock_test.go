package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clawd/schema"
	"clawd/schema/testkit"
)

const lockText = `{
  "plugins": {
    "a": {
      "deps": {
        ".": {
          "node_modules/x": {
            "engines": ">=1",
            "version": "1.0.0"
          }
        }
      },
      "hash": "` + hash + `",
      "rev": "` + rev + `",
      "source": "github:o/a?ref=b&dir=c"
    }
  },
  "version": 1
}
`

func TestLockAsSaved(t *testing.T) {
	for way, text := range asSaved(lockText) {
		t.Run(way, func(t *testing.T) {
			lock, err := schema.ParseLock("clawd.lock", text)
			testkit.Must(t, err)
			lock.Plugins["a"].Deps["."]["node_modules/x"] = []byte(`{"version":"1.0.0","engines":"\u003e=1"}`)
			equal(t, string(lock.Marshal()), lockText)
		})
	}
}

func TestBadLocks(t *testing.T) {
	validate := validator(t, "lock.schema.json")
	for _, c := range []struct {
		old, new, want string
		beyondSchema   bool
	}{
		{old: `      "rev"`, new: "<<<<<<< HEAD\n" + `"rev"`, want: "merge conflict\non clawd.lock line 13"},
		{old: `"version": 1`, new: `"version": 2, "more": 1`, want: "Upgrade clawd"},
		{old: `"version": 1`, new: `"version": 0`, want: `no valid "version"`},
		{old: lockText, new: "", want: "not valid JSON"},
		{old: lockText, new: lockText + "{}", want: "not valid JSON"},
		{old: `"rev"`, new: `"commit"`, want: `unknown field "commit"`},
		{old: `"a"`, new: `"../a"`, want: "contains a slash"},
		{old: rev, new: "../../x", want: "no valid \"rev\"\non clawd.lock line 13"},
		{old: `"` + rev + `"`, new: "1", want: "a string"},
		{old: `"rev": "` + rev + `",`, new: "", want: `no valid "rev"`},
		{old: hash, new: "sha256-AAAA", want: `no valid "hash"`},
		{old: `"rev"`, new: `"ref": "--x", "rev"`, want: `no valid "ref"`},
		{old: `"rev"`, new: `"dir": "../x", "rev"`, want: `no valid "dir"`},
		{old: `"."`, new: `"/etc"`, want: `no valid "deps"`},
		{old: "node_modules/x", new: "../x", want: `no valid "deps"`},
		{old: "github:o/a?ref=b&dir=c", new: "npm:a", want: `no valid "npm"`},
		{old: `"rev"`, new: `"npm": {"package": "a", "version": "../1", "integrity": "` + hash + `"}, "rev"`, want: `no valid "npm"`},
		{old: "github:", new: "https://me:hunter2@h/", want: `no valid "source"`, beyondSchema: true},
		{old: `"a": {`, new: `"a": {"source": "./a"}, "a": {`, want: `"a" twice`, beyondSchema: true},
		{old: `"rev"`, new: `"rev": "` + rev + `", "rev"`, want: `"rev" twice`, beyondSchema: true},
	} {
		text := strings.Replace(lockText, c.old, c.new, 1)
		_, err := schema.ParseLock("clawd.lock", []byte(text))
		testkit.WantError(t, err, c.want)
		wantHidden(t, err)
		if !c.beyondSchema && validate(text) == nil {
			t.Errorf("the JSON Schema accepts %s", c.new)
		}
	}
}

func TestLocksRoundTripAndFitTheSchema(t *testing.T) {
	validate := validator(t, "lock.schema.json")
	text := func(t *rapid.T, pattern string) string { return rapid.StringMatching(pattern).Draw(t, pattern) }
	pins := rapid.Custom(func(t *rapid.T) schema.Pin {
		pin := schema.Pin{Source: text(t, `github:o/[a-c]+|npm:[a-c]+|path:[a-c<&é"]+`), FirstParty: rapid.Bool().Draw(t, "first")}
		if pin.Source[0] == 'g' {
			pin.Rev, pin.Hash, pin.Ref, pin.Dir = text(t, `[0-9a-f]{40}`), hash, text(t, `(a/)?b|`), text(t, `(a é/)?b|`)
		}
		if pin.Source[0] == 'n' || pin.FirstParty {
			pin.NPM = &schema.NPMPin{Package: text(t, `(@s/)?[a-c]+`), Version: text(t, `1\.[0-9]\.0(-rc)?`), Integrity: hash, Systems: schema.Systems()[2:]}
			pin.Deps = map[string]schema.NPMTree{text(t, `\.|skills/[a-c]`): {text(t, `(node_modules/[a-c])?`): []byte(`{"source":"x"}`)}}
		}
		return pin
	})
	rapid.Check(t, func(t *rapid.T) {
		lock := &schema.Lock{Version: 1, Plugins: rapid.MapOfN(rapid.StringMatching(`[a-cé][a-c"-]{0,3}`), pins, 0, 4).Draw(t, "pins")}
		written := lock.Marshal()
		read, err := schema.ParseLock("clawd.lock", written)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := json.Marshal(lock)
		if got, _ := json.Marshal(read); string(got) != string(want) || string(read.Marshal()) != string(written) {
			t.Fatalf("got %s\nwant %s", got, want)
		}
		if err := validate(string(written)); err != nil {
			t.Fatal(err)
		}
	})
}
