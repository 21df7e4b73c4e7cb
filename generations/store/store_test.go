package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"clawd/generations/disk"
	"clawd/generations/tree"
	"clawd/schema"
	"clawd/schema/testkit"
)

// open takes the name of the boot that the run is in.
func open(t *testing.T, home, boot string) *Store {
	t.Helper()
	s, err := Open(t.Context(), home, Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { s.Close() })
	s.boot = func() string { return boot }
	return s
}

func put(t *testing.T, s *Store, name string) Entry {
	t.Helper()
	_, err := s.Write(t.Context(), Name(name), func(w *tree.Writer) (Info, error) { return Info{}, w.Bytes("file", false, []byte(name)) })
	testkit.Must(t, err)
	return Name(name)
}

func TestNamesAreSafeAndKeysDistinct(t *testing.T) {
	seen := map[Entry]bool{}
	for _, e := range []Entry{Name(""), Name("../é\n"), Name("../è\n"), Name(strings.Repeat("x", 999)), Name("a", "bc"), Name("a", "b", "c")} {
		if !e.Valid() || len(e) > 100 || seen[e] {
			t.Errorf("bad name %q", e)
		}
		seen[e] = true
	}
}

func TestOneFillerRunsAmongGoroutinesAndOpenStores(t *testing.T) {
	home := t.TempDir()
	stores := []*Store{open(t, home, "1"), open(t, home, "1")}
	var fills atomic.Int32
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			s := stores[i%2]
			info, err := s.Write(t.Context(), Name("outer"), func(w *tree.Writer) (Info, error) {
				fills.Add(1)
				return Info{Refs: []Entry{put(t, s, "inner")}, Holes: []Hole{{"big", "lfs"}}}, w.Dir("empty")
			})
			if hash, _ := tree.Hash(s.Path(Name("outer"))); err != nil || info.Hash != hash || len(info.Refs)+len(info.Holes) != 2 {
				t.Errorf("got %v, %v", info, err)
			}
		})
	}
	if group.Wait(); fills.Load() != 1 {
		t.Errorf("%d fillers ran", fills.Load())
	}
}

