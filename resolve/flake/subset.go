package flake

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

// A subset is a folder less what a source filter left out. In a string it is
// the output of a recipe that copies it; as a src or a skill it needs no copy.
type subset struct {
	root   schema.Path
	keep   []string // sorted files and whole folders; nil means everything
	hidden bool     // root itself was left out
}

// locate traces a path in a filtered source back to its tree. Any other path is whole.
func (s *files) locate(p schema.Path) subset {
	id, rel, _ := p.Out()
	if from, ok := s.subsets[id]; ok {
		return from.below(rel)
	}
	return subset{root: p}
}

func (s subset) below(rel string) subset {
	if rel == "" {
		return s
	}
	inner := subset{root: s.root.Join(rel)}
	if s.keep == nil {
		return inner
	}
	for outer := rel; outer != "."; outer = path.Dir(outer) {
		if _, whole := slices.BinarySearch(s.keep, outer); whole {
			return inner
		}
	}
	first, _ := slices.BinarySearch(s.keep, rel+"/")
	for _, kept := range s.keep[first:] {
		rest, ok := strings.CutPrefix(kept, rel+"/")
		if !ok {
			break
		}
		inner.keep = append(inner.keep, rest)
	}
	inner.hidden = inner.keep == nil
	return inner
}

// filterSource is builtins.filterSource.
func (r *reader) filterSource(filter, source nix.Value) (nix.Value, error) {
	dir, err := r.eval.String(source)
	if err != nil {
		return nil, err
	}
	dir = path.Clean(dir)
	if info, err := r.files.Lstat(dir); err != nil {
		return nil, r.fileError(dir, err)
	} else if info.Mode().IsRegular() {
		return dir, nil
	}
	keep, whole, err := r.sift(filter, dir, "")
	if err != nil || whole {
		return dir, err
	}
	if len(keep) == 0 {
		return string(r.recipes.Add(schema.Recipe{Name: "source", Phases: &schema.Phases{
			Env: map[string]string{"buildCommand": `mkdir -p "$out"`},
		}})), nil
	}
	slices.Sort(keep)
	root := r.files.locate(schema.Path(dir)).root
	out := r.recipes.Add(schema.Recipe{Name: "source", Phases: &schema.Phases{Src: root, Keep: keep, Env: map[string]string{
		"dontConfigure": "1", "dontBuild": "1", "dontFixup": "1", "installPhase": `mkdir -p "$out" && cp -R . "$out/"`,
	}}})
	id, _, _ := out.Out()
	r.files.subsets[id] = subset{root: root, keep: keep}
	return string(out), nil
}

// sift lists what a filter keeps of root/rel, and reports whether that is all that the tree has there.
func (r *reader) sift(filter nix.Value, root, rel string) (keep []string, whole bool, err error) {
	dir := path.Join(root, rel)
	entries, err := r.files.ReadDir(dir)
	if err != nil {
		return nil, false, r.fileError(dir, err)
	}
	whole = r.files.locate(schema.Path(dir)).keep == nil
	for _, entry := range entries {
		kind := "regular"
		if entry.IsDir() {
			kind = "directory"
		} else if entry.Type()&fs.ModeSymlink != 0 {
			kind = "symlink"
		}
		verdict, err := r.eval.Call(filter, path.Join(dir, entry.Name()), kind)
		if err := cmp.Or(err, r.spend(len(rel))); err != nil {
			return nil, false, err
		}
		all, ok := verdict.(bool)
		if !ok {
			return nil, false, schema.Errorf("a source filter must return true or false").At(r.eval.Pos())
		}
		name := path.Join(rel, entry.Name())
		var some []string
		if all && entry.IsDir() {
			if some, all, err = r.sift(filter, root, name); err != nil {
				return nil, false, err
			}
		}
		if all {
			some = []string{name}
		}
		keep, whole = append(keep, some...), whole && all
	}
	return keep, whole, nil
}
