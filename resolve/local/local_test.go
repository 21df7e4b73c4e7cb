package local

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
	"clawd/schema/testkit"
)

type files = map[string]string

// project is a folder in an empty home.
type project struct {
	*testing.T
	home, dir string
	store     *store.Store
}

func newProject(t *testing.T, content files) *project {
	p := &project{T: t, home: t.TempDir()}
	p.dir = p.home + "/my [project]"
	t.Setenv("HOME", p.home)
	t.Setenv("XDG_CONFIG_HOME", p.home+"/.config")
	t.Setenv("GIT_CONFIG_GLOBAL", p.home+"/.gitconfig")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	testkit.Write(t, p.dir, content)
	p.openStore(p.home + "/clawd")
	return p
}

func (p *project) openStore(dir string) {
	st, err := store.Open(p.Context(), dir, store.Options{})
	testkit.Must(p, err)
	p.Cleanup(func() { st.Close() })
	p.store = st
}

func (p *project) git(args ...string) string {
	p.Helper()
	cmd := exec.Command(testkit.Need(p, "git"), append([]string{"-c", "user.name=T", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir = p.dir
	out, err := cmd.Output()
	testkit.Must(p, err)
	return string(out)
}

func (p *project) snapshot(opt Options) Result {
	p.Helper()
	result, err := Snapshot(p.Context(), p.store, p.dir, opt)
	testkit.Must(p, err)
	return result
}

func (p *project) want(opt Options, want ...string) Result {
	p.Helper()
	result := p.snapshot(opt)
	var got []string
	testkit.Must(p, fs.WalkDir(os.DirFS(p.store.Path(result.Entry)), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			got = append(got, name)
		}
		return err
	}))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		p.Fatalf("the snapshot has\n%q, want\n%q", got, want)
	}
	return result
}

func TestSecretsStayOut(t *testing.T) {
	p := newProject(t, files{
		".git/config": "x", ".env": "-> real-env", "real-env": "x", "sub/.ENV": "x", ".env.local": "x", ".env.example": "x",
		"token": "x", "to-token": "-> token", "out/bin/tool": "x", "main.go": "x",
	})
	testkit.Must(t, os.Link(p.dir+"/token", p.dir+"/hard"))
	testkit.Write(t, p.home, files{"wired": "-> my [project]/token"})
	testkit.Must(t, syscall.Mkfifo(p.dir+"/fifo", 0o600))
	p.openStore(p.dir + "/sub/clawd")
	opt := Options{Exclude: []string{p.home + "/wired", p.dir + "/out", p.dir + "/absent"}, Force: []string{"token", ".env.local"}}
	p.want(opt, ".env.example", "main.go")
}

func TestCopyIsExact(t *testing.T) {
	p := newProject(t, files{
		"run": "#!/bin/sh\n", "a/b": "1", "a.b": "", "away": "-> ..", "dangling": "-> nowhere",
		"large": strings.Repeat("x", memoryBudget+1),
	})
	want, err := tree.Hash(p.dir)
	testkit.Must(t, err)
	testkit.Write(t, p.home, files{"link": "-> " + p.dir})
	p.dir = p.home + "/link"
	if got, err := tree.Hash(p.store.Path(p.snapshot(Options{}).Entry)); got != want {
		t.Errorf("hash %s, %v; want %s", got, err, want)
	}
}

func TestEntryIsNamedByContent(t *testing.T) {
	p := newProject(t, files{"a": "one"})
	first := p.snapshot(Options{}).Entry
	seen := map[store.Entry]bool{first: true}
	for _, change := range []func(){
		func() { testkit.Write(t, p.dir, files{"a": "two"}) },
		func() { testkit.Must(t, os.Chmod(p.dir+"/a", 0o755)) },
		func() { testkit.Write(t, p.dir, files{"a": "-> two"}) },
		func() { testkit.Must(t, os.Rename(p.dir+"/a", p.dir+"/b")) },
	} {
		change()
		entry := p.snapshot(Options{}).Entry
		if seen[entry] {
			t.Fatalf("change %d kept the name", len(seen))
		}
		seen[entry] = true
	}
	p.dir = t.TempDir()
	testkit.Write(t, p.dir, files{"a": "one"})
	if p.snapshot(Options{}).Entry != first {
		t.Error("the same content elsewhere has another name")
	}
}

func TestFingerprint(t *testing.T) {
	p := newProject(t, files{"a": "one"})
	settled := func(opt Options) Result {
		for ; ; time.Sleep(10 * time.Millisecond) {
			if result := p.snapshot(opt); result.Fingerprint != "" {
				return result
			}
		}
	}
	decoy := p.snapshot(Options{}).Entry
	testkit.Write(t, p.dir, files{"a": "two"})
	known := Options{Known: map[string]store.Entry{settled(Options{}).Fingerprint: decoy}}
	if p.snapshot(known).Entry != decoy {
		t.Error("the files were read though the fingerprint was known")
	}

	before, err := os.Stat(p.dir + "/a")
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(p.dir+"/a", []byte("six"), 0o644))
	testkit.Must(t, os.Chtimes(p.dir+"/a", before.ModTime(), before.ModTime()))
	if got := testkit.Read(t, p.store.Path(settled(known).Entry), "a"); got != "six" {
		t.Errorf("an edit that kept size and mtime gives %q", got)
	}

	l, err := list(t.Context(), p.dir, nil, nil)
	testkit.Must(t, err)
	if got := fingerprint(l.files, time.Unix(l.files[0].stat.Ctim.Unix())); got != "" {
		t.Errorf("a file changed this instant has the fingerprint %s", got)
	}
}

func TestChangeAfterListingIsNoticed(t *testing.T) {
	for name, change := range map[string]files{
		"replaced":       {"sub/a": "longer"},
		"now a link":     {"sub/a": "-> ../../private/a"},
		"through a link": {"sub": "-> ../private"},
		"gone":           {"sub": "-> nowhere"},
	} {
		p := newProject(t, files{"sub/a": "one"})
		testkit.Write(t, p.home, files{"private/a": "key"})
		l, err := list(t.Context(), p.dir, nil, nil)
		testkit.Must(t, err)
		testkit.Write(t, p.dir, change)
		if _, err = save(t.Context(), p.store, l.root, l.files); err == nil || !strings.Contains(err.Error(), "changed while") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestChangeBetweenHashingAndWritingIsNoticed(t *testing.T) {
	p := newProject(t, files{"a": "one"})
	l, err := list(t.Context(), p.dir, nil, nil)
	testkit.Must(t, err)
	f := &l.files[0]
	hashed, err := read(l.root+"a", f, false)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(p.dir+"/a", []byte("two"), 0o644))
	testkit.Must(t, os.Chtimes(p.dir+"/a", time.Time{}, time.Unix(f.stat.Mtim.Unix())))
	testkit.WantError(t, write(tree.NewScratchWriter(t.TempDir()), l.root, f, hashed), "changed while")
}

func TestBadFolders(t *testing.T) {
	p := newProject(t, files{"file": "x", "big/sparse": "", "deep/" + strings.Repeat("d/", schema.MaxTreeDepth+1) + "a": "x"})
	testkit.Must(t, os.Truncate(p.dir+"/big/sparse", schema.MaxTreeBytes+1))
	for rel, want := range (files{"absent": "does not exist", "file": "not a folder", "big": "limit of 1 GiB", "deep": "limit of 64"}) {
		_, err := Snapshot(t.Context(), p.store, filepath.Join(p.dir, rel), Options{})
		testkit.WantError(t, err, fmt.Sprint(p.dir, "/", rel), want)
	}
}
