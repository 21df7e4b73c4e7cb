package cmd

import (
	"context"
	"maps"
	"path/filepath"

	"github.com/spf13/cobra"

	"clawd/resolve"
	"clawd/schema"
)

func (a *app) lockRestoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore",
		Short: "Write the live generation's pins back to the lockfile",
		Long: `Make a rollback stick: give each plugin in the lockfile the pin that it has in
the live generation. It also replaces a lockfile that cannot be read.`,
		Example: "  clawd rollback && clawd lock restore",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return unchanged(a.lockRestore(c.Context())) },
	}
}

func (a *app) lockRestore(ctx context.Context) error {
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem(), anyLock: true})
	if err != nil {
		return err
	}
	defer s.close()
	current, err := s.profile.Current()
	switch {
	case err != nil:
		return err
	case current == nil:
		return errNoGenerations()
	case realPath(current.ConfigPath) != in.cfg.Path:
		return schema.Errorf("generation %d came from another config, %s", current.Number, s.ui.Path(current.ConfigPath)).
			Fixf("Name that config with --config.")
	}
	live, _, err := readLock(filepath.Join(current.Dir, schema.LockName))
	if err != nil {
		return err
	}
	plugins, err := installed(current)
	if err != nil {
		return err
	}
	for _, p := range plugins {
		if p.Dev { // its pin has the checkout's dependencies
			delete(live.Plugins, p.Name)
			s.ui.Notef("%s: generation %d has it from a checkout, so its pin stays as it is.", p.Name, current.Number)
		}
	}

	lock := &schema.Lock{Version: schema.LockVersion, Plugins: map[string]schema.Pin{}}
	maps.Copy(lock.Plugins, in.lock.Plugins)
	resolver := resolve.Resolver{Home: s.home}
	for i := range in.cfg.Plugins {
		p := &in.cfg.Plugins[i]
		if pin, pinned := live.Plugins[p.Name]; resolver.Stands(p, pin) {
			lock.Plugins[p.Name] = pin
		} else if pinned {
			s.ui.Notef("%s: generation %d has it from %s. Put that source back in the config, then restore again.", p.Name, current.Number, pin.Source)
		}
	}
	if err := s.saveLock(ctx, in, lock); err != nil {
		return err
	}
	if text, err := current.ReadFile(schema.ConfigName); err == nil && string(text) != string(in.cfg.Text) {
		s.ui.Notef("the config has changed since generation %d, whose own is %s", current.Number, s.ui.Path(filepath.Join(current.Dir, schema.ConfigName)))
	}
	return nil
}
