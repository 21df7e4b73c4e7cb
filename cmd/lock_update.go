package cmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/resolve"
	"clawd/schema"
)

type updateOptions struct {
	reviewOptions
	dryRun bool
}

func (a *app) lockUpdateCommand() *cobra.Command {
	var opt updateOptions
	c := &cobra.Command{
		Use:   "update [plugin...]",
		Short: "Move pins to the newest commit or version",
		Long: `Move the pins of the given plugins, or of all, and show what that changes. A
skill is a prompt that the agent will obey, so read its changes with --patch.
Nothing is built or switched until the next apply.`,
		Example: `  clawd lock update --patch
  clawd lock update --dry-run
  clawd lock update --markdown --patch > pull-request.md`,
		ValidArgsFunction: a.completePlugins(nil),
		RunE: func(c *cobra.Command, names []string) error {
			return unchanged(a.lockUpdate(c.Context(), names, opt))
		},
	}
	c.Flags().BoolVarP(&opt.dryRun, "dry-run", "n", false, "show what is outdated, but write nothing")
	opt.flags(c)
	return c
}

func (a *app) lockUpdate(ctx context.Context, names []string, opt updateOptions) error {
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem(), readOnly: opt.dryRun})
	if err != nil {
		return err
	}
	defer s.close()
	for _, name := range names {
		if _, err := findPlugin(in.cfg, name); err != nil {
			return err
		}
	}
	chosen := func(name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	t, err := s.tools(in.cfg, toolOptions{system: schema.ThisSystem()})
	if err != nil {
		return err
	}
	resolved, err := t.resolver.Resolve(ctx, in.cfg, in.lock, resolve.Options{OnlyPins: true, Update: chosen, SkipSettled: true})
	if err != nil {
		return err
	}
	changes, err := s.describeUpdate(ctx, t, in, resolved)
	if err != nil {
		return err
	}
	if err := opt.read(changes); err != nil {
		return err
	}
	if !opt.dryRun {
		if _, err := s.writeFiles(ctx, in, resolved.Lock); err != nil {
			return err
		}
	}

	r := switchReport{Changed: len(changes) > 0, DryRun: opt.dryRun, Changes: changes}
	for _, p := range in.cfg.Plugins {
		if p.Source.Rev != "" && chosen(p.Name) {
			r.Notes = append(r.Notes, p.Name+" stays at "+shortRev(p.Source.Rev)+": the rev in its source holds it still.")
		}
	}
	s.printReview(changes, opt.reviewOptions)
	switch {
	case opt.markdown:
	case len(changes) == 0:
		s.ui.Donef("The pins are up to date.")
	case opt.dryRun:
		s.ui.Donef("%s would change. To move them: clawd lock update", ui.Count(len(changes), "pin"))
	default:
		s.ui.Donef("Changed %s in %s. To make it live: clawd apply", ui.Count(len(changes), "pin"), s.ui.Path(resolve.LockPath(in.cfg.Path)))
	}
	return s.finishReport(r)
}

// describeUpdate compares the contracts at the old and the new pins of the plugins that moved.
func (s *session) describeUpdate(ctx context.Context, t *tools, in *inputs, resolved *resolve.Result) ([]diff.Change, error) {
	defer s.ui.EndProgress()
	var before, after []diff.Plugin
	moved := schema.Config{Path: in.cfg.Path}
	for _, p := range resolved.Plugins {
		old, was := in.lock.Plugins[p.Config.Name]
		if _, is := resolved.Lock.Plugins[p.Config.Name]; !is || was && diff.PinIdentity(old) == diff.PinIdentity(p.Pin) {
			continue
		}
		after = append(after, diff.Pinned(s.Store, t.builder, p))
		if was {
			moved.Plugins = append(moved.Plugins, *p.Config)
			if src, err := schema.ParseSource(old.Source, "/", s.home); err == nil && !old.FirstParty && src.Kind != schema.PathSource {
				last := &moved.Plugins[len(moved.Plugins)-1]
				last.Source, last.FirstParty = src, false
			}
		}
	}
	// An old commit may be gone upstream. That is no reason to stay on it, so
	// its error is dropped, and all that the plugin has then shows as new.
	old, _ := t.resolver.Resolve(ctx, &moved, in.lock, resolve.Options{OnlyPins: true})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, p := range old.Plugins {
		p.Pin = in.lock.Plugins[p.Config.Name]
		before = append(before, diff.Pinned(s.Store, t.builder, p))
	}
	for _, p := range pins(in.lock) {
		if _, kept := resolved.Lock.Plugins[p.Name]; !kept {
			before = append(before, p)
		}
	}
	return diff.Compare(before, after), nil
}
