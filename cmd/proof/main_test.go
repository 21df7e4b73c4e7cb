// Package proof tests the promises of docs/architecture.md and docs/security.md
// through the real binary, one promise to a file.
package proof

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"clawd/cmd/clawdtest"
	"clawd/generations/tree"
	"clawd/resolve/git/gittest"
	"clawd/schema/testkit"
)

func TestMain(m *testing.M) { clawdtest.Main(m) }

const (
	dataDir    = ".local/share/clawd"
	configFile = ".config/clawd/clawd.hcl"
	lockFile   = ".config/clawd/clawd.lock"

	allHosts = `host "clawdbot" {}
host "openclaw" {}
host "clusterspace" {}
`
)

type files = map[string]string

// count prints a figure that docs/security.md quotes.
func count(t testing.TB, n int, what string) {
	t.Helper()
	t.Logf("count: %d %s", n, what)
}

// plugins returns a config that takes each name from github:acme.
func plugins(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, "plugin %q { source = \"github:acme/%[1]s\" }\n", name)
	}
	return text.String()
}

type user struct{ *clawdtest.User }

func newUser(t testing.TB) user { return user{clawdtest.NewUser(t)} }

// newQuickUser is for thousands of runs. Its home is in memory where programs can
// run from there, so that a sync costs nothing, and its server repeats its answers.
func newQuickUser(t testing.TB) user {
	u := newUser(t)
	u.Git.SetHook(gittest.Replay(u.Git))
	dir, err := os.MkdirTemp("/dev/shm", "clawd-test-")
	if err != nil {
		return u
	}
	t.Cleanup(func() { testkit.Must(t, tree.RemoveAll(dir)) })
	testkit.Must(t, os.Mkdir(dir+"/home", 0o755))
	testkit.Write(t, dir, files{"probe": "#!/bin/sh\n"})
	if err := exec.Command(dir + "/probe").Run(); !errors.Is(err, fs.ErrPermission) {
		u.moveTo(t, dir+"/home")
	}
	return u
}

func (u user) moveTo(t testing.TB, home string) {
	u.Home, u.Env = home, clawdtest.Env(t, home, u.Git.URL)
}

// with returns the same user with more variables.
func (u user) with(env ...string) user {
	other := *u.User
	other.Env = slices.Concat(u.Env, env)
	return user{&other}
}

func (u user) release(t testing.TB, name, version string) (rev string) {
	t.Helper()
	return u.Publish(t, name, clawdtest.Plugin(name, version))
}

func (u user) clawd(t testing.TB, args ...string) string {
	t.Helper()
	return u.Run(t, "clawd", args...)
}

// try runs clawd, and returns what it printed and its exit code: -1 if a signal ended it.
func (u user) try(t testing.TB, args ...string) (out string, code int) {
	t.Helper()
	return outcome(t, u.Command("clawd", args...))
}

func outcome(t testing.TB, cmd *exec.Cmd) (out string, code int) {
	t.Helper()
	data, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(data), cmd.ProcessState.ExitCode()
}

// refused requires that a run exits with 1 and changes nothing.
func (u user) refused(t testing.TB, args ...string) string {
	t.Helper()
	before := u.visible(t)
	out, code := u.try(t, args...)
	if code != 1 {
		t.Fatalf("clawd %s exited with %d, want 1:\n%s", strings.Join(args, " "), code, out)
	}
	same(t, "the home after a refusal", u.visible(t), before)
	return out
}

func (u user) json(t testing.TB, into any, args ...string) {
	t.Helper()
	out, err := u.Command("clawd", append(args, "--json")...).Output()
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(out, into))
}

func (u user) visible(t testing.TB) string {
	t.Helper()
	listing, err := clawdtest.Visible(u.Home)
	testkit.Must(t, err)
	return listing
}

// shown is what the hosts and the shell get: the content behind each link that resolves.
func (u user) shown(t testing.TB) string {
	t.Helper()
	var all strings.Builder
	var walk func(rel string, linked bool)
	walk = func(rel string, linked bool) {
		entries, err := os.ReadDir(u.Path(rel))
		testkit.Must(t, err)
		for _, entry := range entries {
			child, linked := filepath.Join(rel, entry.Name()), linked || entry.Type() == fs.ModeSymlink
			switch info, err := os.Stat(u.Path(child)); {
			case err != nil || child == dataDir:
			case info.IsDir():
				walk(child, linked)
			case linked:
				fmt.Fprintf(&all, "%s %q\n", child, testkit.Read(t, u.Path(child)))
			}
		}
	}
	walk(".", false)
	return all.String()
}

// save copies the home, and returns the function that puts it back.
func (u user) save(t testing.TB) (restore func(testing.TB)) {
	t.Helper()
	return unpacker(u.Home, pack(t, u.Home))
}

// same reports the lines that two listings do not share.
func same(t testing.TB, what, have, want string) {
	t.Helper()
	if have != want {
		t.Fatalf("%s differs:\n%s", what, udiff.Unified("want", "have", want+"\n", have+"\n"))
	}
}

// says requires each part, however the terminal layout wraps it.
func says(t testing.TB, out string, parts ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(out), " ")
	for _, part := range parts {
		if !strings.Contains(flat, part) {
			t.Fatalf("the output lacks %q:\n%s", part, out)
		}
	}
}

// holders returns the files and links under dir that hold a text.
func holders(t testing.TB, dir, text string) (paths []string) {
	t.Helper()
	for _, f := range pack(t, dir) {
		if strings.Contains(f.data, text) {
			paths = append(paths, f.rel)
		}
	}
	return paths
}

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: A skill.\n---\nUse " + name + ".\n"
}
