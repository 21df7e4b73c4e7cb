package build

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"clawd/build/system"
	"clawd/generations/tree"
)

// A build folder is locked for as long as its build runs, and marked once it is
// locked. So one that is marked and not locked is from a run that was killed.
const (
	folderPrefix = "clawd-build-"
	folderMark   = "clawd-locked"
)

// makeFolders sets up the build folder. It lies outside the home directory
// because Cargo, Node and Go look for settings in every folder above it.
func (j *job) makeFolders() (err error) {
	base := system.Real(os.TempDir())
	if !plainPath(base) || !filepath.IsAbs(base) || system.Within(base, system.Real(home())) {
		base = system.Real("/tmp")
	}
	j.swept.Do(func() { sweep(base) })
	if j.temp, err = os.MkdirTemp(base, folderPrefix); err != nil {
		return err
	}
	// Where the file system has no locks the folder stays unmarked, and is never swept.
	if j.tempLock, err = lockFolder(j.temp); err == nil {
		if err := os.WriteFile(filepath.Join(j.temp, folderMark), nil, 0o600); err != nil {
			return err
		}
	}
	j.work, j.alias = filepath.Join(j.temp, "w"), j.opt.Store.Dir()
	for _, name := range []string{"build", "home", "tmp"} {
		if err := os.MkdirAll(filepath.Join(j.work, name), 0o755); err != nil {
			return err
		}
	}
	if plainPath(j.alias) {
		return nil
	}
	// As long as the real path, so that one can replace the other in a binary.
	alias := filepath.Join(j.temp, strings.Repeat("s", min(max(1, len(j.alias)-len(j.temp)-1), 255)))
	err = os.Symlink(j.alias, alias)
	j.alias = alias
	return err
}

func (j *job) removeFolders() {
	if j.temp != "" {
		_ = tree.RemoveAll(j.temp) // or the next build does
		_ = j.tempLock.Close()
	}
}

// lockFolder fails at once for a folder that is locked, a link, or another user's.
func lockFolder(dir string) (*os.File, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(int(f.Fd()), &stat); err == nil && int(stat.Uid) != os.Geteuid() {
		err = os.ErrPermission
	} else if err == nil {
		err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// sweep removes the build folders that killed runs left in base.
func sweep(base string) {
	marks, _ := filepath.Glob(filepath.Join(base, folderPrefix+"*", folderMark)) // base is plain
	for _, mark := range marks {
		if lock, err := lockFolder(filepath.Dir(mark)); err == nil {
			_ = tree.RemoveAll(lock.Name())
			_ = lock.Close()
		}
	}
}
