// Gendocs writes what is generated from the tree of commands. From the repository's root:
//
//	go run ./cmd/gendocs                 docs/commands.md
//	go run ./cmd/gendocs -package DIR    man pages and shell completions, for a release
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"clawd/cmd"
)

const referencePath = "docs/commands.md"

func main() {
	dir := flag.String("package", "", "write man pages and completions into this `folder`")
	flag.Parse()
	var err error
	if *dir == "" {
		err = os.WriteFile(referencePath, reference(commands()), 0o644)
	} else {
		err = writePackageFiles(commands(), *dir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// commands returns the tree with the parts that cobra adds only when it runs.
func commands() *cobra.Command {
	root := cmd.Root()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	return root
}

// writePackageFiles dates the man pages by SOURCE_DATE_EPOCH, where that is set.
func writePackageFiles(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	err := errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "clawd.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_clawd")),
		root.GenFishCompletionFile(filepath.Join(completions, "clawd.fish"), true),
	)
	// cobra hands these texts to a Markdown parser, which drops "<source>" as an HTML tag.
	walk(root, func(c *cobra.Command) {
		c.Use, c.Long = escapeMarkdown(c.Use), escapeMarkdown(c.Long)
	})
	return errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Source: "clawd", Manual: "clawd manual"}, man))
}

// walk visits a command and all that a user can see below it.
func walk(c *cobra.Command, visit func(*cobra.Command)) {
	visit(c)
	for _, sub := range c.Commands() {
		if sub.IsAvailableCommand() {
			walk(sub, visit)
		}
	}
}
