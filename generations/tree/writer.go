// Package tree writes, copies and hashes file trees that come from strangers.
package tree

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"clawd/generations/disk"
	"clawd/schema"
)

// Writer fills a folder. It refuses paths that leave the folder or pass through
// a link, .git elements, duplicates, names that the file system merges, and
// anything past the limits. It is safe for concurrent use.
type Writer struct {
	root     string
	fileMode fs.FileMode

	mu      sync.Mutex
	started bool
	kinds   map[string]fs.FileMode
	written amount
	weighed amount   // see copier.weigh
	stream  *digest  // nil once a path came out of NAR order
	last    []string // the elements of the latest path
	sum     *Sum
}

// NewWriter returns a writer of read-only files. It makes dir if that is missing.
func NewWriter(dir string) *Writer {
	return &Writer{root: dir, fileMode: 0o444, kinds: map[string]fs.FileMode{}}
}

// NewScratchWriter returns a writer of files that a build may change.
func NewScratchWriter(dir string) *Writer {
	w := NewWriter(dir)
	w.fileMode = 0o644
	return w
}

// RemoveAll removes path and all below it, read-only folders included.
func RemoveAll(path string) error { return disk.RemoveAll(path) }

// Dir makes a folder. Every path implies its parents, and a folder may be named twice.
func (w *Writer) Dir(rel string) error {
	return w.add(node{rel: rel, kind: fs.ModeDir}, nil)
}

// File writes exactly size bytes from r.
func (w *Writer) File(rel string, exec bool, size int64, r io.Reader) error {
	return w.add(node{rel: rel, exec: exec, size: size}, r)
}

// Bytes writes a file from memory.
func (w *Writer) Bytes(rel string, exec bool, data []byte) error {
	return w.File(rel, exec, int64(len(data)), bytes.NewReader(data))
}

// Link makes a symbolic link. Its target may be anywhere: readers use Resolve.
func (w *Writer) Link(rel, target string) error {
	if target == "" || strings.ContainsRune(target, 0) {
		return refuse(rel, "is a link with no valid target")
	}
	return w.add(node{rel: rel, kind: fs.ModeSymlink, target: target}, nil)
}

// Hash returns the SRI NAR hash of what was written. It reads nothing back if the
// paths came in NAR order: depth first, and each folder's names sorted by bytes.
func (w *Writer) Hash() (string, error) {
	sum, err := w.Sum()
	return sum.Hash, err
}

// Sum is Hash with the tree's Index.
func (w *Writer) Sum() (Sum, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.start(); err != nil {
		return Sum{}, err
	}
	if w.stream != nil {
		w.sum, w.stream = new(w.stream.sum()), nil
	}
	if w.sum == nil {
		sum, err := Scan(w.root)
		if err != nil {
			return Sum{}, err
		}
		w.sum = &sum
	}
	return *w.sum, nil
}

func (w *Writer) start() error {
	if w.started {
		return nil
	}
	if _, err := disk.MkdirAll(w.root, 0o755); err != nil {
		return err
	}
	root := node{rel: ".", kind: fs.ModeDir}
	w.started, w.kinds["."], w.stream = true, fs.ModeDir, newDigest()
	w.stream.begin(root, "", 0)
	w.stream.end(root)
	return nil
}

func (w *Writer) add(n node, content io.Reader) (err error) {
	if n.rel, err = clean(n.rel); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.start(); err != nil {
		return err
	}
	if err = w.put(n, content); err != nil {
		w.stream = nil
	}
	return err
}

func (w *Writer) put(n node, content io.Reader) error {
	if kind, seen := w.kinds[n.rel]; seen {
		if kind == fs.ModeDir && n.kind == fs.ModeDir {
			return nil
		}
		return refuse(n.rel, "appears twice")
	}
	parent := path.Dir(n.rel)
	if kind, seen := w.kinds[parent]; !seen {
		if err := w.put(node{rel: parent, kind: fs.ModeDir}, nil); err != nil {
			return err
		}
	} else if kind != fs.ModeDir {
		return refuse(n.rel, "passes through a link or a file")
	}
	if err := w.written.add(n); err != nil {
		return err
	}
	w.sum = nil
	elements := strings.Split(n.rel, "/")
	if slices.Compare(elements, w.last) < 0 {
		w.stream = nil
	}
	if w.last = elements; w.stream != nil {
		w.stream.begin(n, path.Base(n.rel), len(elements))
	}
	if err := w.create(n, content); err != nil {
		return err
	}
	if w.kinds[n.rel] = n.kind; w.stream != nil {
		w.stream.end(n)
	}
	return nil
}

// amount counts a tree against the limits.
type amount struct {
	files int
	bytes int64
}

func (a *amount) add(n node) error {
	const fix = "Use a smaller source, or ask its author to move the bulk elsewhere."
	switch {
	case a.files >= schema.MaxTreeFiles:
		return schema.Errorf("the tree has more than the limit of %d files", schema.MaxTreeFiles).Fixf(fix)
	case n.size < 0 || n.size > schema.MaxTreeBytes-a.bytes:
		return schema.Errorf("the tree is larger than the limit of %d GiB, at %q", schema.MaxTreeBytes>>30, n.rel).Fixf(fix)
	}
	a.files, a.bytes = a.files+1, a.bytes+n.size
	return nil
}

// create never replaces anything, so a name that the file system takes for
// an earlier link cannot lead through it.
func (w *Writer) create(n node, content io.Reader) (err error) {
	file := w.root + "/" + n.rel
	switch n.kind {
	case fs.ModeDir:
		err = disk.Mkdir(file, 0o755)
	case fs.ModeSymlink:
		err = disk.Symlink(n.target, file)
	default:
		err = w.write(file, n, content)
	}
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	there, err := os.Lstat(file)
	if err != nil {
		return err
	}
	for other := range w.kinds {
		if path.Dir(other) != path.Dir(n.rel) {
			continue
		}
		if info, err := os.Lstat(w.root + "/" + other); err == nil && os.SameFile(info, there) {
			return schema.Errorf("%q and %q are the same name on this file system", other, n.rel).
				Fixf("Ask the author to rename one, or keep CLAWD_HOME on a case-sensitive volume.")
		}
	}
	if n.kind != fs.ModeDir || !there.IsDir() {
		return refuse(n.rel, "exists already")
	}
	w.stream = nil
	return nil
}

func (w *Writer) write(file string, n node, content io.Reader) error {
	mode := w.fileMode
	if n.exec {
		mode |= 0o111
	}
	f, err := disk.Create(file, mode)
	if err != nil {
		return err
	}
	var out io.Writer = f
	if w.stream != nil {
		out = io.MultiWriter(f, w.stream)
	}
	written, err := pour(out, content, n.size+1)
	if err == nil && written != n.size {
		err = schema.Errorf("%q does not have the %d bytes that were announced", n.rel, n.size).
			Fixf("The source is truncated, or changed while it was being read. Try again.")
	}
	return cmp.Or(err, f.Close())
}
