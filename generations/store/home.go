package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"clawd/generations/disk"
	"clawd/schema"
)

// Format is the version of the home's layout that this clawd reads and writes.
const Format = 1

// The names in a home.
const (
	FormatFile  = "clawd.format"
	EntriesDir  = "store"
	MarkersDir  = "valid"
	SyncedDir   = "synced"
	AliasesDir  = "aliases"
	TempsDir    = "tmp"
	CachesDir   = "cache"
	LogsDir     = "logs"
	ProfilesDir = "profiles"
	BackupsDir  = "backups"
)

// Options say how a run shares the store.
type Options struct {
	Exclusive bool              // wait for every other run, and keep them out
	Waiting   func(whom string) // told once of each process that holds this run up
}

// Open locks the store in home, and creates the home if it is missing or empty.
func Open(ctx context.Context, home string, opt Options) (*Store, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return nil, err
	}
	s := &Store{home: home, dir: filepath.Join(home, EntriesDir), exclusive: opt.Exclusive, boot: bootID}
	kind := int16(unix.F_RDLCK)
	if opt.Exclusive {
		kind = unix.F_WRLCK
	}
	for made := 0; ; {
		fd, err := unix.Open(s.in(FormatFile), unix.O_RDWR|unix.O_CLOEXEC, 0)
		if errors.Is(err, fs.ErrNotExist) {
			if made, err = s.claim(); err != nil {
				return nil, err
			}
			continue
		} else if err != nil {
			return nil, errHome(home, err)
		}
		s.locks = &locks{fd: fd, waiting: opt.Waiting, held: map[int64]chan struct{}{}, told: map[int64]bool{}}
		var stat unix.Stat_t
		if err = s.locks.acquire(ctx, storeSlot, kind); err == nil {
			err = unix.Fstat(fd, &stat)
		}
		if err == nil && stat.Nlink > 0 { // else the run that we waited for uninstalled clawd
			if err = s.checkFormat(made); err == nil {
				return s, nil
			}
		}
		if s.Close(); err != nil {
			return nil, err
		}
	}
}

// Close releases every lock.
func (s *Store) Close() error { return s.locks.close() }

func errHome(home string, err error) error {
	return schema.Errorf("cannot use %s for clawd's data: %w", home, err).Fixf("Set CLAWD_HOME to a folder that you can write to.")
}

// claim makes an empty folder ours by creating the format file, and returns how many folders that took.
func (s *Store) claim() (made int, err error) {
	if made, err = disk.MkdirAll(s.home, 0o700); err != nil {
		return 0, errHome(s.home, err)
	}
	names, err := os.ReadDir(s.home)
	if err != nil {
		return 0, errHome(s.home, err)
	}
	foreign := ""
	for _, name := range names {
		switch name.Name() {
		case FormatFile:
			if name.Type().IsRegular() {
				return made, nil // another run was quicker
			}
			foreign = FormatFile
		case BackupsDir, ".DS_Store", "lost+found":
		default:
			foreign = name.Name()
		}
	}
	if foreign != "" {
		return 0, schema.Errorf("%s is not clawd's data folder, and is not empty", s.home).
			Detailf("It has %q, and no %s.", foreign, FormatFile).Fixf("Set CLAWD_HOME to a new or empty folder.")
	}
	if err = disk.Chmod(s.home, 0o700); err == nil {
		err = disk.WriteNew(s.in(FormatFile), nil, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return 0, errHome(s.home, err)
	}
	return made, nil
}

// checkFormat fills in a format file that is still empty. Runs that do so at once write the same first line.
func (s *Store) checkFormat(made int) error {
	text := make([]byte, 64)
	n, err := unix.Pread(s.locks.fd, text, 0)
	if err != nil {
		return errHome(s.home, err)
	}
	if text = bytes.Trim(text[:n], "\x00"); len(text) == 0 {
		text = fmt.Appendf(nil, "format %d\n", Format)
		if s.made = made; made > 0 {
			text = fmt.Appendf(text, "folders %d\n", made)
		}
		if err := disk.Overwrite(s.in(FormatFile), text); err != nil {
			return err
		}
		return disk.Sync(s.home) // nothing else may outlive the file that shows the folder to be ours
	}
	var format int
	_, _ = fmt.Sscanf(string(text), "format %d\nfolders %d", &format, &s.made)
	switch {
	case format > Format:
		return schema.Errorf("%s was written by a newer clawd", s.home).
			Detailf("It has format %d, and this clawd reads format %d.", format, Format).
			Fixf("Upgrade clawd, or set CLAWD_HOME to another folder.")
	case format < 1:
		return schema.Errorf("%s does not name a format", s.in(FormatFile)).
			Fixf("If this is clawd's data folder, make the file's first line \"format %d\".", Format)
	}
	return nil
}

// MadeFolders returns how many folders clawd made on the way to the home, the home included.
func (s *Store) MadeFolders() int { return s.made }
