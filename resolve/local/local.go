// Package local copies a folder that someone is working in into the store,
// leaving out its secrets and what git ignores.
package local

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"clawd/generations/store"
	"clawd/schema"
)

// Options say what a snapshot holds besides the usual.
type Options struct {
	Exclude []string               // absolute files and folders to leave out, under whatever name they turn up
	Force   []string               // relative paths to take though git ignores them
	Known   map[string]store.Entry // earlier results, by fingerprint
}

// Result is a snapshot.
type Result struct {
	Entry       store.Entry // named by its content
	Fingerprint string      // of the files' stats; "" if one changed too recently for them to be trusted
	Dirs        []string    // the absolute folders that were read
	Ignored     []string    // the topmost relative paths left out because git ignores them
}

const attempts = 5

// Snapshot copies dir into the store. If its fingerprint is known, no file is
// opened but those that say what git ignores. As in a commit, links stay links
// and empty folders are left out.
func Snapshot(ctx context.Context, st *store.Store, dir string, opt Options) (Result, error) {
	for attempt := 1; ; attempt++ {
		result, err := snapshot(ctx, st, dir, opt)
		var changed *changedError
		switch {
		case errors.Is(err, fs.ErrPermission) && !errors.As(err, new(*schema.Error)):
			return Result{}, schema.Errorf("cannot copy %s: %w", dir, err).Fixf("Make it readable, or add it to .gitignore.")
		case !errors.As(err, &changed):
			return result, err
		case attempt == attempts:
			return Result{}, schema.Errorf("%s keeps changing while it is read", changed.path).
				Fixf("Stop what writes to it, or add it to .gitignore.")
		}
		time.Sleep(time.Duration(attempt) * 5 * time.Millisecond)
	}
}

func snapshot(ctx context.Context, st *store.Store, dir string, opt Options) (Result, error) {
	start := time.Now()
	l, err := list(ctx, dir, append([]string{filepath.Dir(st.Dir())}, opt.Exclude...), opt.Force)
	if err != nil {
		return Result{}, err
	}
	result := Result{Fingerprint: fingerprint(l.files, start), Dirs: l.dirs, Ignored: l.ignored}
	if entry, ok := opt.Known[result.Fingerprint]; ok && result.Fingerprint != "" && st.Has(entry) {
		result.Entry = entry
		return result, nil
	}
	result.Entry, err = save(ctx, st, l.root, l.files)
	return result, err
}

// changedError means that a file is no longer the one that was listed.
type changedError struct{ path string }

func (e *changedError) Error() string { return e.path + " changed while it was read" }

// changedIfGone is for errors about a path that was there a moment ago.
func changedIfGone(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return &changedError{path}
	}
	return err
}
