package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/schema"
)

func (a *app) uninstallCommand() *cobra.Command {
	var yes, dryRun bool
	c := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove every plugin and all that clawd made",
		Long: `Take every plugin out of the hosts, in projects too, and delete the store and
all generations. Configs, lockfiles, secrets, state dirs and backups stay, and
so does the clawd binary.`,
		Example: "  clawd uninstall --dry-run\n  clawd uninstall --yes",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return a.uninstall(c.Context(), yes, dryRun) },
	}
	c.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	c.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "show what would be removed")
	return c
}

func (a *app) uninstall(ctx context.Context, yes, dryRun bool) error {
	if !generations.Exists(a.clawdHome()) {
		a.ui.Donef("Nothing is installed.")
		_, err := a.ui.Report(generations.UninstallResult{Removed: []string{}})
		return err
	}
	if !yes && !dryRun {
		yes, err := a.ui.Confirm(ctx, "Remove every plugin, with all generations in %s?", a.ui.Path(a.clawdHome()))
		if err == nil && !yes {
			err = schema.Errorf("uninstall was not confirmed").Fixf("To go ahead, add --yes. To see what it removes, add --dry-run.")
		}
		if err != nil {
			return unchanged(err)
		}
	}
	s, err := a.open(ctx, !dryRun)
	if err != nil {
		return err
	}
	defer s.close()
	result, err := s.Uninstall(ctx, dryRun)
	if err != nil {
		return err
	}

	removed, kept := "Removed", "Kept"
	if dryRun {
		removed, kept = "Would remove", "Would keep"
		for _, path := range result.Removed {
			a.ui.Printf("  %s %s", ui.Bad("-"), a.ui.Path(path))
		}
	}
	a.ui.Donef("%s %s and the store (%s).", removed, ui.Count(len(result.Removed), "link"), size(result.Freed))
	for _, path := range result.StateDirs {
		a.ui.Donef("%s the state dir %s.", kept, a.ui.Path(path))
	}
	for _, path := range result.Kept {
		a.ui.Donef("%s %s.", kept, a.ui.Path(path))
	}
	a.printBackups(result.BackedUp, dryRun)
	result.Removed = orEmpty(result.Removed)
	_, err = a.ui.Report(result)
	return err
}
