package contract

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// files is the only way from this package to the disk. It takes clean paths
// relative to a tree's root, follows links while they stay inside, and asks the
// system about each path once.
type files struct {
	root  string
	as    schema.Path
	holes []store.Hole // sorted
	kinds map[string]kind
	lists map[string][]fs.DirEntry
}

type kind uint8

const (
	absent kind = iota
	isFile
	isDir
	isLink
)

func newFiles(root string, as schema.Path) *files {
	return &files{root: root, as: as, kinds: map[string]kind{".": isDir}, lists: map[string][]fs.DirEntry{}}
}

// openFiles returns the tree that holds p, and p's place in it.
func openFiles(st *store.Store, p schema.Path) (*files, string, error) {
	entry, rel, ok := p.Tree()
	if !ok {
		return nil, "", schema.Errorf("%s is outside the plugin's source", p).Fixf("A plugin can name only its own files.")
	}
	info, err := st.Info(store.Entry(entry))
	if err != nil {
		return nil, "", err
	}
	f := newFiles(st.Path(store.Entry(entry)), schema.TreePath(entry))
	f.holes = slices.SortedFunc(slices.Values(info.Holes), func(a, b store.Hole) int { return strings.Compare(a.Path, b.Path) })
	return f, path.Clean(rel), nil
}

func join(parts ...string) string { return path.Join(parts...) }

// below returns rel as seen from dir, if it lies in or is dir.
func below(dir, rel string) (string, bool) {
	switch dir {
	case ".":
		return rel, true
	case rel:
		return ".", true
	}
	return strings.CutPrefix(rel, dir+"/")
}

func (f *files) path(rel string) schema.Path { return f.as.Join(rel) }

func (f *files) onDisk(rel string) string { return filepath.Join(f.root, rel) }

func kindOf(mode fs.FileMode) kind {
	switch {
	case mode.IsRegular():
		return isFile
	case mode.IsDir():
		return isDir
	case mode&fs.ModeSymlink != 0:
		return isLink
	}
	return absent
}

// lstat returns what is at rel, and isLink also where the way to it has a link.
func (f *files) lstat(rel string) kind {
	k, known := f.kinds[rel]
	if known || !filepath.IsLocal(rel) {
		return k
	}
	dir := path.Dir(rel)
	switch parent := f.lstat(dir); {
	case parent == isLink:
		k = isLink
	case parent == isDir && f.lists[dir] == nil:
		if info, err := os.Lstat(f.onDisk(rel)); err == nil {
			k = kindOf(info.Mode())
		}
	}
	f.kinds[rel] = k
	return k
}

// resolve returns rel with its links followed.
func (f *files) resolve(rel string) (real string, k kind, err error) {
	switch k = f.lstat(rel); k {
	case absent:
		return "", absent, fs.ErrNotExist
	case isLink:
		if real, err = tree.Resolve(f.root, rel); err != nil {
			return "", absent, err
		}
		rel, err = filepath.Rel(f.root, real)
	}
	return rel, f.lstat(rel), err
}

func (f *files) is(k kind, rel string) bool {
	_, found, _ := f.resolve(rel)
	return found == k
}

// present also holds for a link that leaves the tree, so that reading it gives the error.
func (f *files) present(rel string) bool {
	_, _, err := f.resolve(rel)
	return !errors.Is(err, fs.ErrNotExist)
}

// find is resolve, with an error for the user.
func (f *files) find(rel string) (string, kind, error) {
	real, k, err := f.resolve(rel)
	switch {
	case err == nil:
		return real, k, nil
	case errors.Is(err, tree.ErrOutside):
		return "", absent, schema.Errorf("%s is a link that leaves the plugin's source", rel).Fixf("Put the file itself in the source.")
	case !errors.Is(err, fs.ErrNotExist):
		return "", absent, schema.Errorf("%s cannot be read: %w", rel, err).Fixf("Check the links on the way to it.")
	}
	if err := f.hole(rel); err != nil {
		return "", absent, err
	}
	if f.lstat(rel) == isLink && f.lstat(path.Dir(rel)) == isDir {
		return "", absent, schema.Errorf("%s is a link that leads nowhere", rel).Fixf("Put the file itself in the source, or mend the link.")
	}
	missing := schema.Errorf("%s does not exist in the source", rel).Fixf("Correct the path, or commit the file.")
	if dir, k, _ := f.resolve(path.Dir(rel)); k == isDir {
		var names []string
		for _, entry := range f.list(dir) {
			names = append(names, entry.Name())
		}
		if near := schema.Nearest(path.Base(rel), names); near != "" && near != path.Base(rel) {
			missing = missing.Fixf("Did you mean %s?", join(path.Dir(rel), near))
		}
	}
	return "", absent, missing
}

func (f *files) folder(rel string) (string, error) {
	real, k, err := f.find(rel)
	switch {
	case err != nil:
		return "", err
	case k != isDir:
		return "", schema.Errorf("%s is not a folder", rel).Fixf("Give the folder that holds it.")
	case f.holeAt(real) != nil:
		return "", f.hole(real)
	}
	return real, nil
}

func (f *files) file(rel string) (string, error) {
	real, k, err := f.find(rel)
	if err != nil {
		return "", err
	}
	if k != isFile {
		return "", schema.Errorf("%s is a folder, not a file", rel).Fixf("Give the path of the file in it.")
	}
	return real, f.hole(real)
}

func (f *files) text(rel string) ([]byte, error) {
	real, err := f.file(rel)
	if err != nil {
		return nil, err
	}
	data, err := schema.ReadFile(f.onDisk(real))
	if problem, ok := errors.AsType[*schema.Error](err); ok {
		problem.Summary = strings.Replace(problem.Summary, f.onDisk(real), rel, 1)
	}
	return data, err
}

func (f *files) decode(rel string, into any) error {
	data, err := f.text(rel)
	if err != nil {
		return err
	}
	return schema.DecodeJSON(schema.Pos{File: rel}, data, into)
}

// list returns a folder's entries by name. Anything but a folder in the tree has none.
func (f *files) list(rel string) []fs.DirEntry {
	dir, k, _ := f.resolve(rel)
	if k != isDir || f.lists[dir] != nil {
		return f.lists[dir]
	}
	entries, _ := os.ReadDir(f.onDisk(dir)) // a store entry's folders are all readable
	for _, entry := range entries {
		f.kinds[join(dir, entry.Name())] = kindOf(entry.Type())
	}
	f.lists[dir] = entries
	return entries
}

// nearest returns the closest folder, from dir up to top, that has the file.
func (f *files) nearest(name, dir, top string) (string, bool) {
	for ; !f.is(isFile, join(dir, name)); dir = path.Dir(dir) {
		if dir == top || dir == "." {
			return "", false
		}
	}
	return dir, true
}

// placed puts the position of whatever named a path on the errors that have none.
func placed(err error, pos func() schema.Pos) error {
	var all []error
	for _, problem := range schema.Problems(err) {
		if problem.Pos.File == "" {
			problem.Pos = pos()
		}
		all = append(all, problem)
	}
	return errors.Join(all...)
}
