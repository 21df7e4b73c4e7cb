package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
)

// CopyOptions name paths relative to what is being copied, which is itself ".".
type CopyOptions struct {
	// Follow replaces a link that stays in the root by its content, and leaves
	// out one that dangles, leaves the root or leads back to a folder above it.
	Follow  bool
	Skip    func(rel string) bool
	Replace map[string][]byte // other content for these files
}

// Copy writes root/rel, a folder or a file, to dest, without any .git. It returns
// the links that it left out, relative to root.
func (w *Writer) Copy(dest, root, rel string, opt CopyOptions) (leftOut []string, err error) {
	from, err := Resolve(root, rel)
	if err != nil {
		return nil, err
	}
	c := copier{CopyOptions: opt, w: w, dest: dest}
	if c.root, err = Resolve(root, "."); err != nil {
		return nil, err
	}
	if from == c.root {
		from += "/." // the root itself may be a link
	}
	c.weigh = sync.OnceValue(func() error {
		dry := c
		dry.weigh = nil
		return dry.copy(from, ".", nil)
	})
	err = c.copy(from, ".", nil)
	for _, link := range c.leftOut {
		leftOut = append(leftOut, path.Join(rel, link))
	}
	return leftOut, err
}

type copier struct {
	CopyOptions
	w          *Writer
	root, dest string
	leftOut    []string
	// A few links can stand for billions of files, so before the first is followed
	// a dry copier checks the limits. It has no weigh itself, and writes nothing.
	weigh func() error
}

func (c *copier) dry() bool { return c.weigh == nil }

// tally adds to what all dry copies for this writer have met, left-out links included.
func (c *copier) tally(dest string, n node) error {
	if _, err := clean(dest); err != nil {
		return err
	}
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	n.rel = dest
	return c.w.weighed.add(n)
}

// copy takes the folders above file that are being copied.
func (c *copier) copy(file, rel string, above []string) error {
	n, err := lstat(file, rel)
	if err != nil {
		return err
	}
	dest := path.Join(c.dest, rel)
	if c.dry() {
		if err := c.tally(dest, n); err != nil || n.kind == 0 {
			return err
		}
	}
	switch n.kind {
	case 0:
		if data, ok := c.Replace[rel]; ok {
			return c.w.Bytes(dest, n.exec, data)
		}
		f, err := open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		return c.w.File(dest, n.exec, n.size, f)
	case fs.ModeDir:
		if !c.dry() {
			if err := c.w.Dir(dest); err != nil {
				return err
			}
		}
		return c.children(path.Clean(file), rel, above)
	case fs.ModeSymlink:
		if !c.Follow {
			return c.w.Link(dest, n.target)
		}
		if !c.dry() {
			if err := c.weigh(); err != nil {
				return err
			}
		}
		target, err := Resolve(c.root, file[len(c.root)+1:])
		if errors.Is(err, ErrOutside) || errors.Is(err, fs.ErrNotExist) || slices.Contains(above, target) {
			c.leftOut = append(c.leftOut, rel)
			return nil
		} else if err != nil {
			return err
		}
		if target == c.root {
			target += "/."
		}
		return c.copy(target, rel, above)
	}
	return errSpecial(file)
}

func (c *copier) children(dir, rel string, above []string) error {
	if slices.Contains(above, dir) { // reached again below a link to one of its parents
		return nil
	}
	children, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	above = append(above, dir)
	for _, child := range children {
		childRel := path.Join(rel, child.Name())
		if isGit(child.Name()) || c.Skip != nil && c.Skip(childRel) {
			continue
		}
		if err := c.copy(dir+"/"+child.Name(), childRel, above); err != nil {
			return err
		}
	}
	return nil
}
