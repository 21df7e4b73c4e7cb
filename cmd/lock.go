package cmd

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"clawd/activate"
	"clawd/activate/diff"
	"clawd/resolve"
	"clawd/schema"
)

func (a *app) lockCommand() *cobra.Command {
	var offline bool
	c := &cobra.Command{
		Use:   "lock",
		Short: "Pin what is new; move or restore pins",
		Long: `Pin the plugins that are new or whose source changed, and drop the pins of those
that were removed. Nothing is built or switched, and no other pin moves.`,
		Example: "  clawd lock\n  clawd lock update padel",
		Args:    noSubcommand,
		RunE:    func(c *cobra.Command, _ []string) error { return unchanged(a.lock(c.Context(), offline)) },
	}
	c.Flags().BoolVar(&offline, "offline", false, "use no network")
	c.AddCommand(a.lockUpdateCommand(), a.lockRestoreCommand())
	return c
}

func (a *app) lock(ctx context.Context, offline bool) error {
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem()})
	if err != nil {
		return err
	}
	defer s.close()
	current, err := s.profile.Current()
	if err != nil {
		return err
	}
	t, err := s.tools(in.cfg, toolOptions{system: schema.ThisSystem(), offline: offline, memoFrom: current})
	if err != nil {
		return err
	}
	resolved, err := t.resolver.Resolve(ctx, in.cfg, in.lock, resolve.Options{OnlyPins: true})
	if err != nil {
		return err
	}
	return s.saveLock(ctx, in, resolved.Lock)
}

// saveLock writes a lockfile and says which pins differ.
func (s *session) saveLock(ctx context.Context, in *inputs, lock *schema.Lock) error {
	wrote, err := s.writeFiles(ctx, in, lock)
	if err != nil {
		return err
	}
	changes := diff.Compare(pins(in.lock), pins(lock))
	s.printChanges(changes)
	if path := s.ui.Path(resolve.LockPath(in.cfg.Path)); wrote {
		s.ui.Donef("Wrote %s.", path)
	} else {
		s.ui.Donef("%s already matches.", path)
	}
	_, err = s.ui.Report(switchReport{Changed: wrote, Changes: changes})
	return err
}

// writeFiles publishes the config or the lockfile without a switch, and says whether there was anything to write.
func (s *session) writeFiles(ctx context.Context, in *inputs, lock *schema.Lock) (bool, error) {
	s.ui.EndProgress()
	edits := in.edits(lock)
	for _, edit := range edits {
		if err := s.WriteFile(ctx, edit); err != nil {
			return false, err
		}
	}
	return len(edits) > 0, nil
}

// pins returns a lockfile's plugins, as far as the pins alone describe them.
func pins(lock *schema.Lock) []diff.Plugin {
	var plugins []diff.Plugin
	for _, name := range slices.Sorted(maps.Keys(lock.Plugins)) {
		pin := lock.Plugins[name]
		plugins = append(plugins, diff.Plugin{Name: name, Source: pin.Source, Rev: activate.RevOf(pin), Identity: diff.PinIdentity(pin)})
	}
	return plugins
}
