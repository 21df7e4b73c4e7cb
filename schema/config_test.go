package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func parseConfig(text string) (*schema.Config, error) {
	return schema.ParseConfig("/etc/conf/clawd.hcl", []byte(text), schema.ConfigOptions{Home: "/home/é", System: "x86_64-linux"})
}

const fullConfig = `bin_dir = "~/bin"
scope   = "project"
mirrors = { "https://github.com/" = "https://git.example.org/" }

plugin "voice" {
  source   = "../voice"
  enable   = os == "linux" && arch == "amd64"
  env      = { PORT = 80, A_FILE = "a", DIR = "~/d/", MAC = os == "darwin" ? "x" : null }
  secrets  = { TOKEN = "~/t" }
  pass_env = ["SID"]
  settings = { n = 1.5, big = 12345678901234567890, list = [true, null], text = <<-END
    a<b
  END
  }
  skills        = ["a*", "!ab"]
  commands      = []
  writable      = ["./data"]
  allow_scripts = true
  builder       = "nix"
}

first_party "oracle" { enable = false }
host "OpenClaw" { state_dir = "state" }
`

func TestConfig(t *testing.T) {
	cfg, err := parseConfig(fullConfig)
	testkit.Must(t, err)
	equal(t, []any{cfg.BinDir, cfg.Project, len(cfg.Mirrors)}, []any{"/home/é/bin", true, 1})
	equal(t, []string{cfg.Hosts[0].Kind, cfg.Hosts[0].StateDir}, []string{"openclaw", "/etc/conf/state"})
	oracle, voice := cfg.Plugins[0], cfg.Plugins[1]
	equal(t, []bool{oracle.FirstParty, oracle.Enable, oracle.Skills == nil}, []bool{true, false, true})
	equal(t, voice.PosOf("skills"), schema.Pos{File: cfg.Path, Line: 15, Text: `  skills        = ["a*", "!ab"]`})
	equal(t, voice.PosOf("env"), schema.Pos{File: cfg.Path, Line: 8})
	equal(t, voice.PosOf("override").Line, 5)
	voice.Pos, voice.AttrPos = schema.Pos{}, nil
	equal(t, voice, schema.PluginConfig{
		Name: "voice", Enable: true, Source: schema.Source{Kind: schema.PathSource, Raw: "../voice", Path: "/etc/voice"},
		Env:     map[string]string{"PORT": "80", "A_FILE": "/etc/conf/a", "DIR": "/home/é/d/"},
		Secrets: map[string]string{"TOKEN": "/home/é/t"}, PassEnv: []string{"SID"},
		Settings: []byte(`{"big":12345678901234567890,"list":[true,null],"n":1.5,"text":"a<b\n"}`),
		Skills:   schema.Globs{"a*", "!ab"}, Commands: schema.Globs{}, Writable: []string{"data"}, AllowScripts: true, UseNix: true,
	})
}

func TestConfigAsSaved(t *testing.T) {
	want, _ := parseConfig(fullConfig)
	for way, text := range asSaved(fullConfig) {
		t.Run(way, func(t *testing.T) {
			got, err := parseConfig(string(text))
			testkit.Must(t, err)
			equal(t, got.Text, text)
			got.Text = want.Text
			equal(t, got, want)
		})
	}
}

func TestBadConfigs(t *testing.T) {
	in := func(body string) string { return "plugin \"a\" {\nsource = \"./a\"\n" + body + "\n}" }
	for text, want := range map[string]string{
		`plugins "a" {}`:                          `Did you mean "plugin"?`,
		`plugin = "a"`:                            "is a block",
		`plugin {}`:                               "takes one name",
		`plugin "a" {}`:                           "has no source",
		`plugin "a" {`:                            "unclosed",
		`plugin "../a" { source = "./a" }`:        "contains a slash",
		`first_party "a" { source = "./a" }`:      "takes no source",
		`scope = "projekt"`:                       `Did you mean "project"?`,
		`mirrors = { a = "b" }`:                   "one URL to another",
		`host "x" { skill_dir = "a" }`:            `Did you mean "skills_dir"?`,
		in("") + "\nfirst_party \"A\" {}":         `same name as "a" on line 1`,
		in("enabled = true"):                      `Did you mean "enable"?`,
		in(`enable = "maybe"`):                    "true or false",
		in(`enable = system == "x"`):              "os and arch",
		in("env {\n}"):                            "env = { … }",
		in(`env = { "A-B" = "x" }`):               "not a valid variable name",
		in(`env = { A = [] }`):                    "must be a string",
		in(`env = { A = 1, "A" = 2 }`):            `"A" is set twice`,
		in("env = { A = 1 }\npass_env = [\"A\"]"): "wired twice, by env and by pass_env",
		in(`secrets = { A = "" }`):                "does not name a file",
		in(`skills = "a"`):                        "list of strings",
		in(`skills = ["["]`):                      "not a valid pattern",
		in(`writable = ["../x"]`):                 "inside a skill",
		in(`settings = [1]`):                      "an object",
		in(`settings = { a = 1e99999999 }`):       "out of range",
		in(`settings = { a = 1/0 }`):              "not finite",
		in(`skills = [for s in ["a"] : s]`):       "for expression",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := parseConfig(text)
			testkit.WantError(t, err, want, "clawd.hcl line")
		})
	}
}

