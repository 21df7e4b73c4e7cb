// Package store keeps immutable folders, each named after what it was made from.
//
// An entry is filled at its final path under a lock of its own, and is valid
// once its marker is written. Runs share the store; only one that has it to
// itself removes a valid entry.
package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"clawd/generations/disk"
	"clawd/generations/tree"
	"clawd/schema"
)

// Store is an open store. It is safe for concurrent use.
type Store struct {
	home, dir string
	exclusive bool
	made      int
	locks     *locks

	boot   func() string
	synced sync.Map // boot → int64
	dirty  atomic.Bool
}

// Entry is the name of a folder in the store: "<32 hex digits>-<name>".
type Entry string

const keyLength = 32

// Name returns the entry for a name and a key. Any text will do for either.
func Name(name string, key ...string) Entry {
	data := make([]byte, 0, 256)
	for _, part := range append([]string{name}, key...) {
		data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(data)
	label := strings.Map(func(r rune) rune {
		if safe(r) {
			return r
		}
		return '_'
	}, name)
	return Entry(hex.EncodeToString(sum[:keyLength/2]) + "-" + label[:min(len(label), 64)])
}

func safe(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._+-", r)
}

// Valid reports whether e has the form of an entry's name.
func (e Entry) Valid() bool {
	return len(e) > keyLength && e[keyLength] == '-' && strings.Trim(string(e[:keyLength]), "0123456789abcdef") == "" &&
		strings.TrimLeftFunc(string(e), safe) == ""
}

// Leading returns the entry that a text starts with.
func Leading(text string) (Entry, bool) {
	e := Entry(text[:len(text)-len(strings.TrimLeftFunc(text, safe))])
	return e, e.Valid()
}

// Label returns the readable part of the name.
func (e Entry) Label() string { return string(e[min(len(e), keyLength+1):]) }

// Info is what the store knows of an entry.
type Info struct {
	Hash  string  `json:"hash"`           // SRI NAR hash
	Refs  []Entry `json:"refs,omitempty"` // the entries that it needs at run time
	Holes []Hole  `json:"holes,omitempty"`
}

// Hole is a path whose real content a git tree does not hold.
type Hole struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // "submodule" or "lfs"
}

func (s *Store) in(elements ...string) string { return s.home + "/" + strings.Join(elements, "/") }

// Home returns the absolute path of $CLAWD_HOME.
func (s *Store) Home() string { return s.home }

// Dir returns the folder that holds the entries.
func (s *Store) Dir() string { return s.dir }

// Path returns an entry's folder, whether or not it exists.
func (s *Store) Path(e Entry) string { return s.dir + "/" + string(e) }

// Real returns the file behind a tree Path. It never leaves the entry.
func (s *Store) Real(p schema.Path) (string, error) {
	entry, rel, ok := p.Tree()
	if !ok || !Entry(entry).Valid() {
		return "", fmt.Errorf("%s %w", p, tree.ErrOutside)
	}
	return tree.Resolve(s.Path(Entry(entry)), rel)
}

// CacheDir returns a tool's cache folder, which it does not create.
func (s *Store) CacheDir(name string) string { return filepath.Join(s.home, CachesDir, name) }

// LogPath returns the file for the log of an entry's build, in a folder that exists if it can be made.
func (s *Store) LogPath(e Entry) string {
	_, _ = disk.MkdirAll(s.in(LogsDir), 0o755) // creating the log reports the cause
	return s.in(LogsDir, string(e)+".log")
}

// TempDir makes a scratch folder on the store's file system. The caller removes it.
func (s *Store) TempDir() (string, error) {
	dir := s.tempName()
	return dir, disk.WithParent(dir, func() error { return disk.Mkdir(dir, 0o700) })
}

func (s *Store) tempName() string { return s.in(TempsDir, rand.Text()[:12]) }

func (s *Store) aliasPath(key string) string {
	return s.in(AliasesDir, string(Name("", key)[:keyLength]))
}

// Alias returns the entry that SetAlias gave a key, if it is still valid.
func (s *Store) Alias(key string) (Entry, bool) {
	target, err := os.Readlink(s.aliasPath(key))
	if err != nil || !s.Has(Entry(target)) {
		return "", false
	}
	return Entry(target), true
}

// SetAlias makes a key stand for an entry. It does not keep the entry from gc.
func (s *Store) SetAlias(key string, e Entry) error { return s.setLink(s.aliasPath(key), string(e)) }

// setLink keeps a short text in a link, which is written and read in one step.
func (s *Store) setLink(path, text string) error {
	if old, err := os.Readlink(path); err == nil && old == text {
		return nil
	} else if err != nil {
		err := disk.WithParent(path, func() error { return disk.Symlink(text, path) })
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return s.replace(path, func(temp string) error { return disk.Symlink(text, temp) })
}

func (s *Store) replace(path string, create func(temp string) error) error {
	temp := s.tempName()
	err := disk.WithParent(temp, func() error { return create(temp) })
	if err == nil {
		err = disk.Rename(temp, path)
	}
	if err != nil {
		_ = disk.Unlink(temp) // or gc does
	}
	return err
}
