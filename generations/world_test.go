package generations

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema/testkit"
)

// A world is a user's home directory.
type world string

const dataDir = ".local/share/clawd"

// newWorld prefers memory, where the thousands of syncs in these tests cost nothing.
func newWorld(t testing.TB) world {
	dir, err := os.MkdirTemp("/dev/shm", "clawd-test-")
	if err != nil {
		dir = t.TempDir()
	}
	t.Cleanup(func() { testkit.Must(t, tree.RemoveAll(dir)) })
	return worldIn(t, dir)
}

func worldIn(t testing.TB, dir string) world {
	dir, err := filepath.EvalSymlinks(dir)
	testkit.Must(t, err)
	w := world(filepath.Join(dir, `zoë's "home"`))
	testkit.Must(t, os.Mkdir(string(w), 0o755))
	return w
}

func (w world) in(rel ...string) string { return filepath.Join(string(w), filepath.Join(rel...)) }

func (w world) write(t testing.TB, files map[string]string) {
	t.Helper()
	testkit.Write(t, string(w), files)
}

func (w world) open(t testing.TB, exclusive bool) *Home {
	t.Helper()
	h, err := Open(t.Context(), w.in(dataDir), store.Options{Exclusive: exclusive})
	testkit.Must(t, err)
	t.Cleanup(func() { h.Close() })
	return h
}

// with is one run of clawd.
func (w world) with(exclusive bool, run func(h *Home) error) error {
	h, err := Open(context.Background(), w.in(dataDir), store.Options{Exclusive: exclusive})
	if err != nil {
		return err
	}
	defer h.Close()
	return run(h)
}

func (w world) locked(run func(h *Home, p *Profile) error) error {
	return w.with(false, func(h *Home) error {
		unlock, err := h.Profile(User).Lock(context.Background())
		if err != nil {
			return err
		}
		defer unlock()
		return run(h, h.Profile(User))
	})
}

// A set maps plugins to versions. An odd version's extension is a link and an even
// one's is a folder of links, and a multiple of 3 links to another target.
type set map[string]int

func libEntry(name string, version int) store.Entry {
	return store.Name(name+"-lib", fmt.Sprint(version))
}

func pluginEntry(name string, version int) store.Entry { return store.Name(name, fmt.Sprint(version)) }

func script(name string, version int) string {
	return fmt.Sprintf("#!/bin/sh\necho %s %d\n", name, version)
}

func (w world) spec(h *Home, plugins set) (Spec, error) {
	spec := Spec{ConfigPath: w.in("clawd.hcl"), Tree: map[string]string{}, Files: map[string][]byte{"clawd.lock": []byte(fmt.Sprint(plugins))}}
	spec.Links, spec.Copies = map[string]string{}, map[string][]byte{}
	for _, name := range sortedKeys(plugins) {
		version := plugins[name]
		text, e, lib := []byte(script(name, version)), pluginEntry(name, version), libEntry(name, version)
		_, err := h.Store.Write(context.Background(), e, func(w *tree.Writer) (store.Info, error) {
			if _, err := h.Store.Write(context.Background(), lib, func(w *tree.Writer) (store.Info, error) {
				return store.Info{}, w.Bytes("run", true, text)
			}); err != nil {
				return store.Info{}, err
			}
			return store.Info{Refs: []store.Entry{lib}}, w.Link("run", h.Store.Path(lib)+"/run")
		})
		if err != nil {
			return spec, err
		}
		spec.Tree["bin/"+name], spec.Links[w.in(".local/bin", name)] = string(e)+"/run", "bin/"+name
		inner := "extensions/" + name
		if version%3 == 0 {
			inner = "native/" + name
		}
		if spec.Tree[inner] = string(e); version%2 == 1 {
			spec.Links[w.in(".host/extensions", name)] = inner
		} else {
			spec.Links[w.in(".host/extensions", name, "run")] = inner + "/run"
		}
		spec.StateDirs = append(spec.StateDirs, w.in(".state", name))
		spec.Copies[w.in("tools/clawd.js")], spec.Nudges = []byte(fmt.Sprint(plugins)), []string{w.in(".host/.nudge")}
	}
	return spec, nil
}

func switchTo(p *Profile, spec Spec, opt SwitchOptions) (*Result, error) {
	c, err := p.Plan(spec)
	if err != nil {
		return nil, err
	}
	return p.Switch(context.Background(), c, opt)
}

