package contract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/schema"
)

// holeFrom returns the first hole whose path is not less than rel.
func (f *files) holeFrom(rel string) store.Hole {
	i, _ := slices.BinarySearchFunc(f.holes, rel, func(h store.Hole, rel string) int { return strings.Compare(h.Path, rel) })
	if i == len(f.holes) {
		return store.Hole{}
	}
	return f.holes[i]
}

// holeAt returns the hole that rel is, or lies in.
func (f *files) holeAt(rel string) *store.Hole {
	for ; rel != "." && len(f.holes) > 0; rel = path.Dir(rel) {
		if h := f.holeFrom(rel); h.Path == rel {
			return &h
		}
	}
	return nil
}

// hole returns an error if rel is, holds or lies in something whose content the tree lacks.
func (f *files) hole(rel string) error {
	prefix := strings.TrimPrefix(rel+"/", "./")
	h := f.holeAt(rel)
	if inside := f.holeFrom(prefix); h == nil && inside.Path != "" && strings.HasPrefix(inside.Path, prefix) {
		h = &inside
	}
	if h == nil {
		return nil
	}
	return schema.Errorf("%s", describeHole(*h)).
		Fixf("Clone the repository with all its content and use it as a path: source, or ask its author to commit the files.")
}

// holeBehind is hole, for a folder that is installed with its links followed.
func (f *files) holeBehind(rel string, visited map[string]bool) error {
	real, k, _ := f.resolve(rel)
	if len(f.holes) == 0 || k == absent || visited[real] {
		return nil
	}
	visited[real] = true
	err := f.hole(real)
	for _, entry := range f.list(real) {
		if err == nil && !entry.Type().IsRegular() {
			err = f.holeBehind(join(real, entry.Name()), visited)
		}
	}
	return err
}

func describeHole(h store.Hole) string {
	if h.Kind == "lfs" {
		return fmt.Sprintf("%s is a Git LFS pointer, and clawd does not fetch LFS files", h.Path)
	}
	return fmt.Sprintf("%s is a git submodule, and clawd does not fetch submodules", h.Path)
}
