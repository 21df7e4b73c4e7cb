package generations

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"clawd/generations/disk"
	"clawd/generations/store"
	"clawd/schema/testkit"
)

func inStore(e store.Entry, rel ...string) string {
	return filepath.Join(dataDir, "store", string(e), filepath.Join(rel...))
}

func TestGCKeepsEveryProfilesCurrentAndRecent(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, set{"a": 1}, set{"a": 2}, set{"a": 3}, set{"a": 4})
	testkit.Must(t, w.rollback(1))
	h := w.open(t, false)
	source := w.mustSpec(t, h, set{"b": 1, "c": 1})
	mustSwitch(t, h.Profile(ProjectID("/a/project")), Spec{Tree: map[string]string{"bin/b": source.Tree["bin/b"]}, Roots: []store.Entry{pluginEntry("c", 1)}})
	temp, err := h.Store.TempDir()
	testkit.Must(t, errors.Join(err, h.Store.SetAlias("dead", libEntry("a", 2)), h.Store.SetAlias("live", libEntry("a", 1))))
	oldLog, newLog := h.Store.LogPath(libEntry("a", 1)), h.Store.LogPath(libEntry("a", 2))
	testkit.Must(t, errors.Join(os.WriteFile(oldLog, nil, 0o644), os.WriteFile(newLog, nil, 0o644), os.Chtimes(oldLog, time.Time{}, time.Unix(1, 0))))
	_, err = h.GC(t.Context(), GCOptions{})
	equal(t, "gc in a shared store", err, store.ErrShared)
	h.Close()

	var young, dry *GCResult
	equal(t, "steps of a dry run", trace(t, func() (err error) {
		young, _ = w.gc(GCOptions{OlderThan: 24 * time.Hour, DryRun: true})
		dry, err = w.gc(GCOptions{Keep: 1, DryRun: true})
		return err
	}), "[]")
	equal(t, "young generations", young.Generations, "map[]")
	res, err := w.gc(GCOptions{Keep: 1})
	testkit.Must(t, err)
	equal(t, "the dry run's result", dry, res)
	equal(t, "generations", res.Generations, "map[user:[2 3]]")
	equal(t, "entries", res.Entries, sortedSet([]store.Entry{pluginEntry("a", 2), pluginEntry("a", 3), libEntry("a", 2), libEntry("a", 3)}))
	equal(t, "freed, temp, logs, aliases", fmt.Sprint(res.Freed > 0, disk.Exists(temp), disk.Exists(oldLog), disk.Exists(newLog), len(w.snapshot(t, dataDir+"/aliases"))), "true false false true 1")
	equal(t, "damage", w.verify(t), "[]")
}

func TestGCWorksOnAFullDisk(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first, second)
	testkit.Must(t, w.rollback(0))
	testkit.Must(t, w.disturb(t, "gc", "full", 1))
	w.mustApply(t, second)
	equal(t, "history", fmt.Sprint(w.history(t)), "[1 3] 3")
}

func TestVerifyTellsKindsOfDamageApartAndDiscardClearsThem(t *testing.T) {
	w := newWorld(t)
	live := set{"a": 1, "b": 1, "c": 1}
	w.mustApply(t, set{"d": 1}, live)
	w.write(t, map[string]string{
		inStore(libEntry("a", 1), "data/notes"):        "notes",
		inStore(libEntry("b", 1), "run"):               "edited",
		inStore(libEntry("b", 1), "new"):               "new",
		dataDir + "/store/stray":                       "stray",
		dataDir + "/profiles/user/generations/2/bin/a": "-> /bin/sh",
	})
	testkit.Must(t, errors.Join(os.Remove(w.in(inStore(libEntry("c", 1), "run"))), os.RemoveAll(w.in(inStore(libEntry("d", 1))))))
	found := w.verify(t)
	var lines []string
	for _, d := range found {
		lines = append(lines, fmt.Sprintf("%s %s %v %d %v;", d.Kind, d.Entry.Label(), d.Files, d.Lost, d.Generations[User]))
	}
	equal(t, "damage", sortedSet(lines), "[broken  [bin/a] 0 [2]; changed b-lib [run] 0 [2]; changed c-lib [] 1 [2]; "+
		"foreign  [stray] 0 []; foreign a-lib [data] 0 [2]; foreign b-lib [new] 0 [2]; missing d-lib [] 0 [1];]")
	testkit.WantError(t, w.rollback(1), "generation 1 cannot be used", "d-lib is missing")

	testkit.Must(t, w.with(true, func(h *Home) error {
		_, err := h.Discard(t.Context(), found)
		equal(t, "a stays valid, and b does not", fmt.Sprint(h.Store.Has(libEntry("a", 1)), h.Store.Has(libEntry("b", 1))), "true false")
		testkit.Must(t, errors.Join(err, h.Store.Remove(pluginEntry("b", 1), pluginEntry("c", 1))))
		w.mustSpec(t, h, live)
		dropped, err := h.DropBroken(t.Context())
		equal(t, "dropped", dropped, "map[user:[1]]")
		return err
	}))
	equal(t, "backups", w.rescued(t), "[-> /bin/sh edited new notes stray]")
	equal(t, "damage", w.verify(t), "[]")
	w.shows(t, live, true)
}

func TestAnUnreadableGenerationCanBeRepaired(t *testing.T) {
	for _, name := range []string{aboutFile, manifestFile} {
		w := newWorld(t)
		w.mustApply(t, first)
		w.write(t, map[string]string{dataDir + "/profiles/user/generations/1/" + name: "torn"})
		testkit.WantError(t, w.apply(first, SwitchOptions{}), "cannot read generation 1", "verify --repair")
		_, err := w.gc(GCOptions{})
		testkit.WantError(t, err, "cannot read generation 1")
		found := w.verify(t)
		testkit.Must(t, w.with(true, func(h *Home) error { _, err := h.Discard(t.Context(), found); return err }))
		w.shows(t, first, true)
		w.mustApply(t, first)
		equal(t, "history", fmt.Sprint(w.history(t)), "[2] 2")
	}
}

func TestUninstallLeavesOnlyWhatIsTheUsers(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first, second)
	w.write(t, map[string]string{dataDir + "/cache/go/mod/x/y": "read-only", ".state/a/data": "state"})
	testkit.Must(t, os.Chmod(w.in(dataDir, "cache/go/mod/x"), 0o555))
	h := w.open(t, true)
	equal(t, "steps of a dry run", trace(t, func() error { _, err := h.Uninstall(t.Context(), true); return err }), "[]")
	res, err := h.Uninstall(t.Context(), false)
	testkit.Must(t, err)
	equal(t, "removed, state dirs, kept", fmt.Sprint(len(res.Removed), len(res.StateDirs), res.Kept), "8 4 []")
	equal(t, "left", sortedKeys(w.snapshot(t, ".")), "[.state .state/a .state/a/data .state/b .state/c .state/d clawd.hcl clawd.lock]")
}

func TestUninstallKeepsBackupsAndReplacedPaths(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	w.write(t, map[string]string{inStore(libEntry("a", 1), "notes"): "notes", ".local/bin/a": "mine"})
	h := w.open(t, true)
	res, err := h.Uninstall(t.Context(), false)
	testkit.Must(t, errors.Join(err, h.Close()))
	equal(t, "kept", res.Kept, []string{w.in(".local/bin/a"), w.in(dataDir, "backups")})
	equal(t, "backups", w.rescued(t), "[notes]")
	equal(t, "still a home", Exists(h.Dir), false)
	w.mustApply(t, set{"b": 1})
}