func TestAWaitCanBeCancelled(t *testing.T) {
	home := t.TempDir()
	s := open(t, home, "1")
	_, err := s.Lock(t.Context(), "x")
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, waiter := range []*Store{s, open(t, home, "1")} {
		if _, err := waiter.Lock(ctx, "x"); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFailedFillerLeavesNothing(t *testing.T) {
	s := open(t, t.TempDir(), "1")
	for want, fill := range map[string]func(dir string) error{
		"permission":  func(dir string) error { return errors.Join(os.Mkdir(dir+"/d", 0o500), fs.ErrPermission) },
		"not a file":  func(dir string) error { return syscall.Mkfifo(dir+"/pipe", 0o600) },
		"or replaced": func(dir string) error { return errors.Join(os.Remove(dir), os.Symlink(t.TempDir(), dir)) },
	} {
		_, err := s.Build(t.Context(), Name("x"), func(dir string) (Info, error) { return Info{}, fill(dir) })
		if testkit.WantError(t, err, want); s.Has(Name("x")) || disk.Exists(s.Path(Name("x"))) {
			t.Errorf("%s: the entry is there", want)
		}
	}
}

func TestBuildSealsItsOutput(t *testing.T) {
	s, outside := open(t, t.TempDir(), "1"), t.TempDir()
	testkit.Write(t, outside, map[string]string{"tool": "#!old"})
	_, err := s.Build(t.Context(), Name("x"), func(dir string) (Info, error) {
		testkit.Write(t, dir, map[string]string{"closed/data": "d", "out": "-> " + outside})
		return Info{}, errors.Join(os.Link(outside+"/tool", dir+"/tool"), os.Chmod(dir+"/closed", 0))
	})
	testkit.Must(t, errors.Join(err, os.WriteFile(outside+"/tool", []byte("#!new"), 0)))
	for rel, want := range map[string]fs.FileMode{"tool": 0o500, "closed": 0o700, "closed/data": 0o400} {
		if info, err := os.Stat(s.Path(Name("x")) + "/" + rel); err != nil || info.Mode()&0o722 != want {
			t.Errorf("%s: %v, %v", rel, info, err)
		}
	}
	if diff, err := s.Check(Name("x")); diff != nil || err != nil {
		t.Errorf("the entry changed with the file outside: %v, %v", diff, err)
	}
	if _, err := s.Real(schema.TreePath(string(Name("x"))).Join("out/tool")); !errors.Is(err, tree.ErrOutside) {
		t.Errorf("Real left the entry: %v", err)
	}
}

func TestAnEntryDeletedByHandIsMadeAgain(t *testing.T) {
	s := open(t, t.TempDir(), "1")
	e := put(t, s, "x")
	testkit.Must(t, errors.Join(s.SetAlias("key", Name("other")), s.SetAlias("key", e), os.RemoveAll(s.Dir())))
	if _, ok := s.Alias("key"); ok || s.Has(e) {
		t.Fatal("still valid")
	}
	put(t, s, "x")
	if got, _ := s.Alias("key"); got != e || testkit.Read(t, s.Path(e), "file") != "x" {
		t.Fatal("not made again")
	}
}

func TestNoMarkerVouchesForWhatAPowerCutLost(t *testing.T) {
	for name, lose := range map[string]func(s *Store, e Entry){
		"content": func(s *Store, e Entry) { testkit.Write(t, s.Path(e), map[string]string{"file": ""}) },
		"zeroed":  func(s *Store, e Entry) { testkit.Write(t, s.Path(e), map[string]string{"file": "\x00\x00\x00\x00"}) },
		"file":    func(s *Store, e Entry) { testkit.Must(t, os.Remove(s.Path(e)+"/file")) },
		"end of marker": func(s *Store, e Entry) {
			testkit.Write(t, s.in(MarkersDir), map[string]string{string(e): strings.TrimSuffix(testkit.Read(t, s.markerPath(e)), "\n")})
		},
	} {
		home := t.TempDir()
		before := open(t, home, "1")
		synced := put(t, before, "synced")
		testkit.Must(t, before.Sync())
		lucky, lost := put(t, before, "lucky"), put(t, before, "lost")
		lose(before, lost)
		// This shows that a synced entry is believed without being read.
		testkit.Write(t, before.Path(synced), map[string]string{"added": "later"})

		after := open(t, home, "2")
		testkit.Must(t, after.Sync()) // says nothing of an earlier boot
		if !after.Has(synced) || after.Dirty() || !after.Has(lucky) || after.Has(lost) || open(t, home, "3").Has(lost) {
			t.Errorf("%s: synced %v, lucky %v, lost %v", name, after.Has(synced), after.Has(lucky), after.Has(lost))
		}
		if put(t, after, "lost"); testkit.Read(t, after.Path(lost), "file") != "lost" {
			t.Errorf("%s: not made again", name)
		}
	}
}

func TestAFolderThatIsNotOursIsRefusedUntouched(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"is not clawd's data folder": {"store/thesis.txt": "mine"},
		"a newer clawd":              {FormatFile: "format 2\n"},
		"does not name a format":     {FormatFile: "hello"},
	} {
		home := t.TempDir()
		testkit.Write(t, home, files)
		before, _ := tree.Hash(home)
		_, err := Open(t.Context(), home, Options{})
		testkit.WantError(t, err, want, home)
		if after, _ := tree.Hash(home); after != before {
			t.Errorf("%s: the folder changed", want)
		}
	}
	file := filepath.Join(t.TempDir(), "file")
	testkit.Must(t, os.WriteFile(file, nil, 0o600))
	_, err := Open(t.Context(), file, Options{})
	testkit.WantError(t, err, "Set CLAWD_HOME")
}
