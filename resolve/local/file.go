package local

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// identity is the same for all names of a file.
type identity struct{ device, inode uint64 }

func identify(stat *unix.Stat_t) identity {
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on macOS
}

// file is a regular file or a link.
type file struct {
	rel  string
	stat unix.Stat_t
}

func (f *file) is(kind uint32) bool {
	return uint32(f.stat.Mode)&unix.S_IFMT == kind //nolint:unconvert // narrower on macOS
}

func (f *file) executable() bool { return f.is(unix.S_IFREG) && f.stat.Mode&0o100 != 0 }

func (f *file) lstat(path string) error {
	if err := unix.Lstat(path, &f.stat); err != nil {
		return &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	return nil
}

// fingerprint changes with any write, as no program can set a ctime back. It is
// "" while a second write could still fall in the same tick of a file's clock.
func fingerprint(files []file, listed time.Time) string {
	sum := sha256.New()
	var record []byte
	for i := range files {
		stat := &files[i].stat
		tick := 20 * time.Millisecond
		if stat.Ctim.Nsec == 0 {
			tick = 2 * time.Second // the file system keeps whole seconds, or even ones
		}
		if listed.Sub(time.Unix(stat.Ctim.Unix())) < tick {
			return ""
		}
		record = append(append(record[:0], files[i].rel...), 0)
		for _, n := range []int64{int64(stat.Ino), int64(stat.Mode), stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()} {
			record = binary.LittleEndian.AppendUint64(record, uint64(n))
		}
		sum.Write(record)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}
