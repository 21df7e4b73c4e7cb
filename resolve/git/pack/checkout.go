package pack

import (
	"bytes"
	"context"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"clawd/generations/store"
	"clawd/generations/tree"
)

const (
	maxLinkTarget = 4095
	maxLFSPointer = 1024
)

// Checkout writes a commit's raw tree, with no .gitattributes applied, in NAR
// order. It returns the places whose content git keeps elsewhere.
func (p *Pack) Checkout(ctx context.Context, rev string, w *tree.Writer) ([]store.Hole, error) {
	root, err := p.root(rev)
	if err != nil {
		return nil, err
	}
	c := checkout{Pack: p, w: w}
	err = c.folder(ctx, "", root)
	return c.holes, err
}

type checkout struct {
	*Pack
	w     *tree.Writer
	holes []store.Hole
}

func (c *checkout) folder(ctx context.Context, prefix string, f *folder) error {
	for _, e := range f.entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		var err error
		switch path := prefix + e.name; e.mode {
		case filemode.Dir:
			if err = c.w.Dir(path); err == nil {
				err = c.folder(ctx, path+"/", e.folder)
			}
		case filemode.Submodule:
			c.holes = append(c.holes, store.Hole{Path: path, Kind: "submodule"})
			err = c.w.Dir(path)
		case filemode.Symlink:
			err = c.link(path, e.blob)
		default:
			err = c.file(path, e.mode == filemode.Executable, e.blob)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checkout) link(path string, blob object) error {
	if blob.size == 0 || blob.size > maxLinkTarget {
		return malformed("the link %q has a target of %d bytes", path, blob.size)
	}
	target, err := c.bytes(blob)
	if err != nil {
		return err
	}
	return c.w.Link(path, string(target))
}

func (c *checkout) file(path string, exec bool, blob object) error {
	if blob.size > maxLFSPointer {
		return c.w.File(path, exec, blob.size, c.open(blob))
	}
	data, err := c.bytes(blob)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) && bytes.Contains(data, []byte("\noid sha256:")) {
		c.holes = append(c.holes, store.Hole{Path: path, Kind: "lfs"})
	}
	return c.w.Bytes(path, exec, data)
}
