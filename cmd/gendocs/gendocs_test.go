package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"clawd/schema/testkit"
)

func TestReferenceIsCurrent(t *testing.T) {
	if testkit.Read(t, "../..", referencePath) != string(reference(commands())) {
		t.Fatalf("%s is stale. Run: go run ./cmd/gendocs", referencePath)
	}
}

func TestPackageFiles(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(t, writePackageFiles(commands(), dir))
	for file, want := range map[string]string{
		"man/clawd.1":             "clawd-apply(1)",
		"man/clawd-remove.1":      "clawd remove <plugin>",
		"man/clawd-lock-update.1": "--markdown",
		"completions/clawd.bash":  "__start_clawd",
		"completions/_clawd":      "#compdef clawd",
		"completions/clawd.fish":  "complete -c clawd",
	} {
		if text := testkit.Read(t, dir, file); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, text)
		}
	}
}

func TestHelpHasExamplesAndFitsATerminal(t *testing.T) {
	walk(commands(), func(c *cobra.Command) {
		if strings.HasPrefix(c.CommandPath(), "clawd completion") { // cobra's own
			return
		}
		if c.Example == "" {
			t.Errorf("%s has no example", c.CommandPath())
		}
		for line := range strings.SplitSeq(c.Long+"\n"+c.UsageString(), "\n") {
			if len([]rune(line)) > 80 {
				t.Errorf("%s --help has a line past 80 columns:\n%s", c.CommandPath(), line)
			}
		}
	})
}
