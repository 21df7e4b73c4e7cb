package local

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"clawd/generations/store"
	"clawd/generations/tree"
)

// memoryBudget is how much content is kept between hashing and writing. The rest is read twice.
const memoryBudget = 8 << 20

// content is what was read of a file, or a link's target.
type content struct {
	data []byte // nil if it did not fit in memory
	sum  []byte
}

// save names the entry after what it read, and then writes exactly that.
func save(ctx context.Context, st *store.Store, root string, files []file) (store.Entry, error) {
	contents, name, budget := make([]content, len(files)), sha256.New(), int64(memoryBudget)
	for i := range files {
		f := &files[i]
		c, err := read(root+f.rel, f, f.stat.Size <= budget)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return "", err
		}
		contents[i], budget = c, budget-int64(len(c.data))
		fmt.Fprintf(name, "%s\x00%t %t %s", f.rel, f.is(unix.S_IFLNK), f.executable(), c.sum)
	}
	entry := store.Name("source", "path", hex.EncodeToString(name.Sum(nil)))
	_, err := st.Write(ctx, entry, func(w *tree.Writer) (store.Info, error) {
		for i := range files {
			if err := cmp.Or(ctx.Err(), write(w, root, &files[i], contents[i])); err != nil {
				return store.Info{}, err
			}
		}
		return store.Info{}, nil
	})
	return entry, err
}

func read(path string, f *file, keep bool) (c content, err error) {
	sum := sha256.New()
	switch {
	case f.is(unix.S_IFLNK):
		var target string
		target, err = os.Readlink(path)
		c.data, err = []byte(target), changedIfGone(path, err)
	case keep:
		c.data = make([]byte, f.stat.Size)
		err = withContent(path, f, func(r io.Reader) error {
			_, err := io.ReadFull(r, c.data)
			return err
		})
	default:
		err = withContent(path, f, func(r io.Reader) error {
			_, err := io.Copy(sum, r)
			return err
		})
	}
	sum.Write(c.data)
	c.sum = sum.Sum(nil)
	return c, err
}

func write(w *tree.Writer, root string, f *file, c content) error {
	switch {
	case f.is(unix.S_IFLNK):
		return w.Link(f.rel, string(c.data))
	case c.data != nil:
		return w.Bytes(f.rel, f.executable(), c.data)
	}
	sum := sha256.New()
	err := withContent(root+f.rel, f, func(r io.Reader) error {
		return w.File(f.rel, f.executable(), f.stat.Size, io.TeeReader(r, sum))
	})
	if err == nil && !bytes.Equal(sum.Sum(nil), c.sum) {
		return &changedError{root + f.rel}
	}
	return err
}

// withContent calls use with the file's bytes. It fails if by then the file is
// not the one that was listed, be it through a link swapped in along its path.
func withContent(path string, f *file, use func(io.Reader) error) error {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) {
		return &changedError{path}
	} else if err != nil {
		return changedIfGone(path, &fs.PathError{Op: "open", Path: path, Err: err})
	}
	opened := os.NewFile(uintptr(fd), path)
	defer opened.Close()
	err = use(io.LimitReader(opened, f.stat.Size))
	var now unix.Stat_t
	if unix.Fstat(fd, &now) != nil || identify(&now) != identify(&f.stat) || now.Size != f.stat.Size || now.Mtim != f.stat.Mtim {
		return &changedError{path}
	}
	return err
}
