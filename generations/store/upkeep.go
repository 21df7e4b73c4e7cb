package store

import (
	"errors"
	"os"
	"slices"
	"time"

	"clawd/generations/disk"
	"clawd/generations/tree"
)

// ErrShared is the error of a removal in a store that was not opened as Exclusive.
var ErrShared = errors.New("the store must be opened exclusively for this")

// Exclusive reports whether this run has the store to itself.
func (s *Store) Exclusive() bool { return s.exclusive }

// List returns every entry that has a folder or a marker, valid or not, and the
// names in the store's folder that clawd did not make.
func (s *Store) List() (entries []Entry, strays []string, err error) {
	for _, dir := range []string{EntriesDir, MarkersDir} {
		names, err := disk.List(s.in(dir))
		if err != nil {
			return nil, nil, err
		}
		for _, name := range names {
			if Entry(name).Valid() {
				entries = append(entries, Entry(name))
			} else if dir == EntriesDir && name != ".DS_Store" {
				strays = append(strays, name)
			}
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries), strays, nil
}

// Refs returns what an entry needs at run time, even if its folder is gone.
func (s *Store) Refs(e Entry) []Entry {
	m, _ := s.readMarker(e)
	return m.Refs
}

// Check reads an entry, and returns how it has changed since it was made, or nil
// if it has not. One that was never completed has nothing to be compared with.
func (s *Store) Check(e Entry) (*tree.Difference, error) {
	m, ok := s.present(e)
	if !ok || !s.believed(m) {
		return nil, nil
	}
	if hash, err := tree.Hash(s.Path(e)); err == nil && hash == m.Hash {
		return nil, nil
	}
	index, err := m.treeIndex()
	if err != nil {
		return &tree.Difference{Changed: []string{"."}}, nil
	}
	diff, err := index.Compare(s.Path(e))
	return &diff, err
}

// Remove deletes entries, valid or not.
func (s *Store) Remove(entries ...Entry) error {
	if !s.exclusive {
		return ErrShared
	}
	return s.remove(entries...)
}

// Leftovers returns the scratch folders of runs that were cut off, old logs, and
// the records that only the dead entries need. It is right only in an Exclusive store.
func (s *Store) Leftovers(live map[Entry]bool) ([]string, error) {
	const logAge = 14 * 24 * time.Hour
	boots := map[string]bool{s.boot(): true}
	for e := range live {
		m, _ := s.readMarker(e)
		boots[m.Boot] = true
	}
	var paths []string
	for _, dir := range []string{TempsDir, LogsDir, AliasesDir, SyncedDir} {
		names, err := disk.List(s.in(dir))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			path, keep := s.in(dir, name), false
			switch dir {
			case LogsDir:
				info, err := os.Lstat(path)
				keep = err != nil || time.Since(info.ModTime()) < logAge
			case AliasesDir:
				target, _ := os.Readlink(path)
				keep = live[Entry(target)]
			case SyncedDir:
				keep = boots[name]
			}
			if !keep {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}
