package generations

import (
	"context"
	"path/filepath"
	"slices"

	"clawd/generations/disk"
	"clawd/generations/store"
)

// UninstallResult is what was removed and what stays, or would.
type UninstallResult struct {
	Removed   []string          `json:"removed"`            // links and files outside the home
	Freed     int64             `json:"freed"`              // bytes
	BackedUp  map[string]string `json:"backedUp,omitempty"` // a file that a skill wrote into the store → where it is now
	Kept      []string          `json:"kept,omitempty"`     // backups/, other files in the home, and paths that the user has replaced
	StateDirs []string          `json:"stateDirs,omitempty"`
}

// Uninstall removes all that clawd made, the home included, but no state dir and
// no file of the user's. It needs an Exclusive store, and only Close may follow.
// If it is cut off, it can be run again.
func (h *Home) Uninstall(ctx context.Context, dryRun bool) (*UninstallResult, error) {
	profiles, err := h.settled(ctx, dryRun)
	if err != nil {
		return nil, err
	}
	res := &UninstallResult{}
	var folders []string
	for _, p := range profiles {
		made, err := p.madeFolders()
		if err != nil {
			return nil, err
		}
		folders = append(folders, made...)
		if err := p.listOutward(res); err != nil {
			return nil, err
		}
	}
	entries, strays, err := h.Store.List()
	if err != nil {
		return nil, err
	}
	if res.BackedUp, err = h.planRescue(ctx, entries, strays); err != nil {
		return nil, err
	}
	ours, err := h.listInward(res)
	if err != nil {
		return nil, err
	}
	res.Freed = h.freed(nil, ours, res.BackedUp)
	res.Removed, res.Kept, res.StateDirs = sortedSet(res.Removed), sortedSet(res.Kept), sortedSet(res.StateDirs)
	if dryRun {
		return res, nil
	}
	for dir, n := h.Dir, h.Store.MadeFolders(); n > 0; dir, n = filepath.Dir(dir), n-1 {
		folders = append(folders, dir)
	}
	folders = slices.DeleteFunc(sortedSet(folders), func(dir string) bool { return slices.Contains(res.StateDirs, dir) })
	if err := h.withdraw(profiles, res.Removed, folders); err != nil {
		return nil, err
	}
	if err := h.discard(entries, res.BackedUp); err != nil {
		return nil, err
	}
	if err := removeAll(ctx, ours); err != nil {
		return nil, err
	}
	if err := disk.Sync(h.Dir); err != nil {
		return nil, err
	}
	if err := disk.Unlink(filepath.Join(h.Dir, store.FormatFile)); err != nil {
		return nil, err
	}
	return res, removeEmpty(folders...)
}

// listOutward goes through every generation, so that it also finds the links of one that is unreadable.
func (p *Profile) listOutward(res *UninstallResult) error {
	numbers, err := p.numbers()
	if err != nil {
		return err
	}
	current, _ := p.currentNumber()
	sights := map[string]sight{}
	for _, n := range numbers {
		spec, _ := (&Generation{Dir: p.in(generationPath(n))}).manifest()
		for _, path := range spec.paths() {
			seen, known := sights[path]
			if !known {
				if seen, err = look(path); err != nil {
					return err
				}
				sights[path] = seen
			}
			_, isLink := spec.Links[path]
			switch {
			case seen == seenNothing || known && isLink && n != current:
			case (isLink || n == current) && p.owns(path, seen, spec.Outward):
				res.Removed = append(res.Removed, path)
			case n == current:
				res.Kept = append(res.Kept, path)
			}
		}
		for _, dir := range spec.StateDirs {
			if _, known := sights[dir]; !known && disk.Exists(dir) {
				sights[dir] = seenFolder
				res.StateDirs = append(res.StateDirs, dir)
			}
		}
	}
	return nil
}

// listInward returns what clawd made in the home, but for the format file.
func (h *Home) listInward(res *UninstallResult) (ours []string, err error) {
	names, err := disk.List(h.Dir)
	if len(res.BackedUp) > 0 {
		names = append(names, store.BackupsDir)
	}
	for _, name := range names {
		switch path := filepath.Join(h.Dir, name); name {
		case store.FormatFile:
		case store.EntriesDir, store.MarkersDir, store.SyncedDir, store.AliasesDir, store.TempsDir, store.CachesDir, store.LogsDir, store.ProfilesDir:
			ours = append(ours, path)
		default:
			res.Kept = append(res.Kept, path)
		}
	}
	return ours, err
}

// withdraw removes the outward paths and then the generations, which are the only record of them.
func (h *Home) withdraw(profiles []*Profile, paths, folders []string) error {
	changed := disk.Unsynced{}
	for _, path := range paths {
		if err := disk.Unlink(path); err != nil {
			return err
		}
	}
	if err := removeEmpty(folders...); err != nil {
		return err
	}
	for _, path := range slices.Concat(paths, folders) {
		changed[filepath.Dir(path)] = true
	}
	if err := changed.Flush(""); err != nil {
		return err
	}
	for _, p := range profiles {
		numbers, err := p.numbers()
		if err == nil {
			err = p.drop(numbers)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
