package store

import "golang.org/x/sys/unix"

const getLock, setLock = 92, 90 // F_OFD_GETLK, F_OFD_SETLK

func readBootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }
