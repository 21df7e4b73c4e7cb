package cmd

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/generations/procs"
	"clawd/schema"
)

func (a *app) rollbackCommand() *cobra.Command {
	var backup bool
	c := &cobra.Command{
		Use:   "rollback [generation]",
		Short: "Switch back to an earlier generation",
		Long: `Switch to the previous generation, or to the one given. It needs no network,
config, source or toolchain. The config and lockfile stay as they are, so the
next apply moves forward again unless ` + "`clawd lock restore`" + ` is run first.`,
		Example:           "  clawd rollback\n  clawd rollback 5 && clawd lock restore",
		Args:              generationArgs(1),
		ValidArgsFunction: a.completeGenerations(1),
		RunE:              func(c *cobra.Command, args []string) error { return a.rollback(c.Context(), args, backup) },
	}
	c.Flags().BoolVar(&backup, "backup", false, "move files that are in the way to the backups folder")
	return c
}

func (a *app) rollback(ctx context.Context, args []string, backup bool) error {
	if !generations.Exists(a.clawdHome()) {
		return errNoGenerations()
	}
	s, err := a.openProfile(ctx, false)
	if err != nil {
		return unchanged(err)
	}
	defer s.close()

	running := s.running(procs.Glance)
	var target *generations.Generation
	if len(args) == 1 {
		target, err = s.generation(args[0])
	} else {
		target, err = s.profile.Previous()
	}
	if err != nil {
		return unchanged(err)
	}
	current, _ := s.profile.Current() // PlanRollback reports the error
	changes := meanwhile(func() []diff.Change {
		changes, _ := s.compare(current, target) // a damaged generation is a reason to roll back
		return orEmpty(changes)
	})
	change, err := s.profile.PlanRollback(target)
	if err == nil {
		err = change.Err(backup)
	}
	if err != nil {
		return unchanged(err)
	}
	if change.Empty() {
		return s.reportSettled(target)
	}
	result, err := s.switchTo(ctx, change, generations.SwitchOptions{Backup: backup})
	if err != nil {
		return err
	}

	r := switchReport{
		Generation: target.Number, Changed: true, Changes: changes(), Repaired: change.Repairs,
		BackedUp: result.BackedUp, Processes: s.oldProcesses(target, running()),
	}
	keep := ""
	if slices.ContainsFunc(r.Changes, func(c diff.Change) bool { return c.Kind == diff.Changed && c.From != c.To && c.To != "" }) {
		keep = " To keep its pins: clawd lock restore"
	}
	s.printChanges(r.Changes)
	s.ui.Donef("Generation %d is live (%s).%s", r.Generation, elapsed(s.started), ui.Faint(keep))
	return s.finishReport(r)
}

func errNoGenerations() error {
	return schema.Errorf("there are no generations yet").Fixf("`clawd apply` makes the first.")
}

// generationArgs accepts up to most generation numbers.
func generationArgs(most int) cobra.PositionalArgs {
	return cobra.MatchAll(cobra.MaximumNArgs(most), func(_ *cobra.Command, args []string) error {
		for _, arg := range args {
			if _, err := strconv.Atoi(arg); err != nil {
				return schema.Errorf("%q is not a generation's number", arg).Fixf("`clawd generations` lists them.")
			}
		}
		return nil
	})
}

func (s *session) generation(arg string) (*generations.Generation, error) {
	n, _ := strconv.Atoi(arg) // generationArgs has checked it
	return s.profile.Get(n)
}
