// Package disk is the one seam through which the store and the generations
// change the file system, so that a test can stop or fail a run at every step.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

func step(op, path string, do func() error) error {
	var err error
	if h := hook.Load(); h != nil {
		err = (*h)(op, path)
	}
	if err == nil {
		err = uninterrupted(do)
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

func uninterrupted(do func() error) error {
	for {
		if err := do(); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Absent reports whether err says that there is nothing at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}

// Mkdir makes one folder.
func Mkdir(path string, mode fs.FileMode) error {
	return step("mkdir", path, func() error { return syscall.Mkdir(path, uint32(mode)) })
}

// MkdirAll makes a folder and its missing parents, and returns how many it made.
func MkdirAll(path string, mode fs.FileMode) (made int, err error) {
	err = Mkdir(path, mode)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		if made, err = MkdirAll(filepath.Dir(path), mode); err != nil {
			return made, err
		}
		err = Mkdir(path, mode)
	}
	if err == nil {
		return made + 1, nil
	}
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		return made, nil
	}
	return made, err
}

// Exists reports whether anything is at path, a dangling link included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !Absent(err)
}

// List returns the sorted names in a folder, and none if it is missing.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, unlessAbsent(err)
}

// Size returns the space that a tree takes up.
func Size(path string) (bytes int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				stat := info.Sys().(*syscall.Stat_t)
				if info.IsDir() || stat.Nlink == 1 {
					bytes += stat.Blocks * 512
				}
			}
		}
		return nil // what cannot be read is not counted
	})
	return bytes
}

// WithParent calls create, and again after making path's folder if that is missing.
func WithParent(path string, create func() error) error {
	err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return create()
}

// Symlink makes a link at path.
func Symlink(target, path string) error {
	return step("symlink", path, func() error { return syscall.Symlink(target, path) })
}

// Rename moves from onto path.
func Rename(from, path string) error {
	return step("rename", path, func() error { return syscall.Rename(from, path) })
}

// Chmod sets the permission bits.
func Chmod(path string, mode fs.FileMode) error {
	return step("chmod", path, func() error { return syscall.Chmod(path, uint32(mode.Perm())) })
}

// Unlink removes a file or link, if there is one.
func Unlink(path string) error {
	return unlessAbsent(step("unlink", path, func() error { return syscall.Unlink(path) }))
}

// Rmdir removes an empty folder. It leaves anything else, or one that it may not remove, without an error.
func Rmdir(path string) error {
	err := step("rmdir", path, func() error { return syscall.Rmdir(path) })
	for _, stays := range []error{fs.ErrExist, fs.ErrPermission, syscall.EBUSY, syscall.EROFS} { // ErrExist includes ENOTEMPTY
		if errors.Is(err, stays) {
			return nil
		}
	}
	return unlessAbsent(err)
}

func unlessAbsent(err error) error {
	if Absent(err) {
		return nil
	}
	return err
}

// RemoveAll removes path and all below it, read-only folders included. It follows no link.
func RemoveAll(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return unlessAbsent(err)
	}
	if !info.IsDir() {
		return Unlink(path)
	}
	if info.Mode()&0o700 != 0o700 {
		if err := Chmod(path, 0o700); err != nil {
			return err
		}
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return unlessAbsent(err)
	}
	for _, child := range children {
		remove := Unlink
		if child.IsDir() {
			remove = RemoveAll
		}
		if err := remove(path + "/" + child.Name()); err != nil {
			return err
		}
	}
	return unlessAbsent(step("rmdir", path, func() error { return syscall.Rmdir(path) }))
}