func TestConfigReportsEverythingOnceInOrder(t *testing.T) {
	_, err := parseConfig("plugin \"a\" {\n  sorce = \"./a\"\n  skills = 1\n}\nplugin \"b\" {}\nbindir = \"x\"\n")
	var got []string
	for _, problem := range schema.Problems(err) {
		got = append(got, fmt.Sprint(problem.Pos.Line, problem.Pos.Text))
	}
	equal(t, got, []string{`2  sorce = "./a"`, "3  skills = 1", `5plugin "b" {}`, `6bindir = "x"`})
}

func TestConfigErrorsHideValues(t *testing.T) {
	for _, body := range []string{
		`env = { "A B" = "hunter2" }`, `env = { A = hunter2 }`, `envs = { A = "hunter2" }`, `env = { A = "hunter2" `,
		`pass_env = ["A=hunter2"]`, `api_key = "hunter2"`, "env = {\nTOKEN = \"hunter2\n}", `secrets = "hunter2"`,
	} {
		_, err := parseConfig("plugin \"a\" {\nsource = \"./a\"\n" + body + "\n}")
		wantHidden(t, err)
	}
	_, err := parseConfig(`mirrors = { "https://a/" = "https://me:hunter2@b/" }`)
	wantHidden(t, err)
}

func TestDeepConfigsAreRefused(t *testing.T) {
	for _, unit := range []string{"(", "[", "{a=", `"${`, "!", "-", "1+", "true?1:", "(/*)*/"} {
		_, err := parseConfig("scope = " + strings.Repeat(unit, 30_000) + "1")
		testkit.WantError(t, err, "nests more than")
	}
}

func BenchmarkConfigOf100(b *testing.B) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "plugin \"p%d\" {\n  source = \"github:owner/p%[1]d\"\n}\n", i)
	}
	for b.Loop() {
		_, err := parseConfig(text.String())
		testkit.Must(b, err)
	}
}

func TestDotEnv(t *testing.T) {
	const text = "# note\nA=1\nexport B = two words # note\nC=\"x#\\ny\"\nD='a\nb'\nE=\nnonsense\nF: 6\nA=é\n"
	for way, saved := range asSaved(text) {
		t.Run(way, func(t *testing.T) {
			equal(t, schema.ParseDotEnv(saved), map[string]string{"A": "é", "B": "two words", "C": "x#\ny", "D": "a\nb", "E": "", "F": "6"})
		})
	}
}

func TestStateDirs(t *testing.T) {
	for dir, want := range map[string]string{
		"~/.config/x": ".config/x", "./x/": "x", "$HOME/x": "x", "a/../b": "b",
		"": "", "~": "", "~/": "", ".": "", "$HOME": "", "/etc": "", "~root/x": "", "~/../x": "", "a/../..": "", "$XDG_DATA_HOME/x": "", "a\nb": "",
	} {
		if got, err := schema.CleanStateDir(dir); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", dir, got, err)
		}
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"", "..", ".a", "-a", "a/b", `a\b`, "a\n", "a\x1b", "a\u202e", "a\xff", " a", strings.Repeat("a", 129)} {
		testkit.WantError(t, schema.CheckName("command", name), "command name")
	}
	for _, name := range []string{"a", "g++", "it's é"} {
		testkit.Must(t, schema.CheckName("command", name))
	}
}

func TestInvisibleCharactersAreNamedOnce(t *testing.T) {
	_, err := parseConfig("plugin \"a\" {\n  source\u00a0=\u00a0\"./a\"\n}\n")
	testkit.WantError(t, err, "U+00A0 in column 9", "line 2")
	equal(t, len(schema.Problems(err)), 1)
}
