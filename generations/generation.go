package generations

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"clawd/generations/disk"
	"clawd/generations/store"
	"clawd/schema"
)

// A generation's own files. It is in the history for as long as it has the first.
const (
	aboutFile    = ".about"
	manifestFile = ".manifest"
)

// Generation is one numbered set of links into the store. It never changes, but for its Cache.
type Generation struct {
	Number     int
	Created    time.Time
	Dir        string
	ConfigPath string

	parent int    // the generation that was live when this one was made
	home   string // where the home was then
}

func (p *Profile) load(n int) (*Generation, error) {
	g := &Generation{Number: n, Dir: p.in(generationPath(n))}
	records, err := readRecords(g.Dir + "/" + aboutFile)
	if disk.Absent(err) {
		return nil, err
	} else if err != nil {
		return nil, g.unreadable(err)
	}
	for _, r := range records {
		switch r.kind {
		case "created":
			g.Created, _ = time.Parse(time.RFC3339Nano, r.a)
		case "config":
			g.ConfigPath = r.a
		case "home":
			g.home = r.a
		case "parent":
			g.parent, _ = strconv.Atoi(r.a)
		}
	}
	return g, nil
}

func (g *Generation) unreadable(err error) error {
	return schema.Errorf("cannot read generation %d: %w", g.Number, err).Detailf("It is in %s.", g.Dir).Fixf("Run: clawd verify --repair")
}

// ReadFile returns one of the generation's Files or Cache. A power cut may have left a Cache file incomplete.
func (g *Generation) ReadFile(name string) ([]byte, error) { return disk.ReadFile(g.Dir + "/" + name) }

// Spec returns what the generation was made from, without its Cache.
func (g *Generation) Spec() (Spec, error) {
	spec, err := g.manifest()
	if err != nil {
		return Spec{}, err
	}
	for name := range spec.Files {
		if spec.Files[name], err = g.ReadFile(name); err != nil {
			return Spec{}, g.unreadable(err)
		}
	}
	return spec, nil
}

// manifest is Spec without the content of Files. A nil generation has an empty one.
func (g *Generation) manifest() (Spec, error) {
	if g == nil {
		return Spec{}, nil
	}
	records, err := readRecords(g.Dir + "/" + manifestFile)
	if err != nil {
		return Spec{}, g.unreadable(err)
	}
	spec := specOf(records)
	spec.ConfigPath = g.ConfigPath
	return spec, nil
}

func (g *Generation) number() int {
	if g == nil {
		return 0
	}
	return g.Number
}

// links reports whether the generation's link at rel leads to target in the store.
func (g *Generation) links(st *store.Store, rel, target string) bool {
	have, _ := os.Readlink(g.Dir + "/" + rel)
	dir, ok := strings.CutSuffix(have, "/"+target)
	return ok && sameFile(dir, st.Dir())
}

// holds reports whether the generation has these files with this content.
func (g *Generation) holds(files map[string][]byte) bool {
	for name, want := range files {
		if have, err := g.ReadFile(name); err != nil || !bytes.Equal(have, want) {
			return false
		}
	}
	return true
}

// write fills the generation's folder. A link that is the same as in from becomes
// a second name of that link, which costs no inode and no block.
func (g *Generation) write(st *store.Store, spec Spec, from *Generation, fromTree map[string]string) error {
	if _, err := disk.MkdirAll(g.Dir, 0o755); err != nil {
		return err
	}
	byFolder := map[string][]string{}
	for _, rel := range sortedKeys(spec.Tree) {
		byFolder[filepath.Dir(rel)] = append(byFolder[filepath.Dir(rel)], rel)
	}
	var group errgroup.Group // the kernel locks a folder for each new name, so it is folders that can share the work
	for _, rels := range byFolder {
		group.Go(func() error {
			folders := disk.Folders{}
			defer folders.Close()
			for _, rel := range rels {
				path, target := g.Dir+"/"+rel, spec.Tree[rel]
				if fromTree[rel] == target && folders.Hardlink(from.Dir+"/"+rel, path) == nil {
					continue
				}
				if err := disk.WithParent(path, func() error { return disk.Symlink(st.Dir()+"/"+target, path) }); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	files := map[string][]byte{manifestFile: encode(spec.records())}
	maps.Copy(files, spec.Cache)
	maps.Copy(files, spec.Files)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := disk.WriteNew(g.Dir+"/"+name, files[name], 0o444); err != nil {
			return err
		}
	}
	return disk.WriteNew(g.Dir+"/"+aboutFile, encode([]record{
		{kind: "created", a: g.Created.Format(time.RFC3339Nano)},
		{kind: "config", a: g.ConfigPath},
		{kind: "home", a: st.Home()},
		{kind: "parent", a: strconv.Itoa(g.parent)},
	}), 0o444)
}

// refresh replaces Cache files. They are disposable, so a failure is no error.
func (g *Generation) refresh(cache map[string][]byte) {
	temp := filepath.Join(g.Dir, ".cache")
	for name, data := range cache {
		if disk.Unlink(temp) != nil || disk.WriteNew(temp, data, 0o444) != nil || disk.Rename(temp, g.Dir+"/"+name) != nil {
			_ = disk.Unlink(temp)
		}
	}
}

// Closure returns every entry that a generation keeps from gc.
func (h *Home) Closure(g *Generation) (map[store.Entry]bool, error) {
	spec, err := g.manifest()
	if err != nil {
		return nil, err
	}
	closure := map[store.Entry]bool{}
	h.reach(closure, append(spec.entries(), spec.Roots...))
	return closure, nil
}

// reach adds entries, and all that they need at run time, to a set.
func (h *Home) reach(set map[store.Entry]bool, entries []store.Entry) {
	for _, e := range entries {
		if !set[e] {
			set[e] = true
			h.reach(set, h.Store.Refs(e))
		}
	}
}
