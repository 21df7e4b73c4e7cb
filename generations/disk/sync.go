package disk

import (
	"errors"
	"maps"
	"slices"
	"syscall"
)

// Sync makes one file's content, or one folder's names, durable.
func Sync(path string) error {
	err := step("fsync", path, func() error { return withOpen(path, syscall.O_RDONLY, fsync) })
	if errors.Is(err, syscall.EINVAL) { // some network file systems have no way to sync a folder
		return nil
	}
	return err
}

// SyncFS makes everything on path's file system durable.
func SyncFS(path string) error {
	return step("syncfs", path, func() error { return withOpen(path, syscall.O_RDONLY, syncfs) })
}

// Unsynced is a set of changed files and folders.
type Unsynced map[string]bool

// Flush makes them durable and empties the set. It skips those that are gone,
// and those on the file system of synced, if that is not "".
func (u Unsynced) Flush(synced string) error {
	const few = 6 // past this, one syncfs is quicker, though it also writes other programs' data
	devices := map[int64][]string{}
	for _, path := range slices.Sorted(maps.Keys(u)) {
		if device, ok := deviceOf(path); ok {
			devices[device] = append(devices[device], path)
		}
	}
	if device, ok := deviceOf(synced); ok {
		delete(devices, device)
	}
	for _, paths := range devices {
		sync := Sync
		if len(paths) > few {
			sync, paths = SyncFS, paths[:1]
		}
		for _, path := range paths {
			if err := sync(path); err != nil {
				return err
			}
		}
	}
	clear(u)
	return nil
}

func deviceOf(path string) (int64, bool) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return int64(stat.Dev), err == nil
}
