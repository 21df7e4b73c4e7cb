package schema_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clawd/schema"
	"clawd/schema/testkit"
)

func parseSource(raw string) (schema.Source, error) {
	return schema.ParseSource(raw, "/etc/conf", "/home/me")
}

func sourceForms() map[string]schema.Source {
	const hub, lab = "https://github.com/o/r", "https://gitlab.com/g/sub/r.git"
	return map[string]schema.Source{
		" GitHub:o/r.git/ ":                                       {URL: hub},
		"github:o/r/fix/T-1?dir=./a/b/":                           {URL: hub, Ref: "fix/T-1", Dir: "a/b"},
		"github:o/r/" + strings.ToUpper(rev):                      {URL: hub, Rev: rev},
		"github:o/r?ref=v1+x&rev=" + rev:                          {URL: hub, Ref: "v1+x", Rev: rev},
		"github:o/r?narHash=" + hash:                              {URL: hub, NarHash: hash},
		"github:o/r?host=git.example.org":                         {URL: "https://git.example.org/o/r"},
		"gitlab:g%2Fsub/r/main":                                   {URL: lab, Ref: "main"},
		"git+http://127.0.0.1:81/tree/r?ref=a":                    {URL: "http://127.0.0.1:81/tree/r", Ref: "a"},
		"git+ssh://git@example.org:2222/o/r.git":                  {URL: "ssh://git@example.org:2222/o/r.git"},
		"git+file:///srv/my repo?dir=x":                           {URL: "file:///srv/my%20repo", Dir: "x"},
		"git@github.com:o/r.git?ref=dev":                          {URL: "git@github.com:o/r.git", Ref: "dev"},
		"https://me@bitbucket.org/o/r.git":                        {URL: "https://me@bitbucket.org/o/r.git"},
		"https://www.github.com/o/r.git?tab=x#top":                {URL: hub},
		hub + "/tree/main":                                        {URL: hub, Ref: "main"},
		hub + "/tree/fix/T-1/skills/a/":                           {URL: hub, RefAndDir: "fix/T-1/skills/a"},
		hub + "/tree/fix%2FT-1/a":                                 {URL: hub, RefAndDir: "fix/T-1/a"},
		hub + "/tree/" + rev + "/a":                               {URL: hub, Rev: rev, Dir: "a"},
		hub + "/blob/main/skills/a/SKILL.md":                      {URL: hub, RefAndDir: "main/skills/a"},
		hub + "/blob/main/SKILL.md?plain=1":                       {URL: hub, Ref: "main"},
		hub + "/commit/" + rev:                                    {URL: hub, Rev: rev},
		hub + "/releases/tag/v1":                                  {URL: hub, Ref: "v1"},
		"https://codeberg.org/o/r/src/branch/b/dir":               {URL: "https://codeberg.org/o/r", RefAndDir: "b/dir"},
		"https://gitlab.com/g/sub/r/-/tree/main/a?ref_type=heads": {URL: lab, RefAndDir: "main/a"},

		"path:../a b":     {Kind: schema.PathSource, Path: "/etc/a b"},
		"./a@b:c":         {Kind: schema.PathSource, Path: "/etc/conf/a@b:c"},
		".":               {Kind: schema.PathSource, Path: "/etc/conf"},
		"~/a":             {Kind: schema.PathSource, Path: "/home/me/a"},
		"/a/":             {Kind: schema.PathSource, Path: "/a"},
		"npm:a":           {Kind: schema.NPMSource, Package: "a"},
		"npm:@s/a@>=1 <2": {Kind: schema.NPMSource, Package: "@s/a", Range: ">=1 <2"},
	}
}

func TestSourceForms(t *testing.T) {
	for raw, want := range sourceForms() {
		got, err := parseSource(raw)
		testkit.Must(t, err)
		if want.Raw = strings.TrimSpace(raw); want.Kind == "" {
			want.Kind = schema.GitSource
		}
		equal(t, got, want)
	}
}

