package store

import (
	"golang.org/x/sys/unix"

	"clawd/generations/disk"
)

const getLock, setLock = unix.F_OFD_GETLK, unix.F_OFD_SETLK

func readBootID() (string, error) {
	id, err := disk.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id), err
}
