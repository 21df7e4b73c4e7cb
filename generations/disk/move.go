package disk

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Move takes a user's file or folder to a path that only this move uses, also on
// another file system. Wherever it is cut off, one of the two is whole, and
// calling it again completes it.
func Move(from, to string) error {
	if !Exists(from) {
		return nil
	}
	dir := filepath.Dir(to)
	if !Exists(to) {
		if _, err := MkdirAll(dir, 0o755); err != nil {
			return err
		}
		err := Rename(from, to)
		if !errors.Is(err, syscall.EXDEV) {
			if err != nil {
				return err
			}
			return SyncFS(dir)
		}
		partial := to + ".partial"
		if err := RemoveAll(partial); err != nil {
			return err
		}
		if err := copyAll(from, partial); err != nil {
			return err
		}
		if err := SyncFS(dir); err != nil {
			return err
		}
		if err := Rename(partial, to); err != nil {
			return err
		}
	}
	if err := Sync(dir); err != nil {
		return err
	}
	return RemoveAll(from)
}

// copyAll leaves out sockets, pipes and devices, which hold no data.
func copyAll(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		dest := to + path[len(from):]
		switch entry.Type() {
		case fs.ModeDir:
			return Mkdir(dest, info.Mode().Perm()|0o700)
		case fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return Symlink(target, dest)
		case 0:
			return CopyFile(path, dest, info.Mode())
		}
		if path == from {
			return WriteNew(dest, nil, info.Mode())
		}
		return nil
	})
}

// CopyFile copies a regular file to a path that must not exist.
func CopyFile(from, to string, mode fs.FileMode) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := Create(to, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}
