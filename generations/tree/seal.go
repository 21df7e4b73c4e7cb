package tree

import (
	"crypto/rand"
	"io/fs"
	"path/filepath"
	"syscall"

	"clawd/generations/disk"
)

// Seal gives a folder that another program filled the shape of one that a Writer
// made: read-only files that share no inode, open folders, and nothing special.
func Seal(root string) error {
	return filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o444)
		switch {
		case info.IsDir():
			mode = 0o755
		case !info.Mode().IsRegular():
			return errSpecial(file)
		case info.Mode()&0o100 != 0:
			mode = 0o555
		}
		if !info.IsDir() && info.Sys().(*syscall.Stat_t).Nlink > 1 {
			return unshare(file, mode)
		}
		if info.Mode()&^fs.ModeDir == mode {
			return nil
		}
		return disk.Chmod(file, mode)
	})
}

// unshare replaces a hard link with a copy, and leaves the other names as they are.
func unshare(file string, mode fs.FileMode) error {
	temp := filepath.Join(filepath.Dir(file), rand.Text())
	if err := disk.CopyFile(file, temp, mode); err != nil {
		return err
	}
	return disk.Rename(temp, file)
}