func TestBadSources(t *testing.T) {
	for raw, want := range map[string]string{
		"":                                   "empty",
		"o/r":                                "github:o/r",
		"github.com/o/r":                     "https://github.com/o/r",
		"gihub:o/r":                          "Did you mean github:?",
		"github:o":                           "owner and a repository",
		"github:../r":                        "owner and a repository",
		"github:o/r?ref=--upload-pack=x":     "not a valid branch",
		"github:o/r/-x":                      "not a valid branch",
		"github:o/r?ref=a..b":                "not a valid branch",
		"github:o/r?ref=a%0Ab":               "not a valid branch",
		"github:o/r/a?ref=b":                 "twice",
		"github:o/r?rev=abc123":              "40 digits",
		"github:o/r?dir=../x":                "not inside",
		"github:o/r?dri=x":                   `Did you mean "dir"?`,
		"github:o/r?narHash=x":               "narHash",
		"github:o/r#main":                    "?ref=",
		"git+ssh://-oProxyCommand=x/r":       "not the URL",
		"git+ssh://-u@host/r":                "not the URL",
		"git@host:-r":                        "does not name",
		"-u@host:r":                          "not a source",
		"ext::sh -c x":                       "not a source",
		"https://github.com/o/r/pull/1":      "Write https://github.com/o/r.",
		"https://github.com/o/r/tree/a/../b": "not a branch or tag and a folder",
		"npm:../a":                           "package name",
		"npm:a@file:/x":                      "range or tag",
		"path:":                              "no folder",
		"./a\x1b[2J":                         "control character",
	} {
		t.Run(raw, func(t *testing.T) {
			_, err := parseSource(raw)
			testkit.WantError(t, err, want)
		})
	}
}

func TestCredentialsAreRefusedAndNeverRepeated(t *testing.T) {
	for _, raw := range []string{
		"https://me:hunter2@example.org/r", "git+https://ghp_hunter2@github.com/o/r", "https://hunter2hunter2hunter2@example.org/r",
		"git+ssh://me:hunter2@example.org/r", "htps://me:hunter2@example.org/r", "https://me:a/hunter2@example.org/r",
		"github:o/r?access_token=hunter2", "github:me:hunter2@o/r", "me:hunter2@example.org/r", "https://me:hun?hunter2@example.org/r",
		"https://me:a b%zz#hunter2@example.org/r", "npm:a@https://me:hunter2@example.org/a.tgz", "git+ssh://me:a/hunter2@example.org/r",
	} {
		_, err := parseSource(raw)
		wantHidden(t, err)
		_, err = parseConfig(`plugin "a" { source = "` + raw + `" }`)
		wantHidden(t, err)
		_, err = parseConfig(`plugin "a" { source "` + raw + `" }`)
		wantHidden(t, err)
	}
}

func TestSame(t *testing.T) {
	groups := [][]string{
		{"github:Owner/Repo", "github:owner/repo", "https://github.com/owner/repo.git/", "git+https://github.com/owner/repo.git"},
		{"github:owner/repo/main", "github:owner/repo?ref=main", "https://github.com/owner/repo/tree/main"},
		{"github:owner/repo/Main"}, {"github:owner/repo?dir=a"}, {"git+file:///Repo"}, {"git+file:///repo"},
		{"npm:a", "npm:a@latest"}, {"npm:a@1"}, {"./a", "path:a/", "/etc/conf/a"},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, raw := range group {
				a, _ := parseSource(raw)
				if b, _ := parseSource(others[0]); a.Same(b) != (i == j) {
					t.Errorf("%s the same as %s: %v", raw, others[0], a.Same(b))
				}
			}
		}
	}
}

func checkRoundTrip(t interface{ Fatalf(string, ...any) }, s schema.Source) {
	again, err := parseSource(s.String())
	if again.Raw = s.Raw; err != nil || again != s {
		t.Fatalf("%q is written %q, which reads as\n%#v, %v\nwant\n%#v", s.Raw, s, again, err, s)
	}
}

func TestSourcesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := rapid.StringMatching(`(github:|gitlab:|git\+https://h\.org/|git\+ssh://git@h:22/|git@h:|git\+file:///)[a-cA-C]{1,3}/[d-f]{1,3}(\.git)?`+
			`\?(ref=[a-c][a-c+é]{0,2}(/v1)?&)?(rev=[0-9a-f]{40}&)?(dir=[a-c]([a-c é+]|%26|%25|%3F|/x)*)?|`+
			`https://(github\.com/o/r|gitlab\.com/o/s/r/-|h\.org/r)/(tree|blob)/[a-c]{1,2}(/[a-c]([a-c é]|%23)*){0,3}|`+
			`npm:(@[a-c]+/)?[a-c]+(@[~^]?[0-9]\.x)?|(path:|\./|~/|/)[a-c][a-c é/]*`).Draw(t, "raw")
		s, err := parseSource(raw)
		if err != nil {
			t.Fatal(err)
		}
		checkRoundTrip(t, s)
	})
}

func FuzzSource(f *testing.F) {
	for raw := range sourceForms() {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		s, err := parseSource(raw)
		if err != nil || len(raw) > 1000 { // escaping may take a longer one past the limit
			return
		}
		checkRoundTrip(t, s)
		for _, argument := range []string{s.URL, s.Ref, s.Rev, s.RefAndDir, s.Package, s.Range} {
			if strings.HasPrefix(argument, "-") {
				t.Fatalf("%q yields the option %q", raw, argument)
			}
		}
	})
}
