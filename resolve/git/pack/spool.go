package pack

import (
	"os"
	"path/filepath"
)

const spoolMemory = 1 << 20

// spool is an append-only byte store. Its tail is in memory, and the rest in a
// file that is made only if needed and has no name, so a kill leaves no data.
type spool struct {
	tempDir func() (string, error)
	file    *os.File
	onDisk  int64
	tail    []byte
	err     error // the first failure of the disk
}

func (s *spool) size() int64 { return s.onDisk + int64(len(s.tail)) }

func (s *spool) Write(p []byte) (int, error) {
	if len(s.tail)+len(p) > spoolMemory {
		if s.err = s.flush(); s.err != nil {
			return 0, s.err
		}
	}
	s.tail = append(s.tail, p...)
	return len(p), nil
}

func (s *spool) flush() error {
	if s.file == nil {
		dir, err := s.tempDir()
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		if s.file, err = os.Create(filepath.Join(dir, "objects")); err != nil {
			return err
		}
	}
	n, err := s.file.Write(s.tail)
	s.onDisk, s.tail = s.onDisk+int64(n), s.tail[:0]
	return err
}

// ReadAt must be asked only for bytes that were written.
func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < s.onDisk {
		n, err = s.file.ReadAt(p[:min(int64(len(p)), s.onDisk-offset)], offset)
		if err != nil || n == len(p) {
			return n, err
		}
	}
	return n + copy(p[n:], s.tail[offset+int64(n)-s.onDisk:]), nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
