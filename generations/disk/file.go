package disk

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
)

// File is a new file, open for writing. Unlike an os.File it costs no system
// calls to offer it to the poller.
type File struct {
	fd   int
	path string
}

// Create makes a file that must not exist, not even as a link.
func Create(path string, mode fs.FileMode) (*File, error) {
	f := &File{path: path}
	err := step("create", path, func() (err error) {
		f.fd, err = syscall.Open(path, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL|syscall.O_CLOEXEC, uint32(mode.Perm()))
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		err = step("write", f.path, func() error {
			n, err := syscall.Write(f.fd, data[written:])
			written += max(n, 0)
			return err
		})
	}
	return written, err
}

// Close reports the write errors that a network file system holds back.
func (f *File) Close() error {
	if err := syscall.Close(f.fd); err != nil {
		return &fs.PathError{Op: "close", Path: f.path, Err: err}
	}
	return nil
}

// WriteNew makes a file that must not exist. It is not synced, and a failure may leave a part of it.
func WriteNew(path string, data []byte, mode fs.FileMode) error {
	f, err := Create(path, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return cmp.Or(err, f.Close())
}

// Replace publishes a file durably. A kill may leave a temporary file in the same folder.
func Replace(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := step("replace", path, func() error { return renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(dir)) }); err != nil {
		return err
	}
	return Sync(dir)
}

// Overwrite writes data over the start of a file that exists.
func Overwrite(path string, data []byte) error {
	return step("write", path, func() error {
		return withOpen(path, syscall.O_WRONLY, func(fd int) error {
			_, err := syscall.Write(fd, data)
			return err
		})
	})
}

// ReadFile is os.ReadFile for clawd's own small files, in three system calls.
func ReadFile(path string) ([]byte, error) {
	data := make([]byte, 0, 1024)
	err := uninterrupted(func() error {
		data = data[:0]
		return withOpen(path, syscall.O_RDONLY, func(fd int) error {
			for {
				n, err := syscall.Read(fd, data[len(data):cap(data)])
				if err != nil {
					return err
				}
				if data = data[:len(data)+n]; len(data) < cap(data) {
					return nil
				}
				var stat syscall.Stat_t
				if err := syscall.Fstat(fd, &stat); err != nil {
					return err
				}
				data = slices.Grow(data, max(int(stat.Size)-len(data), 0)+1)
			}
		})
	})
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}

func withOpen(path string, flags int, use func(fd int) error) error {
	fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	return use(fd)
}
