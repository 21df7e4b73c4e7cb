package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const preface = `# Commands

<!-- Generated from the commands' help by: go run ./cmd/gendocs -->

Results go to stdout, and progress and errors to stderr. The exit code is 0 on success, 1 on failure, 2 on wrong usage and 130 after an interrupt.

`

const closing = "\n## Shell completion\n\n" +
	"Completion knows the config's plugins, the first-party names and the generations. The deb and rpm packages install it. Otherwise, add one line to the shell's start-up file:\n\n" +
	"| Shell | Line |\n|---|---|\n" +
	"| bash | `source <(clawd completion bash)` |\n" +
	"| zsh | `source <(clawd completion zsh)` |\n" +
	"| fish | `clawd completion fish \\| source` |\n"

// reference returns the text of docs/commands.md.
func reference(root *cobra.Command) []byte {
	var index, sections bytes.Buffer
	index.WriteString(preface + "| Command | Does |\n|---|---|\n")
	described := map[string]string{} // a help text → the first command with it
	for _, group := range root.Groups() {
		for _, top := range root.Commands() {
			if top.GroupID != group.ID {
				continue
			}
			walk(top, func(c *cobra.Command) {
				if _, isAlias := described[c.Short]; isAlias {
					return
				}
				described[c.Short] = c.CommandPath()
				fmt.Fprintf(&index, "| %s | %s |\n", link(c.CommandPath()), c.Short)
				describe(&sections, c)
			})
		}
	}
	index.WriteString("\nEvery command takes these flags:\n")
	flagTable(&index, root.PersistentFlags())
	return append(append(index.Bytes(), sections.Bytes()...), closing...)
}

func link(path string) string {
	return fmt.Sprintf("[`%s`](#%s)", path, strings.ReplaceAll(path, " ", "-"))
}

func describe(b *bytes.Buffer, c *cobra.Command) {
	about := c.Long
	if about == "" {
		about = c.Short + "."
	}
	fmt.Fprintf(b, "\n## %s\n\n`%s`\n\n%s\n", c.CommandPath(), c.UseLine(), escapeMarkdown(about))
	if len(c.Aliases) > 0 {
		fmt.Fprintf(b, "\nAlso spelled `%s`.\n", strings.Join(c.Aliases, "`, `"))
	}
	if c.HasAvailableSubCommands() {
		var names []string
		for _, sub := range c.Commands() {
			names = append(names, sub.Name())
		}
		fmt.Fprintf(b, "\nSubcommands: `%s`.\n", strings.Join(names, "`, `"))
	}
	flagTable(b, c.LocalFlags())
	if c.Example != "" {
		b.WriteString("\n```sh\n")
		for line := range strings.SplitSeq(c.Example, "\n") {
			b.WriteString(strings.TrimPrefix(line, "  ") + "\n")
		}
		b.WriteString("```\n")
	}
}

func flagTable(b *bytes.Buffer, flags *pflag.FlagSet) {
	if !flags.HasAvailableFlags() {
		return
	}
	b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		switch f.DefValue {
		case "", "false", "0", "[]":
		default:
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(b, "| `%s` | %s |\n", name, strings.ReplaceAll(escapeMarkdown(usage), "|", `\|`))
	})
}

// escapeMarkdown keeps help text from being read as markup, outside its code spans.
func escapeMarkdown(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "~", `\~`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}
