package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"clawd/generations/disk"
	"clawd/generations/tree"
)

// A marker is written without a sync, so after a power cut it may be on the disk
// while its entry is not. It therefore says when it was written, and is believed
// only in that same boot, or if a Sync of that boot began later. Any other
// marker is checked against its entry's content, once.
//
// The file has two lines, the marker as JSON and the index in base64. One that lacks
// its last line end was cut short.
type marker struct {
	Info
	Boot   string `json:"boot"`
	Uptime int64  `json:"uptime"` // in nanoseconds
	index  []byte
}

var bootID = sync.OnceValue(func() string {
	id, err := readBootID()
	if err != nil {
		id = rand.Text() // each process then counts as a boot, which is slower and as safe
	}
	return string(Name("", id)[:16])
})

func uptime() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // fails only for an unknown clock
	return now.Nano()
}

func (s *Store) markerPath(e Entry) string { return s.in(MarkersDir, string(e)) }

func (s *Store) stamp(m marker) []byte {
	s.dirty.Store(true)
	m.Boot, m.Uptime = s.boot(), uptime()
	line, _ := json.Marshal(m) // strings and numbers always encode
	return fmt.Appendf(nil, "%s\n%s\n", line, m.index)
}

func (s *Store) readMarker(e Entry) (m marker, ok bool) {
	if !e.Valid() {
		return m, false
	}
	data, _ := disk.ReadFile(s.markerPath(e))
	line, rest, _ := bytes.Cut(data, []byte("\n"))
	m.index, ok = bytes.CutSuffix(rest, []byte("\n"))
	return m, ok && json.Unmarshal(line, &m) == nil
}

func (m marker) treeIndex() (tree.Index, error) {
	return base64.StdEncoding.AppendDecode(nil, m.index)
}

// present returns the marker of an entry whose folder is there.
func (s *Store) present(e Entry) (marker, bool) {
	m, ok := s.readMarker(e)
	if !ok {
		return m, false
	}
	info, err := os.Lstat(s.Path(e))
	return m, err == nil && info.IsDir()
}

func (s *Store) believed(m marker) bool {
	if m.Boot == s.boot() {
		return true
	}
	synced, ok := s.synced.Load(m.Boot)
	if !ok {
		text, _ := os.Readlink(s.in(SyncedDir, m.Boot))
		synced, _ = strconv.ParseInt(text, 10, 64)
		s.synced.Store(m.Boot, synced)
	}
	return m.Uptime < synced.(int64)
}

// validLocked needs the entry's lock.
func (s *Store) validLocked(e Entry) (Info, bool) {
	m, ok := s.present(e)
	if !ok || s.believed(m) {
		return m.Info, ok
	}
	if hash, err := tree.Hash(s.Path(e)); err != nil || hash != m.Hash {
		return Info{}, false
	}
	// If this fails, the next run checks again.
	_ = s.replace(s.markerPath(e), func(temp string) error { return disk.WriteNew(temp, s.stamp(m), 0o444) })
	return m.Info, true
}

// Info describes a valid entry. For any other, the error wraps fs.ErrNotExist.
func (s *Store) Info(e Entry) (Info, error) {
	m, ok := s.present(e)
	if ok && !s.believed(m) {
		unlock, err := s.Lock(context.Background(), string(e))
		if err != nil {
			return Info{}, err
		}
		defer unlock()
		m.Info, ok = s.validLocked(e)
	}
	if !ok {
		return Info{}, fmt.Errorf("store entry %s: %w", e, fs.ErrNotExist)
	}
	return m.Info, nil
}

// Has reports whether e is valid.
func (s *Store) Has(e Entry) bool {
	_, err := s.Info(e)
	return err == nil
}

// Dirty reports whether this run has marked an entry since its last Sync.
func (s *Store) Dirty() bool { return s.dirty.Load() }

// Sync makes every entry durable, with all else on the store's file system.
func (s *Store) Sync() error {
	s.dirty.Store(false)
	began := uptime()
	if err := disk.SyncFS(s.home); err != nil {
		s.dirty.Store(true)
		return err
	}
	// Losing this record, or a race for it, only costs a later boot a check.
	return s.setLink(s.in(SyncedDir, s.boot()), strconv.FormatInt(began, 10))
}
