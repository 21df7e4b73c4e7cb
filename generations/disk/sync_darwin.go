package disk

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// fsync also empties the drive's cache, on the file systems that can.
func fsync(fd int) error {
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_FULLFSYNC, 0); err == nil {
		return nil
	}
	return unix.Fsync(fd)
}

// syncfs does what fsync_volume_np(3) does, which only cgo could call. sync(2)
// is the fallback, because it may return before the data is written.
func syncfs(fd int) error {
	const syncVolume = 0x80044104 // FSIOC_SYNC_VOLUME
	flags := uint32(1 | 2)        // FSCTL_SYNC_FULLSYNC | FSCTL_SYNC_WAIT
	if _, _, errno := unix.Syscall6(unix.SYS_FFSCTL, uintptr(fd), syncVolume, uintptr(unsafe.Pointer(&flags)), 0, 0, 0); errno == 0 {
		return nil
	}
	if err := unix.Sync(); err != nil {
		return err
	}
	return fsync(fd)
}
