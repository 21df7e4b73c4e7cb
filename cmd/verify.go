package cmd

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/generations/store"
	"clawd/schema"
)

type verifyReport struct {
	Sound    bool                 `json:"sound"` // now, after any repair
	Damage   []generations.Damage `json:"damage"`
	BackedUp map[string]string    `json:"backedUp,omitempty"`
	Dropped  map[string][]int     `json:"dropped,omitempty"`
}

func (a *app) verifyCommand() *cobra.Command {
	var repair bool
	c := &cobra.Command{
		Use:   "verify",
		Short: "Check that the store and the generations are unchanged",
		Long: `Hash every file in the store, and check each generation's links. --repair moves
added and altered files to the backups folder, then fetches and builds the
damaged parts again from each generation's own config and lockfile.`,
		Example: "  clawd verify\n  clawd verify --repair",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return a.verify(c.Context(), repair) },
	}
	c.Flags().BoolVar(&repair, "repair", false, "mend what is damaged")
	return c
}

func (a *app) verify(ctx context.Context, repair bool) error {
	if !generations.Exists(a.clawdHome()) {
		return a.reportVerified(verifyReport{Sound: true})
	}
	s, err := a.open(ctx, repair)
	if err != nil {
		return err
	}
	defer s.close()
	var r verifyReport
	if r.Damage, err = s.Verify(ctx); err != nil {
		return err
	}
	a.printDamage(r.Damage)
	if r.Sound = len(r.Damage) == 0; !r.Sound && repair {
		if err := s.repair(ctx, &r); err != nil {
			return err
		}
	}
	return a.reportVerified(r)
}

func (a *app) reportVerified(r verifyReport) error {
	r.Damage = orEmpty(r.Damage)
	_, err := a.ui.Report(r)
	switch {
	case err != nil:
		return err
	case !r.Sound:
		return schema.Errorf("found %s", ui.Count(len(r.Damage), "problem")).Fixf("To mend them: clawd verify --repair")
	case len(r.Damage) > 0:
		a.ui.Donef("Repaired %s.", ui.Count(len(r.Damage), "problem"))
	default:
		a.ui.Donef("The store and the generations are sound.")
	}
	return nil
}

func (a *app) printDamage(found []generations.Damage) {
	const most = 5
	for _, d := range found {
		a.ui.Printf("  %s %s", ui.Bad("✗"), a.ui.Path(d.Path))
		what := map[generations.DamageKind]string{generations.Foreign: "added", generations.Changed: "altered", generations.Broken: "broken"}[d.Kind]
		for _, file := range d.Files[:min(most, len(d.Files))] {
			a.ui.Printf("      %s: %s", what, file)
		}
		switch {
		case len(d.Files) > most:
			a.ui.Printf("      and %d more", len(d.Files)-most)
		case d.Kind == generations.Missing:
			a.ui.Printf("      missing")
		}
		if d.Lost > 0 {
			a.ui.Printf("      lost %s", ui.Count(d.Lost, "file"))
		}
	}
}

// repair makes the damaged generations' entries again, and drops the old generations for which that fails.
func (s *session) repair(ctx context.Context, r *verifyReport) (err error) {
	if r.BackedUp, err = s.Discard(ctx, r.Damage); err != nil {
		return err
	}
	s.printBackups(r.BackedUp, false)
	damaged := map[string][]int{}
	for _, d := range r.Damage {
		for id, numbers := range d.Generations {
			if d.Kind != generations.Foreign {
				damaged[id] = append(damaged[id], numbers...)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(damaged)) {
		if err := s.repairProfile(ctx, id, damaged[id]); err != nil {
			return err
		}
	}
	if r.Dropped, err = s.DropBroken(ctx); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(r.Dropped)) {
		s.ui.Notef("dropped what could not be made again from the history of %s: generation %s", id, strings.Trim(fmt.Sprint(r.Dropped[id]), "[]"))
	}
	left, err := s.Verify(ctx)
	if r.Sound = len(left) == 0; err != nil || r.Sound {
		return err
	}
	return schema.Errorf("the live generation cannot be made again as it was, because it came from --rebuild, or this machine or a folder has changed since").
		Fixf("To make a new one: clawd apply")
}

// repairProfile stops if the live generation fails, since the cause, such as the network, would cost the others too.
func (s *session) repairProfile(ctx context.Context, id string, numbers []int) error {
	s.profile = s.Profile(id)
	live, _ := s.profile.Current() // one that cannot be read has left the history
	slices.Sort(numbers)
	for _, n := range slices.Backward(slices.Compact(numbers)) {
		g, err := s.profile.Get(n)
		if err == nil {
			err = s.remake(ctx, g)
		}
		if err != nil && (ctx.Err() != nil || live != nil && live.Number == n) {
			return fmt.Errorf("cannot repair generation %d: %w", n, err)
		}
	}
	return nil
}

// remake takes a generation's own config, lockfile and snapshots through the pipeline, which fills the gaps in the store.
func (s *session) remake(ctx context.Context, g *generations.Generation) error {
	in := &inputs{}
	text, err := g.ReadFile(schema.ConfigName)
	if err != nil {
		return err
	}
	if in.cfg, err = s.parseConfig(g.ConfigPath, text, schema.ThisSystem()); err != nil {
		return err
	}
	if in.lock, in.lockText, err = readLock(filepath.Join(g.Dir, schema.LockName)); err != nil {
		return err
	}
	plugins, err := installed(g)
	if err != nil {
		return err
	}
	opt := newApplyOptions().planOptions
	opt.remake, opt.Dev, opt.Snapshots = true, map[string]string{}, map[string]store.Entry{}
	for _, p := range plugins {
		if opt.Snapshots[p.Name] = store.Entry(p.Snapshot); p.Dev {
			opt.Dev[p.Name] = strings.TrimPrefix(p.Source, "path:")
		}
	}
	return s.plan(ctx, &plan{}, in, opt)
}
