package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"clawd/schema"
)

// settleTime is how long the files must be quiet. An editor's save is several events within a few milliseconds.
const settleTime = 20 * time.Millisecond

// watcher waits for a change to some files and folders, which need not exist yet.
type watcher struct {
	events  *fsnotify.Watcher
	files   map[string]bool        // watched through their folders, which outlast a save by rename
	folders map[string]bool        // in which every entry counts
	watched map[string]fs.FileInfo // what each path was when its watch began
}

func newWatcher() (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, schema.Errorf("cannot watch for changes: %w", err).
			Fixf("End other programs that watch files, or raise the system's limit (fs.inotify.max_user_instances).")
	}
	return &watcher{events: events}, nil
}

func (w *watcher) close() { w.events.Close() }

// sync makes the watches match, and says whether there are new ones. Each checkout is its root, then its other folders.
func (w *watcher) sync(files []string, checkouts map[string][]string) (grew bool, err error) {
	w.files, w.folders = map[string]bool{}, map[string]bool{}
	want := map[string]fs.FileInfo{} // by real path: a folder gets its events under one name only
	for _, folders := range checkouts {
		files = append(files, folders[0]) // the root itself may be replaced
		for _, dir := range append([]string{realPath(folders[0])}, folders[1:]...) {
			if info, err := os.Stat(dir); err == nil {
				w.folders[dir], want[dir] = true, info
			}
		}
	}
	for _, file := range files {
		file = filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))
		for ; file != filepath.Dir(file); file = filepath.Dir(file) {
			w.files[file] = true
			if info, err := os.Stat(filepath.Dir(file)); err == nil {
				want[filepath.Dir(file)] = info
				break
			}
		}
	}

	// A watch follows its folder through a rename, and so may be on the wrong one by now.
	have := map[string]bool{}
	for _, dir := range w.events.WatchList() {
		if have[dir] = os.SameFile(want[dir], w.watched[dir]); !have[dir] {
			_ = w.events.Remove(dir) // it may have gone with its folder
		}
	}
	for dir := range want {
		if have[dir] {
			continue
		}
		if err := w.events.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return false, schema.Errorf("cannot watch %s: %w", dir, err).
				Fixf("Have git ignore large folders, or raise the system's limit on watches (fs.inotify.max_user_watches).")
		}
	}
	w.watched = want
	return slices.ContainsFunc(w.events.WatchList(), func(dir string) bool { return !have[dir] }), nil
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
			if w.files[event.Name] || w.folders[filepath.Dir(event.Name)] && filepath.Base(event.Name) != ".git" {
				if settled = time.After(settleTime); overdue == nil {
					overdue = time.After(time.Second)
				}
			}
		}
	}
}
