package generations

import (
	"context"
	"path/filepath"

	"clawd/generations/disk"
	"clawd/generations/store"
)

// Discard moves every added or altered file to backups/, and returns where each
// went. It removes the changed entries, so that they can be made again, and
// mends the links of broken generations. It needs an Exclusive store.
func (h *Home) Discard(ctx context.Context, found []Damage) (backups map[string]string, err error) {
	if _, err := h.settled(ctx, false); err != nil {
		return nil, err
	}
	var entries []store.Entry
	for _, d := range found {
		if d.Kind == Changed || d.Kind == Missing {
			entries = append(entries, d.Entry)
		}
	}
	backups = h.backupsFor(found)
	if err := h.discard(entries, backups); err != nil {
		return nil, err
	}
	for _, d := range found {
		for id, numbers := range d.Generations {
			if d.Kind == Broken {
				if err := h.Profile(id).mend(numbers[0], d.Files); err != nil {
					return nil, err
				}
			}
		}
	}
	return backups, h.Store.Sync()
}

// mend makes a generation's links again. One that has lost a file leaves the
// history; if it is the current one, its links keep working until the next switch.
func (p *Profile) mend(n int, wrong []string) error {
	g, _ := p.load(n)
	spec, _ := g.manifest()
	for _, rel := range wrong {
		path, target := p.in(generationPath(n))+"/"+rel, spec.Tree[rel]
		if target == "" {
			continue
		}
		if err := disk.WithParent(path, func() error { return disk.Symlink(p.home.Store.Dir()+"/"+target, path) }); err != nil {
			return err
		}
	}
	current, _ := p.currentNumber()
	for _, rel := range wrong {
		// A current generation with a manifest stays, since the next switch needs its outward paths.
		if spec.Tree[rel] == "" && (n != current || spec.Tree == nil) {
			return disk.Unlink(p.in(generationPath(n)) + "/" + aboutFile)
		}
	}
	return nil
}

// DropBroken takes the generations that are still damaged out of the history, all
// but the current ones, and returns their numbers by profile. Call it after Discard,
// once all that can be made again has been. It needs an Exclusive store.
func (h *Home) DropBroken(ctx context.Context) (map[string][]int, error) {
	profiles, err := h.settled(ctx, false)
	if err != nil {
		return nil, err
	}
	dropped := map[string][]int{}
	for _, p := range profiles {
		current, _ := p.currentNumber()
		if err := p.inspect(func(n int, needs []store.Entry, wrong []string) {
			if n != current && len(wrong)+len(h.missing(needs)) > 0 {
				dropped[p.ID] = append(dropped[p.ID], n)
			}
		}); err != nil {
			return nil, err
		}
		if err := p.drop(dropped[p.ID]); err != nil {
			return nil, err
		}
	}
	return dropped, nil
}

// planRescue finds the files in some entries that clawd did not write, and gives each a place in backups/.
func (h *Home) planRescue(ctx context.Context, entries []store.Entry, strays []string) (map[string]string, error) {
	found, err := h.checkEntries(ctx, entries, strays)
	return h.backupsFor(found), err
}

func (h *Home) backupsFor(found []Damage) map[string]string {
	backups, dir := map[string]string{}, h.newBackupDir()
	for _, d := range found {
		for _, rel := range d.Files {
			if path := filepath.Join(d.Path, rel); disk.Exists(path) {
				backups[path] = dir + path[len(h.Dir):]
			}
		}
	}
	return backups
}

// discard removes entries, once the user's files in them are safe.
func (h *Home) discard(entries []store.Entry, backups map[string]string) error {
	for _, path := range sortedKeys(backups) {
		if err := disk.WithParent(backups[path], func() error { return disk.Rename(path, backups[path]) }); err != nil {
			return err
		}
	}
	if len(backups) > 0 {
		if err := disk.SyncFS(h.Dir); err != nil {
			return err
		}
	}
	return h.Store.Remove(entries...)
}
