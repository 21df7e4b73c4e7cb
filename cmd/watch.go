package cmd

import (
	"context"
	"errors"
	"slices"
	"time"

	"clawd/resolve"
	"clawd/schema"
)

// watch applies, and again after each change, until it is interrupted. It holds
// no lock while it waits. Each generation that it makes replaces its last.
func (a *app) watch(ctx context.Context, opt applyOptions) error {
	if _, err := a.readConfig(a.configPath()); err != nil {
		return err
	}
	w, err := newWatcher()
	if err != nil {
		return err
	}
	defer w.close()
	var seen sources
	sync := func() (bool, error) {
		config := a.configPath()
		return w.sync(append([]string{a.configLink(), config, resolve.LockPath(config)}, seen.secrets...), seen.checkouts)
	}
	if _, err := sync(); err != nil {
		return err
	}

	failure := "" // of the last run
	for first, again := true, false; ; first = false {
		a.started, opt.silentIfSame = time.Now(), !first
		p, err := a.apply(ctx, opt)
		if ctx.Err() != nil {
			break
		}
		if first && errors.Is(err, errOtherConfig) {
			return err
		}
		seen.learn(p, err == nil)
		grew, syncErr := sync()
		if syncErr != nil {
			return syncErr
		}
		switch {
		case err == nil:
			if p.change.NewGeneration {
				opt.replace = p.live.Number
			}
			if failure != "" && p.change.Empty() {
				a.ui.Logf("All is well again: generation %d is live.", p.live.Number)
			}
			opt.rebuild, opt.takeOver, failure = false, false, ""
		case !again || err.Error() != failure:
			a.fail(err)
			failure = err.Error()
		}
		if first {
			a.ui.Logf("Watching for changes. Ctrl-C stops.")
		}
		// A change in a folder that was not watched yet would be lost, so that takes another look.
		if again = grew; !grew && !w.wait(ctx) {
			break
		}
	}
	a.ui.EndProgress()
	a.ui.Logf("Stopped watching.")
	return nil
}

// sources is what the runs so far have read, beside the config and the lockfile.
type sources struct {
	checkouts map[string][]string // by plugin: its root, then its other folders
	secrets   []string            // after a failure, as one may be yet to be made
}

// learn takes them from a run. One that failed may not have reached them all.
func (s *sources) learn(p *plan, succeeded bool) {
	if p == nil || p.resolved == nil {
		return
	}
	if s.secrets = nil; succeeded || s.checkouts == nil {
		s.checkouts = map[string][]string{}
	}
	for _, plugin := range p.resolved.Plugins {
		if plugin == nil {
			continue
		}
		known := s.checkouts[plugin.Config.Name]
		if len(plugin.Folders) > 1 || len(plugin.Folders) == 1 && !slices.Contains(known, realPath(plugin.Folders[0])) {
			s.checkouts[plugin.Config.Name] = plugin.Folders
		}
		if !succeeded {
			s.secrets = append(s.secrets, resolve.SecretFiles(&schema.Config{Plugins: []schema.PluginConfig{*plugin.Config}})...)
		}
	}
}
