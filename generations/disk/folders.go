package disk

import (
	"strings"

	"golang.org/x/sys/unix"
)

// Folders keeps folders open, which spares each of many steps in one folder the walk to it.
type Folders map[string]int

// at returns a path as the system calls that end in "at" take it.
func (f Folders) at(path string) (fd int, name string) {
	const most = 16
	dir := path[:strings.LastIndexByte(path, '/')+1]
	fd, open := f[dir]
	if !open {
		if len(f) == most {
			return unix.AT_FDCWD, path
		}
		var err error
		if fd, err = unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0); err != nil {
			return unix.AT_FDCWD, path
		}
		f[dir] = fd
	}
	return fd, path[len(dir):]
}

// Hardlink gives from, which it does not follow, the second name path.
func (f Folders) Hardlink(from, path string) error {
	fromDir, fromName := f.at(from)
	dir, name := f.at(path)
	return step("link", path, func() error { return unix.Linkat(fromDir, fromName, dir, name, 0) })
}

// Readlink reads a link's target into buf.
func (f Folders) Readlink(path string, buf []byte) (int, error) {
	dir, name := f.at(path)
	return unix.Readlinkat(dir, name, buf)
}

// Close closes them all.
func (f Folders) Close() {
	for _, fd := range f {
		unix.Close(fd)
	}
}
