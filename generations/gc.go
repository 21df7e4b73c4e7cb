package generations

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clawd/generations/disk"
	"clawd/generations/procs"
	"clawd/generations/store"
)

// GCOptions say what to keep besides each profile's current generation and
// whatever a running process uses. A generation stays if either rule keeps it.
type GCOptions struct {
	Keep      int           // the newest of each profile
	OlderThan time.Duration // all that are younger
	Caches    bool          // also empty the build tools' caches
	DryRun    bool
}

// GCResult is what was removed, or would be.
type GCResult struct {
	Generations map[string][]int  `json:"generations"` // by profile
	Entries     []store.Entry     `json:"entries"`
	Freed       int64             `json:"freed"`              // bytes
	BackedUp    map[string]string `json:"backedUp,omitempty"` // a file that clawd did not write → where it is now
	InUse       []Process         `json:"inUse,omitempty"`    // those that alone keep an entry
}

// GC removes old generations, the entries that nothing refers to, and what runs
// that were cut off left behind. It needs an Exclusive store. Generations go
// before entries, so that wherever it stops, each generation that is left is whole.
func (h *Home) GC(ctx context.Context, opt GCOptions) (*GCResult, error) {
	profiles, err := h.settled(ctx, opt.DryRun)
	if err != nil {
		return nil, err
	}
	res := &GCResult{Generations: map[string][]int{}}
	live := map[store.Entry]bool{}
	dead := make([][]int, len(profiles))
	for i, p := range profiles {
		if dead[i], err = p.sweep(opt, live, res); err != nil {
			return nil, err
		}
	}
	if res.InUse, err = h.spareRunning(live); err != nil {
		return nil, err
	}
	entries, strays, err := h.Store.List()
	if err != nil {
		return nil, err
	}
	res.Entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return live[e] })
	leftovers, err := h.leftovers(profiles, live, opt.Caches)
	if err != nil {
		return nil, err
	}
	if res.BackedUp, err = h.planRescue(ctx, res.Entries, strays); err != nil {
		return nil, err
	}
	res.Freed += h.freed(res.Entries, leftovers, res.BackedUp)
	if opt.DryRun {
		return res, nil
	}
	for i, p := range profiles {
		if err := p.drop(dead[i]); err != nil {
			return nil, err
		}
		if err := removeEmpty(p.dir, p.in(generationsDir)); err != nil {
			return nil, err
		}
	}
	if err := h.discard(res.Entries, res.BackedUp); err != nil {
		return nil, err
	}
	return res, removeAll(ctx, leftovers)
}

// settled returns the profiles of an Exclusive store, with no run left half done.
func (h *Home) settled(ctx context.Context, dryRun bool) ([]*Profile, error) {
	if !dryRun {
		if !h.Store.Exclusive() {
			return nil, store.ErrShared
		}
		if _, err := h.Recover(ctx); err != nil {
			return nil, err
		}
	}
	return h.Profiles()
}

// sweep adds what the profile keeps to live, and returns the numbered folders that it does not keep.
func (p *Profile) sweep(opt GCOptions, live map[store.Entry]bool, res *GCResult) (dead []int, err error) {
	current, err := p.currentNumber()
	if err != nil {
		return nil, err
	}
	all, err := p.List()
	if err != nil {
		return nil, err
	}
	kept := map[int]bool{}
	for i, g := range all {
		if g.Number != current && len(all)-i > opt.Keep && (opt.OlderThan == 0 || time.Since(g.Created) >= opt.OlderThan) {
			res.Generations[p.ID] = append(res.Generations[p.ID], g.Number)
			continue
		}
		spec, err := g.manifest()
		if err != nil {
			return nil, err
		}
		kept[g.Number] = true
		p.home.reach(live, append(spec.entries(), spec.Roots...))
	}
	numbers, err := p.numbers()
	for i, n := range numbers {
		dir := p.in(generationPath(n))
		if kept[n] {
			continue
		}
		if names, _ := disk.List(dir); len(names) > 0 || i < len(numbers)-1 {
			dead = append(dead, n)
			res.Freed += disk.Size(dir)
		}
	}
	return dead, err
}

// spareRunning adds what running processes use to live, and returns those that this concerns.
func (h *Home) spareRunning(live map[store.Entry]bool) ([]Process, error) {
	running, err := h.Processes(procs.Thorough)
	running = slices.DeleteFunc(running, func(p Process) bool {
		return !slices.ContainsFunc(p.Entries, func(e store.Entry) bool { return !live[e] })
	})
	for _, p := range running {
		h.reach(live, p.Entries)
	}
	return running, err
}

func (h *Home) leftovers(profiles []*Profile, live map[store.Entry]bool, caches bool) ([]string, error) {
	paths, err := h.Store.Leftovers(live)
	if err != nil {
		return nil, err
	}
	for _, p := range profiles {
		names, err := disk.List(p.dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if strings.HasPrefix(name, "."+foldersFile) {
				paths = append(paths, p.in(name))
			}
		}
	}
	if caches {
		paths = append(paths, filepath.Join(h.Dir, store.CachesDir))
	}
	return paths, nil
}

// freed returns the space of some entries and paths, less what is moved out of them first.
func (h *Home) freed(entries []store.Entry, paths []string, moved map[string]string) (bytes int64) {
	for _, e := range entries {
		bytes += disk.Size(h.Store.Path(e))
	}
	for _, path := range paths {
		bytes += disk.Size(path)
	}
	for path := range moved {
		if filepath.Dir(path) != h.Store.Dir() {
			bytes -= disk.Size(path)
		}
	}
	return bytes
}

func removeAll(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := disk.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}