func (w world) edit(name, text string) Edit {
	old, _ := os.ReadFile(w.in(name))
	return Edit{Path: w.in(name), Old: old, New: []byte(text)}
}

func (w world) apply(plugins set, opt SwitchOptions) error {
	return w.locked(func(h *Home, p *Profile) error {
		spec, err := w.spec(h, plugins)
		if err != nil {
			return err
		}
		opt.Edits = []Edit{w.edit("clawd.hcl", fmt.Sprint(plugins)), w.edit("clawd.lock", fmt.Sprint(plugins))}
		_, err = switchTo(p, spec, opt)
		return err
	})
}

func (w world) mustApply(t testing.TB, sets ...set) {
	t.Helper()
	for _, plugins := range sets {
		testkit.Must(t, w.apply(plugins, SwitchOptions{}))
	}
}

// rollback goes to the previous generation if n is 0.
func (w world) rollback(n int) error {
	return w.locked(func(_ *Home, p *Profile) error {
		to, err := p.Previous()
		if n != 0 {
			to, err = p.Get(n)
		}
		if err != nil {
			return err
		}
		c, err := p.PlanRollback(to)
		if err == nil {
			_, err = p.Switch(context.Background(), c, SwitchOptions{})
		}
		return err
	})
}

func (w world) gc(opt GCOptions) (res *GCResult, err error) {
	err = w.with(true, func(h *Home) error {
		res, err = h.GC(context.Background(), opt)
		return err
	})
	return res, err
}

func (w world) history(t testing.TB) (numbers []int, current int) {
	t.Helper()
	testkit.Must(t, w.with(false, func(h *Home) error {
		all, err := h.Profile(User).List()
		for _, g := range all {
			numbers = append(numbers, g.Number)
		}
		current, _ = h.Profile(User).currentNumber()
		return err
	}))
	return numbers, current
}

// snapshot describes every path below rel, without following links.
func (w world) snapshot(t testing.TB, rel string, skip ...string) map[string]string {
	t.Helper()
	all := map[string]string{}
	testkit.Must(t, filepath.WalkDir(w.in(rel), func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(w.in(rel), path)
		switch {
		case err != nil && name == ".":
			return nil
		case err != nil:
			return err
		case len(skip) > 0 && name == skip[0]:
			return fs.SkipDir
		case entry.IsDir():
			all[name] = "folder"
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(path)
			all[name] = "-> " + strings.TrimPrefix(target, string(w))
		default:
			all[name] = testkit.Read(t, path)
		}
		return nil
	}))
	delete(all, ".")
	return all
}

// outside is all that the user and the hosts have.
func (w world) outside(t testing.TB) map[string]string {
	t.Helper()
	all := w.snapshot(t, ".", ".local/share")
	if delete(all, ".local"); all[".host/.nudge"] != "" {
		all[".host/.nudge"] = "nudge"
	}
	return all
}

// shows fails unless the links that resolve are those of the plugins, all of
// them. An extension that is changing its shape may be missing.
func (w world) shows(t testing.TB, plugins set, settled bool) {
	t.Helper()
	have, want := map[string]string{}, map[string]string{}
	for _, name := range []string{"a", "b", "c", "d"} {
		for _, rel := range []string{".local/bin/" + name, ".host/extensions/" + name + "/run"} {
			data, _ := os.ReadFile(w.in(rel))
			if strings.HasPrefix(string(data), "#!") {
				have[rel] = string(data)
			}
			if version := plugins[name]; version > 0 && (settled || have[rel] != "" || !strings.HasSuffix(rel, "run")) {
				want[rel] = script(name, version)
			}
		}
	}
	same(t, "what the hosts see", have, want)
}

func same(t testing.TB, what string, have, want map[string]string) {
	t.Helper()
	if maps.Equal(have, want) {
		return
	}
	for _, key := range sortedSet(append(sortedKeys(have), sortedKeys(want)...)) {
		if have[key] != want[key] {
			t.Errorf("%s: %s is %q, want %q", what, key, have[key], want[key])
		}
	}
	t.Fatalf("%s differs", what)
}

func equal(t testing.TB, what string, have, want any) {
	t.Helper()
	if fmt.Sprint(have) != fmt.Sprint(want) {
		t.Fatalf("%s: %v, want %v", what, have, want)
	}
}

func (w world) verify(t testing.TB) (found []Damage) {
	t.Helper()
	testkit.Must(t, w.with(false, func(h *Home) (err error) {
		found, err = h.Verify(context.Background())
		return err
	}))
	return found
}
