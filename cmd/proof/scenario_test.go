package proof

import (
	"os"
	"strings"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// A scenario is a run that changes the disk, and the home that it starts in.
type scenario struct {
	name, command string
	setUp         func(t testing.TB, u user)
	rescued       string // a text of the user's that must outlive the run
}

func scenarios() []scenario {
	fresh := func(t testing.TB, u user) {
		u.release(t, "alpha", "v1")
		u.Config(t, allHosts+plugins("alpha"))
	}
	installed := func(t testing.TB, u user) {
		u.release(t, "alpha", "v1")
		u.release(t, "beta", "v1")
		u.Config(t, allHosts+plugins("alpha", "beta"))
		u.clawd(t, "apply")
	}
	// One plugin moves, one goes, and one comes from a folder.
	edited := func(t testing.TB, u user) {
		installed(t, u)
		rev := u.release(t, "alpha", "v2")
		testkit.Write(t, u.Path("gamma"), clawdtest.Plugin("gamma", "v1"))
		u.Config(t, allHosts+`plugin "alpha" { source = "github:acme/alpha?rev=`+rev+`" }
plugin "gamma" {
  source = "path:~/gamma"
  env    = { MODE = "quiet" }
}
`)
	}
	upgraded := func(t testing.TB, u user) {
		edited(t, u)
		u.clawd(t, "apply")
	}
	return []scenario{
		{name: "first apply", command: "apply", setUp: fresh},
		{name: "upgrade", command: "apply", setUp: edited},
		{name: "add with backup", command: "add github:acme/beta --backup", rescued: "my own notes", setUp: func(t testing.TB, u user) {
			fresh(t, u)
			u.clawd(t, "apply")
			u.release(t, "beta", "v1")
			u.Write(t, files{"clawd/skills/beta/notes.txt": "my own notes"})
		}},
		{name: "rollback", command: "rollback 1", setUp: upgraded},
		{name: "lock update", command: "lock update", setUp: func(t testing.TB, u user) {
			installed(t, u)
			u.release(t, "alpha", "v2")
		}},
		{name: "gc", command: "gc --keep 1", rescued: "a skill's data", setUp: func(t testing.TB, u user) {
			installed(t, u)
			u.Write(t, files{"clawd/skills/beta/data.txt": "a skill's data"})
			u.clawd(t, "remove", "beta")
		}},
	}
}

// building is apart from the others, as a build's own writes are no steps of clawd's.
func building() scenario {
	return scenario{name: "build", command: "apply", setUp: func(t testing.TB, u user) {
		u.Publish(t, "made", files{"plugin.json": `{"name": "made", "bin": {"made": "bin/made"}, "build": {"script": [
			"mkdir -p bin", "for i in 1 2 3 4 5 6; do echo '#!/bin/sh' | cat >> bin/made; done", "chmod +x bin/made"
		]}}`})
		u.Config(t, plugins("made"))
	}}
}

// A trial repeats a scenario, and knows the home before and after an undisturbed run.
type trial struct {
	scenario
	user
	args     []string
	reset    func(testing.TB)
	old, new state
	store    string // its listing afterwards
}

type state struct{ shown, visible, config, lock string }

func (u user) state(t testing.TB) state {
	lock, _ := os.ReadFile(u.Path(lockFile)) // there is none before the first run
	return state{u.shown(t), u.visible(t), testkit.Read(t, u.Path(configFile)), string(lock)}
}

func newTrial(t testing.TB, u user, s scenario) *trial {
	s.setUp(t, u)
	r := &trial{scenario: s, user: u, args: strings.Fields(s.command), reset: u.save(t), old: u.state(t)}
	u.clawd(t, r.args...)
	r.new, r.store = u.state(t), r.entries(t)
	return r
}

// entries lists the store, and each marker's name.
func (r *trial) entries(t testing.TB) string {
	listing, err := clawdtest.Listing(r.Path(dataDir, "store"))
	testkit.Must(t, err)
	markers, err := os.ReadDir(r.Path(dataDir, "valid"))
	testkit.Must(t, err)
	for _, marker := range markers {
		listing += "valid " + marker.Name() + "\n"
	}
	return listing
}

// check judges the home after a run that was disturbed, and then after the next run.
func (r *trial) check(t testing.TB, out string, code int) {
	t.Helper()
	now := r.state(t)
	switch {
	case code == 0:
		same(t, "the home after a run that succeeded", now.visible, r.new.visible)
	case code > 1:
		t.Fatalf("exit code %d:\n%s", code, out)
	case strings.Contains(out, "Nothing was changed"):
		same(t, "the home after a run that says it changed nothing", now.visible, r.old.visible)
	}
	if now.shown != r.old.shown {
		same(t, "what the hosts see, which is not the old generation,", now.shown, r.new.shown)
	}
	if now.config != r.old.config {
		same(t, "the config", now.config, r.new.config)
	}
	if now.lock != r.old.lock {
		same(t, "the lockfile", now.lock, r.new.lock)
	}

	r.clawd(t, r.args...)
	same(t, "the home after the next run", r.visible(t), r.new.visible)
	same(t, "what the hosts see after the next run", r.shown(t), r.new.shown)
	same(t, "the store after the next run", r.entries(t), r.store)
	if r.rescued != "" {
		if copies := holders(t, r.Home, r.rescued); len(copies) != 1 || !strings.Contains(copies[0], "/backups/") {
			t.Fatalf("%q is in %q, want one copy in the backups", r.rescued, copies)
		}
	}
}
