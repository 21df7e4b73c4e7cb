package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"clawd/generations/procs"
	"clawd/schema"
)

// Every lock is a byte range of the format file, so it costs no inode, writes
// nothing, and ends with its process. A name picks the range's start, and the
// length is the holder's pid, which is how a waiting run can name it.
const (
	slotSize  = 1 << 24 // larger than any pid
	storeSlot = 0
)

type locks struct {
	fd      int
	waiting func(whom string)

	mu   sync.Mutex
	held map[int64]chan struct{} // the kernel does not tell the users of one descriptor apart
	told map[int64]bool          // the pids passed to waiting
}

// Lock takes the exclusive lock with this name, among goroutines and processes.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	sum := sha256.Sum256([]byte(name))
	slot := int64(binary.BigEndian.Uint64(sum[:])>>26+1) * slotSize
	l := s.locks
	released := make(chan struct{})
	for {
		l.mu.Lock()
		other, busy := l.held[slot]
		if !busy {
			l.held[slot] = released
		}
		l.mu.Unlock()
		if !busy {
			break
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	unlock = sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.release(slot, slotSize)
		delete(l.held, slot)
		close(released)
	})
	if err := l.acquire(ctx, slot, unix.F_WRLCK); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// acquire polls, because a blocked fcntl cannot be cancelled.
func (l *locks) acquire(ctx context.Context, slot int64, kind int16) error {
	const patience = 10 // rounds, about 50 ms, before the user is told
	for round := 1; ; round++ {
		lock := unix.Flock_t{Type: kind, Start: slot, Len: int64(os.Getpid())}
		err := unix.FcntlFlock(uintptr(l.fd), setLock, &lock)
		if err == nil {
			return nil
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.EINTR) {
			return schema.Errorf("cannot lock clawd's data folder: %w", err).Fixf("Set CLAWD_HOME to a folder on a local file system.")
		}
		if round >= patience && unix.FcntlFlock(uintptr(l.fd), getLock, &lock) == nil && lock.Type != unix.F_UNLCK {
			l.tell(lock.Len)
		}
		select {
		case <-time.After(time.Duration(min(round, 20)) * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *locks) tell(pid int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting != nil && !l.told[pid] {
		l.told[pid] = true
		l.waiting(procs.Describe(int(pid)))
	}
}

func (l *locks) release(start, length int64) {
	if l.fd >= 0 {
		_ = unix.FcntlFlock(uintptr(l.fd), setLock, &unix.Flock_t{Type: unix.F_UNLCK, Start: start, Len: length})
	}
}

// close unlocks first, since a child between fork and exec shares the descriptor.
func (l *locks) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fd < 0 {
		return nil
	}
	l.release(0, 0)
	err := unix.Close(l.fd)
	l.fd = -1
	return err
}
