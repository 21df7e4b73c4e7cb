package flake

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

// files is all that an evaluation can read: the model, the plugin's tree, the
// inputs fetched so far, and filtered sources made from those.
type files struct {
	store   *store.Store
	trees   map[string]string // by store entry: what its files are called in messages
	subsets map[schema.RecipeID]subset
}

func (s *files) mount(p schema.Path, label string) {
	if entry, _, ok := p.Tree(); ok && !s.mounted(p) {
		s.trees[entry] = label
	}
}

func (s *files) mounted(p schema.Path) bool {
	entry, _, _ := p.Tree()
	_, ok := s.trees[entry]
	return ok
}

func (s *files) display(name string) string {
	at := s.locate(schema.Path(name))
	if entry, rel, _ := at.root.Tree(); s.mounted(at.root) {
		return path.Join(".", s.trees[entry], rel)
	}
	return name
}

// real returns where a path is on disk, with every link followed.
func (s *files) real(name string) (string, subset, error) {
	at := s.locate(schema.Path(name))
	_, _, isOutput := at.root.Out()
	switch {
	case at.hidden:
		return "", at, fs.ErrNotExist
	case isOutput:
		return "", at, &schema.Error{
			Summary: "the flake reads a file that it must first build or download (import from derivation)",
			Fix:     useNix, Err: errUnmodelled,
		}
	case !s.mounted(at.root):
		return "", at, schema.Errorf("the flake reads %s, which is outside the plugin and its inputs", name).
			Fixf("Keep the file in the plugin, or in a locked input.")
	}
	file, err := s.store.Real(at.root)
	if errors.Is(err, tree.ErrOutside) {
		err = schema.Errorf("the flake reads %s through a link that leads outside the plugin", s.display(name)).
			Fixf("Replace the link with the file itself.")
	}
	return file, at, err
}

func (s *files) ReadFile(name string) ([]byte, error) {
	if inModel(name) {
		return fromModel(name, fs.ReadFile)
	}
	file, _, err := s.real(name)
	if err != nil {
		return nil, err
	}
	return schema.ReadFile(file)
}

func (s *files) ReadDir(name string) ([]fs.DirEntry, error) {
	if inModel(name) {
		return nil, unmodelled("a listing of " + strings.TrimPrefix(name, modelRoot))
	}
	dir, at, err := s.real(name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return at.below(e.Name()).hidden }), err
}

// ReadLink lets a file that is imported through a link find its neighbours. The target is checked when it is read.
func (s *files) ReadLink(name string) (string, error) {
	if _, _, err := s.real(name); err != nil {
		return "", err
	}
	dir, _, err := s.real(path.Dir(name))
	if err != nil {
		return "", err
	}
	return os.Readlink(filepath.Join(dir, path.Base(name)))
}

func (s *files) Lstat(name string) (fs.FileInfo, error) {
	if inModel(name) {
		return fromModel(name, fs.Stat)
	}
	at := s.locate(schema.Path(name))
	if _, rel, _ := at.root.Tree(); rel == "" || at.hidden || !s.mounted(at.root) {
		file, _, err := s.real(name)
		if err != nil {
			return nil, err
		}
		return os.Lstat(file)
	}
	dir, _, err := s.real(path.Dir(string(at.root)))
	if err != nil {
		return nil, err
	}
	return os.Lstat(filepath.Join(dir, path.Base(string(at.root))))
}
