package cmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"clawd/resolve"
	"clawd/schema"
)

// settleTime is how long the files must be quiet. An editor's save is several events within a few milliseconds.
const settleTime = 20 * time.Millisecond

// watch applies, and again after each change, until it is interrupted. It holds
// no lock while it waits. Each generation that it makes replaces its last.
func (a *app) watch(ctx context.Context, opt applyOptions) error {
	if _, err := a.readConfig(a.configPath()); err != nil {
		return err
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer events.Close()
	w := &watcher{events: events, folders: map[string][]string{}}

	for first := true; ; first = false {
		w.files = map[string]bool{a.configLink(): true, a.configPath(): true, resolve.LockPath(a.configPath()): true}
		if _, err := w.sync(); err != nil {
			return err
		}
		a.started, opt.silentIfSame = time.Now(), !first
		p, err := a.apply(ctx, opt)
		if ctx.Err() != nil {
			break
		}
		if first && errors.Is(err, errOtherConfig) {
			return err
		}
		if w.learn(p, err == nil); err == nil {
			if p.change.NewGeneration {
				opt.replace = p.live.Number
			}
			if w.failure != "" && p.change.Empty() {
				a.ui.Logf("All is well again: generation %d is live.", p.live.Number)
			}
			opt.rebuild, opt.takeOver, w.failure = false, false, ""
		}
		// A change in a folder that was not watched yet would be lost, so that takes another look.
		grew, syncErr := w.sync()
		if syncErr != nil {
			return syncErr
		}
		if err != nil && (!w.again || err.Error() != w.failure) {
			a.fail(err)
			w.failure = err.Error()
		}
		if first {
			a.ui.Logf("Watching for changes. Ctrl-C stops.")
		}
		if w.again = grew; !grew && !w.wait(ctx) {
			break
		}
	}
	a.ui.EndProgress()
	a.ui.Logf("Stopped watching.")
	return nil
}

type watcher struct {
	events  *fsnotify.Watcher
	files   map[string]bool     // watched through their folders, which outlast a save by rename
	folders map[string][]string // by plugin
	all     map[string]bool     // the values of folders
	failure string              // of the last run
	again   bool                // this run follows the last without an event
}

// learn takes the folders to watch from a run. One that failed may not have reached them all.
func (w *watcher) learn(p *plan, succeeded bool) {
	if p == nil || p.resolved == nil {
		return
	}
	if succeeded {
		clear(w.folders)
	}
	for _, plugin := range p.resolved.Plugins {
		if plugin != nil && (len(plugin.Folders) > 1 || len(w.folders[plugin.Config.Name]) == 0) {
			w.folders[plugin.Config.Name] = plugin.Folders
		}
	}
	if p.set != nil && !succeeded { // such as a secret's file that is yet to be made
		for _, plugin := range p.resolved.Plugins {
			for _, file := range resolve.SecretFiles(&schema.Config{Plugins: []schema.PluginConfig{*plugin.Config}}) {
				w.files[file] = true
			}
		}
	}
}

// sync makes the watches match, and says whether there are new ones.
func (w *watcher) sync() (grew bool, err error) {
	w.all = map[string]bool{}
	want := map[string]bool{}
	for _, folders := range w.folders {
		for i, dir := range folders {
			w.all[dir], want[dir] = true, true
			if i == 0 { // the checkout itself may be replaced
				w.files[dir] = true
			}
		}
	}
	for file := range w.files {
		want[filepath.Dir(file)] = true
	}
	for _, dir := range w.events.WatchList() {
		if !want[dir] {
			_ = w.events.Remove(dir) // it may have gone with its folder
		}
		delete(want, dir)
	}
	for dir := range want {
		if err := w.events.Add(dir); err == nil {
			grew = grew || w.all[dir]
		} else if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission) {
			return false, schema.Errorf("cannot watch %s: %w", dir, err).
				Fixf("Have git ignore large folders, or raise the system's limit on watches (fs.inotify.max_user_watches).")
		}
	}
	return grew, nil
}

// wait returns true once something has changed and settled, and false if the run is interrupted.
func (w *watcher) wait(ctx context.Context) bool {
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return false
		case <-settled:
			return true
		case <-overdue: // a log that never falls quiet must not hold back an edit
			return true
		case <-w.events.Errors: // events were lost
			return true
		case event := <-w.events.Events:
			if w.files[event.Name] || w.all[filepath.Dir(event.Name)] && filepath.Base(event.Name) != ".git" {
				if settled = time.After(settleTime); overdue == nil {
					overdue = time.After(time.Second)
				}
			}
		}
	}
}
