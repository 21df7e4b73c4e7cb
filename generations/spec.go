package generations

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
)

// Spec is all that a generation holds.
type Spec struct {
	ConfigPath string
	Tree       map[string]string // "bin/padel" → "<entry>/bin/padel", a link into the store
	Roots      []store.Entry     // kept by gc besides those in Tree
	Files      map[string][]byte // by plain name
	Cache      map[string][]byte // as Files, but a difference makes no new generation
	Outward
}

// Outward is what a generation puts outside the home, by absolute path. Missing
// parent folders are made, remembered, and removed when they are empty again.
type Outward struct {
	Links map[string]string // to a path in the generation, through current
	// Copies are real files. Each is ours only while it holds what we wrote,
	// and is replaced by a rename after every switch.
	Copies map[string][]byte
	// Nudges each get a small file renamed onto them after every switch, for a host that watches the folder.
	Nudges []string
	// StateDirs are made with mode 0700 if they are missing, and never changed or removed once a switch has succeeded.
	StateDirs []string
}

func sortedSet[T ~string](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func (s Spec) normal() Spec {
	s.Roots, s.Nudges, s.StateDirs = sortedSet(s.Roots), sortedSet(s.Nudges), sortedSet(s.StateDirs)
	return s
}

// sameManifest compares all but the content of Files, and Cache.
func (s Spec) sameManifest(t Spec) bool {
	return s.ConfigPath == t.ConfigPath && maps.Equal(s.Tree, t.Tree) && slices.Equal(s.Roots, t.Roots) &&
		maps.EqualFunc(s.Files, t.Files, func(_, _ []byte) bool { return true }) &&
		maps.Equal(s.Links, t.Links) && maps.EqualFunc(s.Copies, t.Copies, bytes.Equal) &&
		slices.Equal(s.Nudges, t.Nudges) && slices.Equal(s.StateDirs, t.StateDirs)
}

func entryOf(target string) store.Entry {
	entry, _, _ := strings.Cut(target, "/")
	return store.Entry(entry)
}

// entries returns those that Tree links to.
func (s Spec) entries() []store.Entry {
	entries := make([]store.Entry, 0, len(s.Tree))
	for _, target := range s.Tree {
		entries = append(entries, entryOf(target))
	}
	return entries
}

// names reports whether a file or link of ours belongs at path.
func (o Outward) names(path string) bool {
	_, link := o.Links[path]
	_, file := o.Copies[path]
	return link || file || slices.Contains(o.Nudges, path)
}

func (o Outward) paths() []string {
	paths := make([]string, 0, len(o.Links)+len(o.Copies)+len(o.Nudges))
	return append(slices.AppendSeq(slices.AppendSeq(paths, maps.Keys(o.Links)), maps.Keys(o.Copies)), o.Nudges...)
}

// check is the last guard against a name that would make us write outside a generation.
func (s Spec) check() error {
	local := func(rel string) bool { return filepath.IsLocal(rel) && filepath.Clean(rel) == rel && rel[0] != '.' }
	for rel, target := range s.Tree {
		if !local(rel) || !filepath.IsLocal(target) || !entryOf(filepath.Clean(target)).Valid() {
			return fmt.Errorf("a generation cannot link %q to %q", rel, target)
		}
		for dir := filepath.Dir(rel); dir != "."; dir = filepath.Dir(dir) {
			if _, ok := s.Tree[dir]; ok {
				return fmt.Errorf("a generation cannot hold both %q and %q", dir, rel)
			}
		}
	}
	for _, name := range slices.Concat(sortedKeys(s.Files), sortedKeys(s.Cache)) {
		if !local(name) || strings.Contains(name, "/") {
			return fmt.Errorf("a generation cannot hold a file named %q", name)
		}
	}
	for _, path := range append(s.paths(), s.StateDirs...) {
		rel, isLink := s.Links[path]
		if !filepath.IsAbs(path) || filepath.Clean(path) != path || isLink && !local(rel) {
			return fmt.Errorf("a generation cannot put anything at %q", path)
		}
	}
	return nil
}

func (s Spec) records() []record {
	records := make([]record, 0, len(s.Tree)+len(s.Links)+len(s.Roots)+16)
	for _, rel := range sortedKeys(s.Tree) {
		records = append(records, record{kind: "tree", a: rel, b: s.Tree[rel]})
	}
	for _, e := range s.Roots {
		records = append(records, record{kind: "root", a: string(e)})
	}
	for _, name := range sortedKeys(s.Files) {
		records = append(records, record{kind: "file", a: name})
	}
	for _, path := range sortedKeys(s.Links) {
		records = append(records, record{kind: "link", a: path, b: s.Links[path]})
	}
	for _, path := range sortedKeys(s.Copies) {
		records = append(records, record{kind: "copy", a: path, b: string(s.Copies[path])})
	}
	for _, path := range s.Nudges {
		records = append(records, record{kind: "nudge", a: path})
	}
	for _, path := range s.StateDirs {
		records = append(records, record{kind: "state", a: path})
	}
	return records
}

func specOf(records []record) Spec {
	s := Spec{Tree: make(map[string]string, len(records)/2), Files: map[string][]byte{}}
	s.Links, s.Copies = make(map[string]string, len(records)/2), map[string][]byte{}
	for _, r := range records {
		switch r.kind {
		case "tree":
			s.Tree[r.a] = r.b
		case "root":
			s.Roots = append(s.Roots, store.Entry(r.a))
		case "file":
			s.Files[r.a] = nil
		case "link":
			s.Links[r.a] = r.b
		case "copy":
			s.Copies[r.a] = []byte(r.b)
		case "nudge":
			s.Nudges = append(s.Nudges, r.a)
		case "state":
			s.StateDirs = append(s.StateDirs, r.a)
		}
	}
	return s
}
