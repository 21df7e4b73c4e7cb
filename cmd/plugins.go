package cmd

import "github.com/spf13/cobra"

func (a *app) pluginsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "plugins",
		Short:   "The same commands, as Clawdbot's plugin RFC spells them",
		Example: "  clawd plugins install npm:@clawdbot/voice-call",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	c.AddCommand(a.listCommand(), a.infoCommand(), a.addCommand("install"), a.enableCommand(true), a.enableCommand(false))
	return c
}
