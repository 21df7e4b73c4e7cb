package build

import (
	"context"
	"fmt"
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

// source is what a build sees of its Src.
type source struct {
	Output
	isDir   bool
	leftOut []store.Hole
}

// source applies Keep, and takes the holes out for Go and Cargo, whose
// compilers fail on a missing file where a script might go on without it.
func (p *plan) source(ctx context.Context, n *node) (source, error) {
	if n.Phases.Src == "" {
		return source{}, nil
	}
	out, err := p.output(n.Phases.Src)
	if err != nil {
		return source{}, err
	}
	info, err := os.Stat(out.Path)
	if err != nil {
		return source{}, err
	}
	st, keep := p.opt.Store, keeper(n.Phases.Keep)
	rel := strings.TrimPrefix(strings.TrimPrefix(out.Path, st.Path(out.Entry)), "/")
	holes, err := p.holes(out.Entry, rel)
	if err != nil {
		return source{}, err
	}
	holes = slices.DeleteFunc(holes, func(h store.Hole) bool { return !keep(h.Path) })
	compiled := n.Phases.Go != nil || n.Phases.Cargo != nil
	if len(holes) > 0 && (!compiled || holes[0].Path == ".") {
		return source{}, holeError(n, holes)
	}
	src := source{out, info.IsDir(), holes}
	if !src.isDir || n.Phases.Keep == nil && len(holes) == 0 {
		return src, nil
	}

	src.Entry = store.Name("source", append([]string{string(out.Entry), rel, fmt.Sprint(n.Phases.Keep == nil)}, n.Phases.Keep...)...)
	src.Path = filepath.Join(st.Path(src.Entry), "source")
	_, err = st.Write(ctx, src.Entry, func(w *tree.Writer) (store.Info, error) {
		_, err := w.Copy("source", out.Path, ".", tree.CopyOptions{Skip: func(rel string) bool {
			return !keep(rel) || slices.ContainsFunc(holes, func(h store.Hole) bool { return h.Path == rel })
		}})
		return store.Info{}, err
	})
	return src, err
}

// keeper returns a test for the paths that lie in, or on the way to, one of keep.
func keeper(keep []string) func(rel string) bool {
	whole, onTheWay := map[string]bool{".": keep == nil}, map[string]bool{".": true}
	for _, rel := range keep {
		rel = path.Clean("./" + rel)
		whole[rel] = true
		for dir := path.Dir(rel); !onTheWay[dir]; dir = path.Dir(dir) {
			onTheWay[dir] = true
		}
	}
	return func(rel string) bool {
		if onTheWay[rel] {
			return true
		}
		for rel != "." && !whole[rel] {
			rel = path.Dir(rel)
		}
		return whole[rel]
	}
}

// holes returns those at or below rel, by their paths under it. One that holds rel is ".".
func (p *plan) holes(entry store.Entry, rel string) ([]store.Hole, error) {
	info, err := p.opt.Store.Info(entry)
	var holes []store.Hole
	for _, hole := range info.Holes {
		if below, ok := strings.CutPrefix(hole.Path, rel+"/"); ok || rel == "" {
			holes = append(holes, store.Hole{Path: below, Kind: hole.Kind})
		} else if system.Within(rel, hole.Path) {
			return []store.Hole{{Path: ".", Kind: hole.Kind}}, nil
		}
	}
	return holes, err
}

// refuseHoles checks the paths that a recipe takes as they are.
func (p *plan) refuseHoles(n *node, paths []schema.Path) error {
	for _, at := range paths {
		entry, rel := p.locate(at)
		if target, err := tree.Resolve(p.opt.Store.Path(entry), rel); err == nil {
			rel = strings.TrimPrefix(strings.TrimPrefix(target, p.opt.Store.Path(entry)), "/")
		}
		holes, err := p.holes(entry, rel)
		if err != nil {
			return err
		}
		for i := range holes {
			holes[i].Path = path.Join(rel, holes[i].Path)
		}
		if len(holes) > 0 {
			return holeError(n, holes)
		}
	}
	return nil
}

func holeError(n *node, holes []store.Hole) error {
	return schema.Errorf("the source of %s lacks content that git keeps elsewhere", n.label()).
		Detailf("%s", describeHoles(holes)).Fixf("%s", holesFix)
}

const holesFix = "Clone the repository with its submodules and LFS files, and use that folder as a path: source."

func describeHoles(holes []store.Hole) string {
	var lines []string
	for _, hole := range holes[:min(len(holes), 10)] {
		what := "a submodule"
		if hole.Kind == "lfs" {
			what = "a Git LFS pointer"
		}
		lines = append(lines, hole.Path+" is "+what)
	}
	if more := len(holes) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}
