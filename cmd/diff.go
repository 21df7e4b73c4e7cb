package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/generations"
	"clawd/schema"
)

func (a *app) diffCommand() *cobra.Command {
	var opt reviewOptions
	c := &cobra.Command{
		Use:   "diff [from [to]]",
		Short: "Show what apply would change, or how generations differ",
		Long: `With no argument, compare the live generation with what apply would make. With
one, compare that generation with the live one. With two, compare those.`,
		Example:           "  clawd diff --patch\n  clawd diff 3 5",
		Args:              generationArgs(2),
		ValidArgsFunction: a.completeGenerations(2),
		RunE:              func(c *cobra.Command, args []string) error { return a.diff(c.Context(), args, opt) },
	}
	opt.flags(c)
	return c
}

func (a *app) diff(ctx context.Context, args []string, opt reviewOptions) error {
	find := a.pendingChanges
	if len(args) > 0 {
		find = func(ctx context.Context) (*session, []diff.Change, error) { return a.pastChanges(ctx, args) }
	}
	s, changes, err := find(ctx)
	if s != nil {
		defer s.close()
	}
	if err == nil {
		err = opt.read(changes)
	}
	if err != nil {
		return err
	}
	a.printReview(changes, opt)
	if len(changes) == 0 && !opt.markdown {
		a.ui.Donef("No plugin differs.")
	}
	_, err = a.ui.Report(switchReport{Changed: len(changes) > 0, Changes: changes})
	return err
}

func (a *app) pendingChanges(ctx context.Context) (*session, []diff.Change, error) {
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem(), readOnly: true})
	if err != nil {
		return nil, nil, err
	}
	p, err := s.look(false)
	if err == nil {
		err = s.plan(ctx, p, in, planOptions{toolOptions: toolOptions{system: schema.ThisSystem()}})
	}
	return s, p.changes, err
}

func (a *app) pastChanges(ctx context.Context, args []string) (*session, []diff.Change, error) {
	if !generations.Exists(a.clawdHome()) {
		return nil, nil, errNoGenerations()
	}
	s, err := a.openProfile(ctx, true)
	if err != nil {
		return nil, nil, err
	}
	from, err := s.generation(args[0])
	if err != nil {
		return s, nil, err
	}
	to, err := s.profile.Current()
	if len(args) == 2 {
		to, err = s.generation(args[1])
	}
	if err != nil {
		return s, nil, err
	}
	changes, err := s.compare(from, to)
	return s, changes, err
}
