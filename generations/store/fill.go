package store

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"slices"

	"clawd/generations/disk"
	"clawd/generations/tree"
)

// Write returns at once if e is valid. Otherwise one filler runs, among all
// goroutines and processes, and an error leaves nothing. The store sets Info.Hash.
//
// A filler may fill the entries that it depends on. It must not wait for a slot
// that other callers hold while they call Write: two runs could then block each other.
func (s *Store) Write(ctx context.Context, e Entry, fill func(w *tree.Writer) (Info, error)) (Info, error) {
	return s.fill(ctx, e, func(dir string) (Info, tree.Sum, error) {
		w := tree.NewWriter(dir)
		info, err := fill(w)
		if err != nil {
			return Info{}, tree.Sum{}, err
		}
		sum, err := w.Sum()
		return info, sum, err
	})
}

// Build is Write for another program, which gets the entry's empty folder.
func (s *Store) Build(ctx context.Context, e Entry, fill func(dir string) (Info, error)) (Info, error) {
	return s.fill(ctx, e, func(dir string) (info Info, sum tree.Sum, err error) {
		if _, err = disk.MkdirAll(dir, 0o755); err != nil {
			return info, sum, err
		}
		if info, err = fill(dir); err != nil {
			return info, sum, err
		}
		if made, err := os.Lstat(dir); err != nil || !made.IsDir() {
			return info, sum, fmt.Errorf("the build of %s removed or replaced its output folder", e.Label())
		}
		if err = tree.Seal(dir); err == nil {
			sum, err = tree.Scan(dir)
		}
		return info, sum, err
	})
}

func (s *Store) fill(ctx context.Context, e Entry, fill func(dir string) (Info, tree.Sum, error)) (Info, error) {
	if m, ok := s.present(e); ok && s.believed(m) {
		return m.Info, nil
	}
	if !e.Valid() {
		return Info{}, fmt.Errorf("%q is not the name of a store entry", e)
	}
	unlock, err := s.Lock(ctx, string(e))
	if err != nil {
		return Info{}, err
	}
	defer unlock()
	if info, ok := s.validLocked(e); ok {
		return info, nil
	}
	if err := ctx.Err(); err != nil {
		return Info{}, err
	}
	if err := s.remove(e); err != nil {
		return Info{}, err
	}
	info, sum, err := fill(s.Path(e))
	if err == nil {
		info.Hash, info.Refs = sum.Hash, slices.Compact(slices.Sorted(slices.Values(info.Refs)))
		data := s.stamp(marker{Info: info, index: base64.StdEncoding.AppendEncode(nil, sum.Index)})
		path := s.markerPath(e)
		err = disk.WithParent(path, func() error { return disk.WriteNew(path, data, 0o444) })
	}
	if err != nil {
		_ = s.remove(e) // or the next filler does
		return Info{}, err
	}
	return info, nil
}

// remove takes the markers away durably before it touches any content. Otherwise
// a power cut could bring a marker back over half a folder.
func (s *Store) remove(entries ...Entry) error {
	marked := false
	for _, e := range entries {
		if !disk.Exists(s.markerPath(e)) {
			continue
		}
		if err := disk.Unlink(s.markerPath(e)); err != nil {
			return err
		}
		marked = true
	}
	if marked {
		if err := disk.Sync(s.in(MarkersDir)); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if err := disk.RemoveAll(s.Path(e)); err != nil {
			return err
		}
	}
	return nil
}
