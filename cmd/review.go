package cmd

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
)

// reviewOptions say how to show changes to someone who must judge them.
type reviewOptions struct{ patch, markdown bool }

func (opt *reviewOptions) flags(c *cobra.Command) {
	c.Flags().BoolVarP(&opt.patch, "patch", "p", false, "show how the skills' text changes")
	c.Flags().BoolVar(&opt.markdown, "markdown", false, "print the changes as a pull request's body")
}

func (opt reviewOptions) read(changes []diff.Change) error {
	for i := range changes {
		if err := errors.Join(changes[i].ReadSkills(opt.patch), changes[i].ReadSettings()); err != nil {
			return err
		}
	}
	return nil
}

// facet is one line of a change, such as its new skills.
type facet struct {
	kind  diff.Kind
	label string
	names []string
}

func facets(c diff.Change) []facet {
	if c.Kind == diff.Removed {
		return nil
	}
	var all []facet
	for _, part := range []struct {
		label string
		names diff.Names
	}{
		{"commands", c.Commands}, {"packages", c.Packages}, {"skills", c.Skills}, {"needs", c.Needs}, {"variables", c.Variables}, {"settings", c.Settings},
		{"dependencies", diff.Names{Added: few(c.Modules.Added), Removed: few(c.Modules.Removed)}},
	} {
		for _, f := range []facet{
			{diff.Added, part.label, part.names.Added}, {diff.Changed, part.label, part.names.Changed}, {diff.Removed, part.label, part.names.Removed},
		} {
			if len(f.names) > 0 {
				all = append(all, f)
			}
		}
	}
	return all
}

// few cuts a dependency tree down to a line or two. The JSON and the lockfile have it all.
func few(names []string) []string {
	const most = 10
	if len(names) <= most {
		return names
	}
	return append(names[:most:most], strings.TrimSpace(andMore(len(names)-most)))
}

func (a *app) printReview(changes []diff.Change, opt reviewOptions) {
	if opt.markdown {
		a.printMarkdown(changes)
		return
	}
	for _, c := range changes {
		a.ui.Table("  ", [][]ui.Styled{{mark(c.Kind), ui.Bold(c.Name), ui.Plain(revisions(c))}})
		var rows [][]ui.Styled
		for _, f := range facets(c) {
			rows = append(rows, []ui.Styled{mark(f.kind), ui.Faint(f.label), ui.Plain(strings.Join(f.names, ", "))})
		}
		a.ui.Table("      ", rows)
		a.ui.Patch(c.Patch)
	}
}

func (a *app) printMarkdown(changes []diff.Change) {
	if len(changes) == 0 {
		a.ui.Printf("No plugin changes.")
		return
	}
	a.ui.Printf("## Plugin changes")
	for _, c := range changes {
		a.ui.Printf("\n### %s %s\n", code(c.Name), string(c.Kind))
		a.ui.Printf("- Source: %s", code(c.Source))
		if revs := revisions(c); revs != "" {
			a.ui.Printf("- Pin: %s", code(revs))
		}
		for _, f := range facets(c) {
			names := make([]string, len(f.names))
			for i, name := range f.names {
				names[i] = code(name)
			}
			a.ui.Printf("- %s%s %s: %s", strings.ToUpper(f.label[:1]), f.label[1:], string(f.kind), strings.Join(names, ", "))
		}
		if c.Patch != "" {
			fence := fenceFor(c.Patch, 3)
			a.ui.Printf("\n<details><summary>Changes to its skills</summary>\n\n%sdiff\n%s%s\n\n</details>", fence, ui.Lines(c.Patch), fence)
		}
	}
}

// code returns text as a Markdown code span that it cannot break out of.
func code(text string) string {
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	longest, run := least-1, 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
