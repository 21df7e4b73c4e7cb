package generations

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"clawd/generations/disk"
	"clawd/generations/store"
	"clawd/schema/testkit"
)

func (w world) mustSpec(t testing.TB, h *Home, plugins set) Spec {
	t.Helper()
	spec, err := w.spec(h, plugins)
	testkit.Must(t, err)
	return spec
}

func mustSwitch(t testing.TB, p *Profile, spec Spec, edits ...Edit) *Generation {
	t.Helper()
	res, err := switchTo(p, spec, SwitchOptions{Edits: edits})
	testkit.Must(t, err)
	return res.Generation
}

func mode(t testing.TB, path string) os.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	testkit.Must(t, err)
	return info.Mode()
}

func TestARunWithNothingToDoWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	equal(t, "steps", trace(t, func() error { return w.apply(first, SwitchOptions{}) }), "[]")
}

func TestAPlainRollbackSyncsOnce(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	for _, version := range []int{1, 5} {
		spec := w.mustSpec(t, h, set{"a": version})
		spec.Copies = nil
		mustSwitch(t, h.Profile(User), spec)
	}
	steps := trace(t, func() error { return w.rollback(0) })
	equal(t, "syncs", slices.DeleteFunc(steps, func(step string) bool { return !strings.Contains(step, "sync") }), []string{"fsync " + h.Profile(User).dir})
	equal(t, "nudge", testkit.Read(t, w.in(".host/.nudge")), "clawd generation 1\n")
}

func TestAGenerationReturnsItsSpec(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	spec := w.mustSpec(t, h, first)
	spec.Roots = []store.Entry{libEntry("a", 1)}
	spec.Copies[w.in("odd\n\tend")] = []byte("\x00\xff\"\nend\n")
	g := mustSwitch(t, h.Profile(User), spec)
	back, err := g.Spec()
	testkit.Must(t, err)
	equal(t, "spec", back, spec)
	closure, err := h.Closure(g)
	equal(t, "closure", fmt.Sprint(len(closure), err), "6 <nil>")
	equal(t, "modes", fmt.Sprint(mode(t, h.Dir).Perm(), mode(t, w.in(".state/a")).Perm()), "-rwx------ -rwx------")
}

func TestTheCacheIsRefreshedInPlace(t *testing.T) {
	p := newWorld(t).open(t, false).Profile(User)
	for _, text := range []string{"one", "two"} {
		g := mustSwitch(t, p, Spec{Cache: map[string][]byte{"memo": []byte(text)}})
		data, _ := g.ReadFile("memo")
		equal(t, "generation and cache", fmt.Sprint(g.Number, string(data)), "1"+text)
	}
}

func TestObstaclesStopTheRunBeforeAnyChange(t *testing.T) {
	for _, c := range []struct{ file, content, obstacle, what string }{
		{".local/bin/a", "mine", ".local/bin/a", "a file"},
		{".local/bin/a", "-> /nowhere", ".local/bin/a", "a link to /nowhere"},
		{".host/extensions/a/mine", "mine", ".host/extensions/a", "a folder"},
		{".host/extensions", "mine", ".host/extensions", "a file"},
		{".host", "-> .host", ".host", "a link to .host"},
		{".host/.nudge", "mine", ".host/.nudge", "a file"},
		{"tools/clawd.js", "mine", "tools/clawd.js", "a file"},
		{".state/a", "mine", ".state/a", "a file"},
	} {
		w := newWorld(t)
		w.write(t, map[string]string{c.file: c.content})
		before := w.outside(t)
		testkit.WantError(t, w.apply(first, SwitchOptions{}), w.in(c.obstacle)+" is in the way", c.what, "--backup")
		same(t, c.file, w.outside(t), before)
		testkit.Must(t, w.apply(first, SwitchOptions{Backup: true}))
		w.shows(t, first, true)
		equal(t, "backups", w.rescued(t), []string{c.content})
	}
}

