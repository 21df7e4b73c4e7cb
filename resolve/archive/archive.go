// Package archive unpacks tar and zip files from strangers. It reads an archive
// twice: first to check the whole of it, and only then to write.
package archive

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"clawd/generations/tree"
	"clawd/schema"
)

// Options change how an archive is unpacked.
type Options struct {
	StripRoot bool // where one folder holds everything, unpack its content
	// RestoreExec makes every file executable if none is: the archive has lost its modes.
	RestoreExec bool
	Name        string // for messages; the file's own name by default
}

// Is reports whether file is a zip or tar archive, the latter plain or
// compressed with gzip, xz or bzip2. The file's name plays no part.
func Is(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = open(f)
	return err == nil
}

// Unpack writes the archive's tree to w. Hard links become copies. A damaged
// archive, an entry or link that leaves the tree, a special file and anything
// past the limits are errors.
func Unpack(ctx context.Context, file string, w *tree.Writer, opt Options) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	if opt.Name == "" {
		opt.Name = filepath.Base(file)
	}
	found, err := check(ctx, f, opt.StripRoot)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		const fix = "Check that the download is the archive that was meant; if so, its author must publish a sound one."
		return schema.Errorf("cannot unpack %s: %w", opt.Name, err).Fixf(fix)
	}
	walk, err := open(f)
	if err != nil {
		return err
	}
	index, allExec := -1, opt.RestoreExec && !found.hasExec
	return walk(func(e entry, content io.Reader) error {
		index++
		paths := found.plan[index]
		e.exec = e.exec || allExec
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case len(paths) == 0:
			return nil
		case e.kind == folder:
			return w.Dir(paths[0])
		case e.kind == symlink:
			return w.Link(paths[0], e.target)
		case len(paths) == 1:
			return w.File(paths[0], e.exec, e.size, content)
		}
		return writeCopies(w, paths, e, content)
	})
}

func writeCopies(w *tree.Writer, paths []string, e entry, content io.Reader) error {
	spool, err := os.CreateTemp("", "clawd-")
	if err != nil {
		return err
	}
	defer spool.Close()
	unlinkErr := os.Remove(spool.Name())
	if _, err := io.Copy(spool, content); err != nil || unlinkErr != nil {
		return errors.Join(err, unlinkErr)
	}
	for _, path := range paths {
		if err := w.File(path, e.exec, e.size, io.NewSectionReader(spool, 0, e.size)); err != nil {
			return err
		}
	}
	return nil
}
