package schema

import (
	"path"
	"strings"
)

// Path names a file in a way that is the same in every home directory:
//
//	/clawd/store/<entry>/<rel>   in a tree that is already in the store
//	/clawd/out/<id>/<rel>        in what the recipe <id> will produce
//
// Paths also appear inside a recipe's scripts, where the builder replaces them.
type Path string

// The two roots of a Path, and the stand-in for the output of the recipe that mentions it.
const (
	StoreRoot = "/clawd/store/"
	OutRoot   = "/clawd/out/"
	SelfOut   = OutRoot + "self"
)

// TreePath returns the root of a store entry.
func TreePath(entry string) Path { return Path(StoreRoot + entry) }

// OutPath returns the root of a recipe's output.
func OutPath(id RecipeID) Path { return Path(OutRoot + string(id)) }

// Join appends a slash-separated relative path, which the caller has checked to be local.
func (p Path) Join(rel ...string) Path {
	return Path(path.Join(append([]string{string(p)}, rel...)...))
}

// Tree splits a path into a store entry and the rest, which is "" at the root.
func (p Path) Tree() (entry, rel string, ok bool) { return p.split(StoreRoot) }

// Out splits a path into a recipe and the rest, which is "" at the root.
func (p Path) Out() (id RecipeID, rel string, ok bool) {
	name, rel, ok := p.split(OutRoot)
	return RecipeID(name), rel, ok
}

func (p Path) split(root string) (name, rel string, ok bool) {
	rest, ok := strings.CutPrefix(path.Clean(string(p)), root)
	if !ok {
		return "", "", false
	}
	name, rel, _ = strings.Cut(rest, "/")
	return name, rel, true
}