func TestBackupReachesAnotherFileSystem(t *testing.T) {
	w := newWorld(t)
	w.write(t, map[string]string{".local/bin/a/.git/x": "mine", ".local/bin/a/link": "-> x"})
	defer disk.Intercept(func(op, path string) error {
		if op == "rename" && strings.Contains(path, "/backups/") && !disk.Exists(path+".partial") {
			return syscall.EXDEV
		}
		return nil
	})()
	testkit.Must(t, w.apply(first, SwitchOptions{Backup: true}))
	equal(t, "backups", w.rescued(t), "[-> x mine]")
	equal(t, "bin", sortedKeys(w.snapshot(t, ".local/bin")), "[a b c]")
}

func TestAnotherProfilesLinkIsNeverMoved(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	h := w.open(t, false)
	for _, path := range []string{".local/bin/a", ".host/extensions/a/below"} {
		spec := w.mustSpec(t, h, set{"a": 5})
		spec.Outward = Outward{Links: map[string]string{w.in(path): "bin/a"}}
		_, err := switchTo(h.Profile(ProjectID(w.in("project"))), spec, SwitchOptions{Backup: true})
		testkit.WantError(t, err, "belongs to the plugins of "+w.in("clawd.hcl"))
	}
	w.shows(t, first, true)
}

func TestWhatTheUserReplacedIsNotRemoved(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	mine := map[string]string{".local/bin/a": "mine", ".local/bin/b": "-> /bin/sh", "tools/clawd.js": "edited", ".host/extensions/b/notes": "mine"}
	w.write(t, mine)
	testkit.WantError(t, w.apply(set{"b": 1}, SwitchOptions{}), w.in(".host/extensions/b")+" is in the way")
	w.mustApply(t, set{})
	for path, content := range mine {
		equal(t, path, w.outside(t)[path], content)
	}
	equal(t, "our link", disk.Exists(w.in(".local/bin/c")), false)
}

func TestMissingPathsAreRepairedInTheSameGeneration(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	before, lost := w.outside(t), []string{w.in(".state/a"), w.in(".local/bin/a"), w.in("tools/clawd.js")}
	for _, path := range lost {
		testkit.Must(t, os.Remove(path))
	}
	h := w.open(t, false)
	c, err := h.Profile(User).Plan(w.mustSpec(t, h, first))
	testkit.Must(t, err)
	equal(t, "change", fmt.Sprint(c.NewGeneration, c.Empty(), c.Repairs), fmt.Sprint(false, false, lost))
	w.mustApply(t, first)
	same(t, "repaired", w.outside(t), before)
}

// OpenClaw's migration renames the host's folder and leaves a link in its place.
func TestOnePlaceUnderTwoNames(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	spec := w.mustSpec(t, h, set{"a": 1})
	at := func(dirs ...string) Spec {
		spec.Outward = Outward{Links: map[string]string{}, Copies: map[string][]byte{}}
		for _, dir := range dirs {
			spec.Links[w.in(dir, "skills/a")], spec.Copies[w.in(dir, "copy")] = "bin/a", []byte(dirs[0])
			spec.Nudges = append(spec.Nudges, w.in(dir, "skills/.nudge"))
		}
		return spec
	}
	mustSwitch(t, h.Profile(User), at("old"))
	testkit.Must(t, errors.Join(os.Rename(w.in("old"), w.in("new")), os.Symlink("new", w.in("old"))))
	for _, dirs := range [][]string{{"new"}, {}, {"old", "new"}, {"old"}} {
		if mustSwitch(t, h.Profile(User), at(dirs...)); len(dirs) > 0 {
			equal(t, "paths", sortedKeys(w.snapshot(t, "new")), "[copy skills skills/.nudge skills/a]")
			equal(t, "link and copy", testkit.Read(t, w.in("new/skills/a"))+testkit.Read(t, w.in("new/copy")), script("a", 1)+dirs[0])
		}
	}
}

func TestTheHomeMayBeReachedThroughALink(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	linked := world(filepath.Join(filepath.Dir(string(w)), "link"))
	testkit.Must(t, os.Symlink(string(w), string(linked)))
	linked.mustApply(t, second)
	w.shows(t, second, true)
	testkit.Must(t, w.rollback(0))
	w.shows(t, first, true)
	equal(t, "damage", w.verify(t), "[]")
}

