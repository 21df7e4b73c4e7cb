package cmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/generations"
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

	var target *generations.Generation
	if len(args) == 1 {
		target, err = s.generation(args[0])
	} else {
		target, err = s.profile.Previous()
	}
	if err != nil {
		return unchanged(err)
	}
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
	r := switchReport{Generation: target.Number, Changed: true, Changes: []diff.Change{}, Repaired: change.Repairs}
	result, err := s.switchTo(ctx, change, generations.SwitchOptions{Backup: backup})
	if err != nil {
		return err
	}
	r.BackedUp = result.BackedUp
	if changes, err := s.compare(change.From, target); err == nil { // a damaged generation is a reason to roll back
		r.Changes = changes
	}
	r.Processes = s.oldProcesses(target, r.Changes)
	s.printChanges(r.Changes)
	s.ui.Donef("Generation %d is live (%s).%s", r.Generation, elapsed(s.started), ui.Faint(" To keep its pins: clawd lock restore"))
	return s.finishReport(r)
}

// compare says how two generations differ. Either may be nil.
func (s *session) compare(from, to *generations.Generation) ([]diff.Change, error) {
	before, err := installed(from)
	if err != nil {
		return nil, err
	}
	after, err := installed(to)
	return diff.Compare(diff.Installed(s.Store, before), diff.Installed(s.Store, after)), err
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
