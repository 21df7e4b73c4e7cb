package build

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// outDir is $out, inside its entry: a script expects to create it, and may make it a file.
const outDir = "out"

// isPlain reports whether a character of a path means nothing to a shell, to make or to a compiler's options.
func isPlain(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r > 0x7f || strings.ContainsRune("/._+-", r)
}

func plainPath(path string) bool {
	return !strings.ContainsFunc(path, func(r rune) bool { return !isPlain(r) })
}

// mentions returns the paths in texts, less a recipe's own output.
func mentions(texts ...string) []schema.Path {
	var paths []schema.Path
	for _, text := range texts {
		for _, rest := range strings.Split(text, "/clawd/")[1:] {
			if end := strings.IndexFunc(rest, func(r rune) bool { return !isPlain(r) }); end >= 0 {
				rest = rest[:end]
			}
			p := schema.Path("/clawd/" + rest)
			entry, _, _ := p.Tree()
			if id, _, _ := p.Out(); store.Entry(entry).Valid() || len(id) == 32 {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// root returns where a node's output lies in its entry.
func (n *node) root() string {
	switch {
	case n.Phases != nil:
		return outDir
	case n.Download != nil && !n.Download.Unpack:
		return downloadName(n)
	case n.Text != nil && n.Text.Path == "":
		return fileName(n.Name)
	}
	return ""
}

// fileName makes any name one plain, visible path element.
func fileName(name string) string {
	return cmp.Or(strings.TrimLeft(store.Name(name).Label(), ".-"), "file")
}

// expand turns the paths in a text of n's into paths under storeDir. n's inputs are made.
func (p *plan) expand(n *node, text, storeDir string) string {
	if !strings.Contains(text, "/clawd/") {
		return text
	}
	pairs := []string{schema.SelfOut, path.Join(storeDir, string(n.entry), n.root())}
	for _, mention := range n.paths {
		if entry, _, ok := mention.Tree(); ok {
			pairs = append(pairs, schema.StoreRoot+entry, path.Join(storeDir, entry))
		} else if id, _, ok := mention.Out(); ok {
			pairs = append(pairs, schema.OutRoot+string(id), path.Join(storeDir, string(p.nodes[id].entry), p.nodes[id].root()))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// locate returns the entry that holds a path, and the path in it.
func (p *plan) locate(at schema.Path) (store.Entry, string) {
	if entry, rel, ok := at.Tree(); ok {
		return store.Entry(entry), rel
	}
	id, rel, _ := at.Out()
	return p.nodes[id].entry, path.Join(p.nodes[id].root(), rel)
}

// output finds a path on the disk. A link may lead to an entry that this one
// refers to, or to a program; never to the user's files.
func (p *plan) output(want schema.Path) (Output, error) {
	st := p.opt.Store
	entry, rel := p.locate(want)
	n, out := p.nodeOf(want), Output{entry, filepath.Join(st.Path(entry), rel)}
	resolved, err := tree.Resolve(st.Path(entry), rel)
	switch {
	case n == nil && err == nil:
		return Output{entry, resolved}, nil
	case n == nil:
		return Output{}, schema.Errorf("cannot use %s from the plugin's source: %w", rel, unwrapPath(err))
	case err == nil:
		return out, nil
	case errors.Is(err, tree.ErrOutside):
		if info, err := os.Stat(out.Path); err == nil {
			return p.linkedOutput(n, out, info)
		}
	case !errors.Is(err, fs.ErrNotExist):
		return Output{}, err
	}
	_, rel, _ = want.Out()
	missing := schema.Errorf("the package %s has no %s", n.label(), rel).Fixf("Correct the path in the plugin's contract, or its build.")
	if siblings, _ := os.ReadDir(filepath.Dir(out.Path)); len(siblings) > 0 {
		var names []string
		for _, sibling := range siblings[:min(len(siblings), 20)] {
			names = append(names, sibling.Name())
		}
		missing = missing.Detailf("That folder has: %s", strings.Join(names, ", "))
	}
	return Output{}, missing
}

func (p *plan) linkedOutput(n *node, out Output, info fs.FileInfo) (Output, error) {
	st := p.opt.Store
	if n.Nix != nil || !info.IsDir() && info.Mode()&0o111 != 0 {
		return out, nil
	}
	closure, err := p.closure(out.Entry)
	if err != nil {
		return Output{}, err
	}
	target := system.Real(out.Path)
	for _, entry := range closure {
		if dir := system.Real(st.Path(entry)); system.Within(target, dir) {
			return Output{entry, st.Path(entry) + strings.TrimPrefix(target, dir)}, nil
		}
	}
	return Output{}, schema.Errorf("the package %s links to %s, which is not part of the plugin", n.label(), target)
}

func unwrapPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// closure returns the entries and all that they refer to.
func (p *plan) closure(entries ...store.Entry) ([]store.Entry, error) {
	var all []store.Entry
	for len(entries) > 0 {
		entry := entries[0]
		if entries = entries[1:]; slices.Contains(all, entry) {
			continue
		}
		info, err := p.opt.Store.Info(entry)
		if err != nil {
			return nil, err
		}
		all, entries = append(all, entry), append(slices.Clip(entries), info.Refs...)
	}
	return all, nil
}

// entries returns the entries that hold the paths.
func (p *plan) entries(paths []schema.Path) []store.Entry {
	var entries []store.Entry
	for _, at := range paths {
		entry, _ := p.locate(at)
		entries = append(entries, entry)
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