func TestASpecCannotWriteThroughItsOwnLinks(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	for want, spoil := range map[string]func(*Spec){
		"cannot link":      func(s *Spec) { s.Tree["../x"] = s.Tree["bin/a"] },
		"cannot hold both": func(s *Spec) { s.Tree["extensions/a/x"] = s.Tree["bin/a"] },
		"a file named":     func(s *Spec) { s.Files[".about"] = nil },
		"cannot put":       func(s *Spec) { s.Links["relative"] = "bin/a" },
		"both a folder":    func(s *Spec) { s.StateDirs = []string{w.in(".host/extensions/a/data")} },
		"not in the store": func(s *Spec) { s.Tree["bin/x"] = string(store.Name("x")) },
	} {
		spec := w.mustSpec(t, h, first)
		spoil(&spec)
		_, err := switchTo(h.Profile(User), spec, SwitchOptions{})
		testkit.WantError(t, err, want)
	}
	same(t, "outside", w.outside(t), nil)
}

func TestACancelledSwitchIsUndone(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	c, err := h.Profile(User).Plan(w.mustSpec(t, h, first))
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	res, err := h.Profile(User).Switch(ctx, c, SwitchOptions{Edits: []Edit{w.edit("new/dir/clawd.hcl", "x")}})
	equal(t, "cancelled", res == nil && errors.Is(err, context.Canceled), true)
	same(t, "outside", w.outside(t), nil)

	w.mustApply(t, second)
	_, err = h.Profile(User).Switch(t.Context(), c, SwitchOptions{})
	testkit.WantError(t, err, "another run changed")
}

func TestEditsKeepModesAndLinks(t *testing.T) {
	w := newWorld(t)
	h := w.open(t, false)
	w.write(t, map[string]string{"dotfiles/config": "old", "clawd.hcl": "-> dotfiles/config", "clawd.lock": "-> dotfiles/lock"})
	testkit.Must(t, os.Chmod(w.in("dotfiles/config"), 0o660))
	mustSwitch(t, h.Profile(User), Spec{}, w.edit("clawd.hcl", "new"))
	testkit.Must(t, h.WriteFile(t.Context(), w.edit("clawd.lock", "pins")))
	for _, old := range [][]byte{nil, []byte("old")} {
		testkit.WantError(t, h.WriteFile(t.Context(), Edit{w.in("clawd.hcl"), old, []byte("x")}), "changed while clawd was running")
	}
	same(t, "files", w.outside(t), map[string]string{
		"dotfiles": "folder", "dotfiles/config": "new", "dotfiles/lock": "pins", "clawd.hcl": "-> dotfiles/config", "clawd.lock": "-> dotfiles/lock",
	})
	equal(t, "mode", mode(t, w.in("dotfiles/config")), os.FileMode(0o660))
}

func TestRecoveryKeepsAnEditMadeAfterTheCrash(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	restore := disk.Intercept(func(op, path string) error {
		if op == "rename" && path == w.in("clawd.hcl") {
			return syscall.EIO
		}
		return nil
	})
	testkit.WantError(t, w.apply(second, SwitchOptions{}), "generation 2 is live")
	restore()
	w.write(t, map[string]string{"clawd.hcl": "mine"})
	recovered, err := w.open(t, false).Recover(t.Context())
	equal(t, "recovered", fmt.Sprint(recovered, err), "true <nil>")
	equal(t, "config and lock", testkit.Read(t, w.in("clawd.hcl"))+testkit.Read(t, w.in("clawd.lock")), fmt.Sprint("mine", second))
}

func TestAGenerationThatWasNeverLiveIsNotListed(t *testing.T) {
	s := scenarios()[1]
	clean, w := s.setUp(t), s.setUp(t)
	steps := trace(t, func() error { return s.run(clean) })
	_ = w.disturb(t, s.name, "kill", 1+slices.IndexFunc(steps, func(step string) bool { return strings.HasSuffix(step, "/current") }))
	equal(t, "history", fmt.Sprint(w.history(t)), "[1] 1")
	_, err := w.open(t, false).Profile(User).Get(2)
	equal(t, "not found", errors.Is(err, ErrNoGeneration), true)
}
