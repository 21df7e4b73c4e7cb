package clawdtest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clawd/generations/tree"
	"clawd/resolve/git/gittest"
	"clawd/schema/testkit"
)

// User is someone with an empty home, and a git server that stands in for GitHub.
type User struct {
	Home   string
	Binary string
	Env    []string
	Git    *gittest.Server
}

// NewUser returns one for the length of a test.
func NewUser(t testing.TB) *User {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, tree.RemoveAll(dir)) })
	u := &User{Home: filepath.Join(dir, "home"), Binary: Binary(t), Git: gittest.New(t)}
	u.Env = Env(t, u.Home, u.Git.URL)
	testkit.Must(t, os.Mkdir(u.Home, 0o755))
	return u
}

// Path returns a path in the home.
func (u *User) Path(rel ...string) string { return filepath.Join(append([]string{u.Home}, rel...)...) }

// Write creates files in the home, as testkit.Write does.
func (u *User) Write(t testing.TB, files map[string]string) {
	t.Helper()
	testkit.Write(t, u.Home, files)
}

// Config writes the user's config.
func (u *User) Config(t testing.TB, text string) {
	t.Helper()
	u.Write(t, map[string]string{".config/clawd/clawd.hcl": text})
}

// Publish commits to github:acme/<repo> and returns the commit.
func (u *User) Publish(t testing.TB, repo string, files map[string]string) string {
	t.Helper()
	rev, err := u.Git.Commit("acme/"+repo, files)
	testkit.Must(t, err)
	return rev
}

// Command returns a command that runs in the home: clawd, or one that it installed.
func (u *User) Command(name string, args ...string) *exec.Cmd {
	if name == "clawd" {
		name = u.Binary
	} else if !filepath.IsAbs(name) {
		name = u.Path(".local/bin", name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = u.Home, u.Env
	return cmd
}

// Run returns all that a Command prints, and ends the test if it fails.
func (u *User) Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := u.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, out)
	}
	return string(out)
}

// Plugin returns the files of a plugin whose command, skill and settings all tell its version.
func Plugin(name, version string) map[string]string {
	return map[string]string{
		"plugin.json": fmt.Sprintf(`{"name": %q, "skills": ["./skills/%[1]s"], "bin": {%[1]q: "./bin/%[1]s"}, "needs": {"stateDirs": [".config/%[1]s"]}}`, name),
		"bin/" + name: fmt.Sprintf("#!/bin/sh\necho %s %s \"$@\"\n", name, version),
		"skills/" + name + "/SKILL.md": fmt.Sprintf(
			"---\nname: %s\ndescription: Use %[1]s %s.\nmetadata: {\"clawdbot\": {\"requires\": {\"bins\": [%[1]q]}}}\n---\nRun %[1]s %[2]s.\n", name, version),
		"config/defaults.json": fmt.Sprintf(`{"version": %q}`, version),
	}
}

// Listing describes every file, link and folder under dir, one to a line, less the subtrees that skip names.
func Listing(dir string, skip ...string) (string, error) {
	var b strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := filepath.Rel(dir, path)
		for _, pattern := range skip {
			if ok, _ := filepath.Match(pattern, rel); ok && entry.IsDir() {
				return filepath.SkipDir
			} else if ok {
				return nil
			}
		}
		switch {
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			fmt.Fprintf(&b, "%s -> %s\n", rel, target)
			return err
		case entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			fmt.Fprintf(&b, "%s %.6x\n", rel, sha256.Sum256(data))
			return err
		}
		fmt.Fprintf(&b, "%s/\n", rel)
		return nil
	})
	return b.String(), err
}

// Visible is the Listing of what a run that fails must leave as it was: all of
// a home but clawd's own folder, and the live generation's number.
func Visible(home string) (string, error) {
	listing, err := Listing(home, ".local/share")
	current, _ := os.Readlink(filepath.Join(home, ".local/share/clawd/profiles/user/current")) // there may be none
	return strings.Replace(listing, ".local/\n", "", 1) + "current " + current, err
}
