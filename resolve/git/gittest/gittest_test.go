package gittest_test

import (
	"os"
	"path/filepath"
	"testing"

	"clawd/resolve/git/gittest"
	"clawd/schema/testkit"
)

func TestGitClonesWhatWasCommitted(t *testing.T) {
	s := gittest.New(t)
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"kept": "1", "gone": "2", "run": "#!/bin/sh\n", ".git/x": "3"})
	_, err := s.CommitDir("o/r", dir)
	testkit.Must(t, err)
	_, err = s.Commit("o/r", map[string]string{"gone": "", `a "b"/link`: "-> ../kept"})
	testkit.Must(t, err)

	clone := filepath.Join(t.TempDir(), "clone")
	_, err = s.Git("o/r", "clone", s.URL+"/o/r.git", clone)
	testkit.Must(t, err)
	if got := testkit.Read(t, clone, `a "b"/link`); got != "1" {
		t.Errorf("the link leads to %q", got)
	}
	if _, err := os.Stat(filepath.Join(clone, "gone")); err == nil {
		t.Error("the deleted file is there")
	}
	if info, err := os.Stat(filepath.Join(clone, "run")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the script is not executable: %v", err)
	}
}
