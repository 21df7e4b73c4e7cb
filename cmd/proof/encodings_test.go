package proof

import (
	"regexp"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func encodings() map[string]func(string) string {
	bom := func(text string) string { return "\ufeff" + text }
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	unended := func(text string) string { return strings.TrimSuffix(text, "\n") }
	return map[string]func(string) string{
		"BOM": bom, "CRLF": crlf, "no final newline": unended,
		"all three": func(text string) string { return bom(crlf(unended(text))) },
	}
}

// In each file the first and the last line matter.
func textFiles() files {
	return files{
		configFile: `plugin "show" {
  source   = "path:~/show"
  secrets  = { KEY = "~/key", LABELLED = "~/labelled" }
  settings = { text = <<-END
    one
    two
  END
  }
}
` + plugins("alpha"),
		"show/plugin.json": `{
  "name": "show", "skills": ["skills/show"], "bin": {"show": "run"},
  "needs": {"stateDirs": [".config/show"], "requiredEnv": ["FIRST", "LAST"]}
}
`,
		"show/config/defaults.json": "{\n  \"port\": 1\n}\n",
		"show/skills/show/SKILL.md": "---\nname: shown\ndescription: |\n  Two\n  lines.\nmetadata:\n  clawdbot:\n    requires:\n      env: [KEY, LAST]\n---\n",
		".clawdbot/.env":            "FIRST=1\nLAST=\"2\"\n",
		"key":                       "first\nsecond\n",
		"labelled":                  "LABELLED=value\n",
	}
}

func TestEncodingsGiveTheSameResult(t *testing.T) {
	t.Parallel()
	u, texts := newQuickUser(t), textFiles()
	u.release(t, "alpha", "v1")
	u.Write(t, plus(files{"show/run": "#!/bin/sh\nprintf '[%s]' \"$KEY\" \"$LABELLED\"\n"}, texts))
	u.clawd(t, "lock")
	texts[lockFile] = testkit.Read(t, u.Path(lockFile))
	reset := u.save(t)
	result := func(t *testing.T) string {
		u.clawd(t, "apply", "--frozen")
		same(t, "what the command got", u.Run(t, "show"), "[first\nsecond][value]")
		says(t, u.clawd(t, "apply"), "Nothing to do")
		// Other bytes make another store entry, and the defaults are also installed as they are.
		return regexp.MustCompile(`[0-9a-f]{32}-|defaults.json .*`).ReplaceAllString(u.shown(t), "")
	}
	want := result(t)

	for file, text := range texts {
		for name, encode := range encodings() {
			t.Run(file+" with "+name, func(t *testing.T) {
				reset(t)
				u.Write(t, files{file: encode(text)})
				have := result(t)
				if strings.HasSuffix(file, "SKILL.md") { // the installed copy may end as the original does
					have = strings.ReplaceAll(have, `---"`, `---\n"`)
				}
				same(t, "what the hosts see", have, want)
				same(t, "the user's file", testkit.Read(t, u.Path(file)), encode(text))
			})
		}
	}
	count(t, len(texts)*len(encodings()), "files with a BOM, CRLF or no final newline")
}

func TestAnEditKeepsTheConfigsEncoding(t *testing.T) {
	t.Parallel()
	u := newQuickUser(t)
	u.release(t, "alpha", "v1")
	u.release(t, "beta", "v1")
	for name, encode := range encodings() {
		t.Run(name, func(t *testing.T) {
			original := encode("# Mine.\n" + plugins("alpha"))
			u.Config(t, original)
			u.clawd(t, "add", "github:acme/beta")
			says(t, u.Run(t, "alpha")+u.Run(t, "beta"), "alpha v1 beta v1")
			edited := testkit.Read(t, u.Path(configFile))
			mixed := strings.Contains(original, "\r") && strings.Count(edited, "\r\n") != strings.Count(edited, "\n")
			if !strings.HasPrefix(edited, original) || mixed {
				t.Errorf("%q became %q", original, edited)
			}
		})
	}
}
