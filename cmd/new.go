package cmd

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"clawd/generations/tree"
	"clawd/schema"
)

// In the scaffold's paths and text, NAME stands for the plugin's name.
//
//go:embed scaffold
var scaffold embed.FS

func (a *app) newCommand() *cobra.Command {
	var lang string
	c := &cobra.Command{
		Use:   "new <name>",
		Short: "Start a plugin",
		Long: `Create a folder with a plugin that installs as it is: a plugin.json, a command,
and the skill that teaches it.`,
		Example: "  clawd new weather && clawd add ./weather\n  clawd new weather --lang go",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if lang != "sh" && lang != "go" {
				return usagef("--lang is sh or go, not %q", lang)
			}
			dir := a.abs(args[0])
			if err := writeScaffold(dir, lang); err != nil {
				return unchanged(err)
			}
			shown := a.ui.Path(dir)
			if filepath.IsLocal(shown) && !strings.HasPrefix(shown, "~") {
				shown = "./" + shown
			}
			a.ui.Donef("Created %s. To try it, and see each edit live:\n  clawd add %s\n  clawd apply --watch", shown, shown)
			_, err := a.ui.Report(map[string]string{"name": filepath.Base(dir), "path": dir})
			return err
		},
	}
	c.Flags().StringVar(&lang, "lang", "sh", "the command's `language`: sh or go")
	_ = c.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions([]string{"sh", "go"}, cobra.ShellCompDirectiveNoFileComp)) // defined above
	return c
}

func writeScaffold(dir, lang string) error {
	name := filepath.Base(dir)
	if !regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`).MatchString(name) || len(name) > 64 {
		return schema.Errorf("%q cannot name a skill", name).Fixf("Use up to 64 small letters, digits and hyphens, starting with a letter.")
	}
	if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
		return schema.Errorf("%s exists already", dir).Fixf("Choose another name.")
	} else if err != nil {
		return err
	}
	w := tree.NewScratchWriter(dir)
	for _, root := range []string{"scaffold/common", "scaffold/" + lang} {
		err := fs.WalkDir(scaffold, root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := scaffold.ReadFile(path)
			if err != nil {
				return err
			}
			rel := strings.ReplaceAll(strings.TrimSuffix(path[len(root)+1:], ".tmpl"), "NAME", name)
			return w.Bytes(rel, strings.HasPrefix(rel, "bin/"), []byte(strings.ReplaceAll(string(text), "NAME", name)))
		})
		if err != nil {
			return errors.Join(err, tree.RemoveAll(dir))
		}
	}
	return nil
}
