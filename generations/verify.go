package generations

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"clawd/generations/disk"
	"clawd/generations/store"
)

// DamageKind says what is wrong.
type DamageKind string

// The kinds of damage. One entry can have both Foreign and Changed.
const (
	Missing DamageKind = "missing" // a generation needs an entry that is not in the store
	Foreign DamageKind = "foreign" // Files were added, as by a skill that saves data beside its scripts
	Changed DamageKind = "changed" // Files were altered, or Lost were removed
	Broken  DamageKind = "broken"  // a generation's own links or Files are not as they were made
)

// Damage is one finding of Verify.
type Damage struct {
	Kind  DamageKind  `json:"kind"`
	Path  string      `json:"path"` // the entry's, the store's or the generation's folder
	Entry store.Entry `json:"entry,omitempty"`
	Files []string    `json:"files,omitempty"` // relative to Path
	Lost  int         `json:"lost,omitempty"`
	// Generations has the numbers of those that it affects, by profile.
	Generations map[string][]int `json:"generations,omitempty"`
}

// Verify reads every entry and every generation.
func (h *Home) Verify(ctx context.Context) ([]Damage, error) {
	profiles, err := h.Profiles()
	if err != nil {
		return nil, err
	}
	var broken []Damage
	users := map[store.Entry]map[string][]int{}
	for _, p := range profiles {
		err := p.inspect(func(n int, needs []store.Entry, wrong []string) {
			if len(wrong) > 0 {
				broken = append(broken, Damage{Kind: Broken, Path: p.in(generationPath(n)), Files: wrong, Generations: map[string][]int{p.ID: {n}}})
			}
			closure := map[store.Entry]bool{}
			h.reach(closure, needs)
			for e := range closure {
				if users[e] == nil {
					users[e] = map[string][]int{}
				}
				users[e][p.ID] = append(users[e][p.ID], n)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	entries, strays, err := h.Store.List()
	if err != nil {
		return nil, err
	}
	found, err := h.checkEntries(ctx, entries, strays)
	if err != nil {
		return nil, err
	}
	for _, e := range sortedKeys(users) {
		if !h.Store.Has(e) {
			found = append(found, Damage{Kind: Missing, Path: h.Store.Path(e), Entry: e})
		}
	}
	for i := range found {
		found[i].Generations = users[found[i].Entry]
	}
	return append(found, broken...), nil
}

// inspect reads each generation. Only the current one needs its Roots: a rollback uses no source.
func (p *Profile) inspect(visit func(n int, needs []store.Entry, wrong []string)) error {
	numbers, err := p.numbers()
	current, _ := p.currentNumber()
	hidden := p.uncommitted()
	for _, n := range numbers {
		g, err := p.load(n)
		if disk.Absent(err) || n == hidden {
			continue
		} else if err != nil {
			visit(n, nil, []string{aboutFile})
			continue
		}
		spec, err := g.manifest()
		var wrong []string
		if err != nil {
			wrong = append(wrong, manifestFile)
		}
		for name := range spec.Files {
			if !disk.Exists(g.Dir + "/" + name) {
				wrong = append(wrong, name)
			}
		}
		for rel, want := range spec.Tree {
			if !g.links(p.home.Store, rel, want) {
				wrong = append(wrong, rel)
			}
		}
		if n != current {
			spec.Roots = nil
		}
		if disk.Exists(g.Dir + "/" + aboutFile) { // else another run has dropped it meanwhile
			visit(n, append(spec.entries(), spec.Roots...), sortedSet(wrong))
		}
	}
	return err
}

func (h *Home) checkEntries(ctx context.Context, entries []store.Entry, strays []string) ([]Damage, error) {
	found := make([][]Damage, len(entries), len(entries)+1)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, e := range entries {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			diff, err := h.Store.Check(e)
			if diff == nil || err != nil {
				return err
			}
			if len(diff.Foreign) > 0 {
				found[i] = append(found[i], Damage{Kind: Foreign, Path: h.Store.Path(e), Entry: e, Files: diff.Foreign})
			}
			if len(diff.Changed) > 0 || diff.Lost > 0 || len(diff.Foreign) == 0 {
				found[i] = append(found[i], Damage{Kind: Changed, Path: h.Store.Path(e), Entry: e, Files: diff.Changed, Lost: diff.Lost})
			}
			return nil
		})
	}
	err := group.Wait()
	if len(strays) > 0 {
		found = append(found, []Damage{{Kind: Foreign, Path: h.Store.Dir(), Files: strays}})
	}
	return slices.Concat(found...), err
}
