package tree

import (
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"clawd/schema"
)

// Sum identifies a tree.
type Sum struct {
	Hash  string // the SRI hash of its NAR, as `nix hash path` gives it
	Index Index
}

// Hash returns the SRI NAR hash of a folder, a file or a link.
func Hash(path string) (string, error) {
	sum, err := Scan(path)
	return sum.Hash, err
}

// Scan reads a tree from the disk.
func Scan(root string) (Sum, error) {
	d := newDigest()
	err := walk(root, func(file string, n node, depth int) error {
		if n.special() {
			return errSpecial(file)
		}
		d.begin(n, path.Base(n.rel), depth)
		if err := n.content(file, d); err != nil {
			return err
		}
		d.end(n)
		return nil
	})
	if err != nil {
		return Sum{}, err
	}
	return d.sum(), nil
}

func errSpecial(file string) error {
	return schema.Errorf("%s is not a file, a folder or a link", file).Fixf("Remove it: a plugin cannot hold a socket, a pipe or a device.")
}

func (n node) special() bool { return n.kind&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// content writes a regular file's bytes to w.
func (n node) content(file string, w io.Writer) error {
	if n.kind != 0 || n.size == 0 {
		return nil
	}
	f, err := open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	read, err := pour(w, f, n.size)
	if err == nil && read != n.size {
		return schema.Errorf("%s changed while it was being read", file).Fixf("Try again.")
	}
	return err
}

// open does not block on a pipe, nor follow a link, that took a file's place.
func open(file string) (*os.File, error) {
	return os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
}

// walk visits a tree in NAR order. visit may return fs.SkipDir for any node.
func walk(root string, visit func(file string, n node, depth int) error) error {
	var descend func(file, rel string, depth int) error
	descend = func(file, rel string, depth int) error {
		n, err := lstat(file, rel)
		if err != nil {
			return err
		}
		if err := visit(file, n, depth); err == fs.SkipDir { //nolint:errorlint // a signal, never wrapped
			return nil
		} else if err != nil || n.kind != fs.ModeDir {
			return err
		}
		children, err := os.ReadDir(file)
		if err != nil {
			return err
		}
		for _, child := range children {
			if err := descend(file+"/"+child.Name(), path.Join(rel, child.Name()), depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return descend(root, ".", 0)
}

func lstat(file, rel string) (node, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return node{}, err
	}
	n := node{rel: rel, kind: info.Mode().Type()}
	switch n.kind {
	case 0:
		n.size, n.exec = info.Size(), info.Mode()&0o100 != 0
	case fs.ModeSymlink:
		n.target, err = os.Readlink(file)
	}
	return n, err
}
