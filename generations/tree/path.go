package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"clawd/generations/disk"
	"clawd/schema"
)

// ErrOutside is the cause of an error about a path that leaves its tree.
var ErrOutside = errors.New("leads outside its tree")

func refuse(rel, why string) *schema.Error {
	return schema.Errorf("the path %.200q %s", rel, why).Fixf("clawd cannot install this tree. Ask its author to correct the path.")
}

func clean(rel string) (string, error) {
	elements := strings.Split(rel, "/")
	if path.IsAbs(rel) || slices.Contains(elements, "..") {
		err := refuse(rel, ErrOutside.Error())
		err.Err = ErrOutside
		return "", err
	}
	cleaned := path.Clean(rel)
	switch {
	case strings.ContainsRune(rel, 0):
		return "", refuse(rel, "has a NUL byte")
	case slices.ContainsFunc(elements, isGit):
		return "", refuse(rel, "has a .git element")
	case strings.Count(cleaned, "/") > schema.MaxTreeDepth:
		return "", schema.Errorf("the path %.200q is deeper than the limit of %d folders", rel, schema.MaxTreeDepth).
			Fixf("Ask the author to flatten the tree.")
	}
	return cleaned, nil
}

// isGit also sees through the invisible characters that HFS+ ignores.
func isGit(name string) bool {
	return strings.EqualFold(".git", strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name))
}

// Resolve returns the path of root/rel with every link below root followed. The
// error wraps ErrOutside if the way leaves root, and fs.ErrNotExist if it leads nowhere.
func Resolve(root, rel string) (string, error) {
	const maxLinks, maxSteps = 40, 1024
	fail := func(err error) (string, error) { return "", &fs.PathError{Op: "resolve", Path: rel, Err: err} }
	if path.IsAbs(rel) {
		return fail(ErrOutside)
	}
	root = filepath.Clean(root)
	at, rest, links := root, rel, 0
	for steps := 0; rest != ""; steps++ {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		switch {
		case name == "" || name == ".":
			continue
		case steps > maxSteps: // the links' targets run in circles
			return fail(fs.ErrNotExist)
		case name == ".." && at == root:
			return fail(ErrOutside)
		}
		next := filepath.Join(at, name)
		info, err := os.Lstat(next)
		switch {
		case disk.Absent(err):
			return fail(fs.ErrNotExist)
		case err != nil:
			return "", err
		case info.Mode().Type() != fs.ModeSymlink || next == root:
			at = next
			continue
		}
		if links++; links > maxLinks {
			return fail(fs.ErrNotExist)
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		if path.IsAbs(target) {
			inside, ok := strings.CutPrefix(target+"/", root+"/")
			if !ok {
				return fail(ErrOutside)
			}
			at, target = root, inside
		}
		rest = target + "/" + rest
	}
	if at == root {
		if _, err := os.Stat(root); err != nil {
			return "", err
		}
	}
	return at, nil
}
