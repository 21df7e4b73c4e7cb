package cmd

import (
	"slices"

	"github.com/spf13/cobra"

	"clawd/schema"
	"clawd/schema/edit"
)

func (a *app) removeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:               "remove <plugin>...",
		Aliases:           []string{"rm"},
		Short:             "Remove plugins",
		Long:              "Take plugins out of the config and apply it. Their state dirs and secrets stay.",
		Example:           "  clawd remove padel",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePlugins(nil),
	}
	opt := newEditOptions(c)
	c.RunE = func(c *cobra.Command, names []string) error {
		return a.editConfig(c.Context(), opt, func(cfg *schema.Config) (text []byte, err error) {
			text = cfg.Text
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				if _, err := findPlugin(cfg, name); err != nil {
					return nil, err
				}
				if text, err = edit.Remove(text, name); err != nil {
					return nil, err
				}
			}
			return text, nil
		})
	}
	return c
}
