package schema_test

import (
	"reflect"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func parseSkill(text string) (schema.SkillMeta, error) {
	return schema.ParseSkill(schema.Pos{File: "SKILL.md"}, []byte(text))
}

func skillWith(fields string) string { return "---\nname: a\n" + fields + "\n---\nBody é\n" }

func metadataForms() []string {
	const block = `{"os": ["darwin"], "primaryEnv": "KEY", "requires": {"bins": ["x", "y"], "env": ["KEY"]}}`
	return []string{
		`metadata: {"clawdbot":` + block + `}`,
		`metadata: {"moltbot":` + block + `}`,
		`metadata: {"clawdis":` + block,
		`metadata: '{"openclaw":` + block + `}'`,
		"metadata: {\n\"openclaw\": " + block + "\n}",
		"description: Use when: \"asked\" to\nmetadata:\n  {\n    // note\n    openclaw: " + block + ",\n  }",
		"metadata:\n  openclaw:\n    os: macOS\n    primaryEnv: KEY\n    requires:\n      bins: x, y\n      env:\n      - KEY",
		`metadata: {"openclaw":` + block + `, "clawdbot": {"requires": {"bins": ["y"]}}}`,
	}
}

func TestSkillMetadataForms(t *testing.T) {
	want := schema.SkillMeta{Name: "a", OS: []string{"darwin"}, Bins: []string{"x", "y"}, Env: []string{"KEY"}, PrimaryEnv: "KEY"}
	dropped := want
	dropped.Bins, dropped.Env = []string{"x"}, nil
	for _, form := range metadataForms() {
		for _, text := range asSaved(skillWith(form)) {
			got, err := parseSkill(string(text))
			testkit.Must(t, err)
			equal(t, got, want)
			installed, err := schema.InstallableSkill(text, "dir", func(s string) bool { return s == "KEY" }, func(s string) bool { return s == "y" })
			testkit.Must(t, err)
			got, _ = parseSkill(string(installed))
			equal(t, got, dropped)
		}
	}
}

func TestInstallableSkill(t *testing.T) {
	const clean = "---\n# note\nname: a\ndescription: >\n  Folded\n  text\ntags:\n- x\nmetadata:\n  {\n    \"openclaw\": { \"emoji\": \"x\", },\n  }\n---\nBody\n"
	for text, want := range map[string]string{
		clean: clean,
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"): clean,
		"\n" + clean:                 clean,
		"# Title\n\nDoes: things.\n": "---\nname: \"dir\"\ndescription: \"Does: things.\"\n---\n# Title\n\nDoes: things.\n",
		"":                           "---\nname: \"dir\"\ndescription: \"dir\"\n---\n",
		skillWith("description: Use when: asked"):   skillWith(`description: "Use when: asked"`),
		skillWith("description: [TODO]"):            skillWith(`description: "[TODO]"`),
		skillWith("description: \"one\ntwo\""):      skillWith(`description: "one two"`),
		skillWith("description: x\ndescription: y"): skillWith("description: y"),
		skillWith("Description: x\nhint: [a] [b]"):  skillWith("description: \"x\"\nhint: \"[a] [b]\""),
		skillWith("description:"):                   skillWith(`description: "Body é"`),
		"---\nname: 2048\ndescription: x\n---":      "---\nname: \"2048\"\ndescription: x\n---\n",
		skillWith("description: x\nmetadata: {openclaw: {requires: {anyBins: [y, z], config: [c]}}}"): skillWith("description: x\n" +
			`metadata: {"clawdbot":{"requires":{"config":["c"]}},"openclaw":{"requires":{"config":["c"]}}}`),
	} {
		got, err := schema.InstallableSkill([]byte(text), "dir", nil, func(s string) bool { return s == "y" })
		testkit.Must(t, err)
		equal(t, string(got), want)
		equal(t, len(schema.SkillFaults(schema.Pos{}, got)), 0)
	}
}

func TestBadSkills(t *testing.T) {
	for text, want := range map[string]string{
		"---\nname: a\n":                                "does not end",
		"---\njust words\n---\n":                        "line 2",
		"---\nname: \"a\\e[2J\"\n---\n":                 "control character",
		skillWith(`metadata: {"openclaw": "requires"]`): "what the skill needs is unknown\non SKILL.md line 3",
		skillWith(strings.Repeat("a: b\n", 20_000)):     "limit of 64 KiB",
		"a\x00b": "not text",
	} {
		_, err := parseSkill(text)
		testkit.WantError(t, err, want)
	}
}

func FuzzFrontmatter(f *testing.F) {
	for _, form := range append(metadataForms(), "x: &a [*a]", "x: "+strings.Repeat("[", 200), "metadata: {a: NaN}") {
		f.Add(skillWith(form))
	}
	f.Fuzz(func(t *testing.T, text string) {
		before, err := parseSkill(text)
		if err != nil || len(text) > 4096 { // quoting may take a longer one past the limit
			return
		}
		installed, err := schema.InstallableSkill([]byte(text), "dir", nil, nil)
		testkit.Must(t, err)
		if before.Name == "" {
			before.Name = "dir"
		}
		if after, err := parseSkill(string(installed)); err != nil || !reflect.DeepEqual(after, before) {
			t.Fatalf("%q reads as %+v, %v; want %+v", installed, after, err, before)
		}
	})
}
