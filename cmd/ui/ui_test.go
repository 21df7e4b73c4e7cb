package ui

import "testing"

func TestWrapKeepsWhatIsCopiedWhole(t *testing.T) {
	for line, want := range map[string]string{
		"short":                             "short",
		"name yours with --config-file":     "name yours with\n  --config-file",
		"and then run `clawd add x` now":    "and then run\n  `clawd add x` now",
		"see /a/path/longer/than/a-line":    "see\n  /a/path/longer/than/a-line",
		"  /a/path/longer/than/a-line.":     "  /a/path/longer/than/a-line.",
		"\x1b[31mcolour\x1b[m has no width": "\x1b[31mcolour\x1b[m has no width",
	} {
		if got := wrap(line, 20, "  "); got != want {
			t.Errorf("%q wraps as %q, want %q", line, got, want)
		}
	}
}

func TestTextFromPluginsStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"é ✓":            "é ✓",
		"\x1b[2Ja\rb\nc": `\x1b[2Ja\x0db\x0ac`,
		"a\u202eb":       `a\x202eb`,
		"::error::x":     `\::error::x`,
	} {
		if got := (stream{}).format("%s", text); got != want {
			t.Errorf("%q prints as %q, want %q", text, got, want)
		}
	}
}
