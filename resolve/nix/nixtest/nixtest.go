// Package nixtest runs the installed Nix for tests and benchmarks: without root,
// a daemon or a binary cache, and with its store in a scratch folder.
package nixtest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clawd/generations/tree"
	"clawd/resolve/proc"
	"clawd/schema/testkit"
)

// Nix is a scratch installation.
type Nix struct {
	Dir string
	// Env has the NIX_* variables and XDG_CACHE_HOME, as NAME=value.
	Env []string
}

// Setup makes an installation in dir. Nix leaves read-only folders there, so
// remove it with [tree.RemoveAll].
func Setup(dir string) (*Nix, error) {
	if err := os.MkdirAll(filepath.Join(dir, "conf"), 0o755); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(dir) // Nix refuses a store behind a link
	if err != nil {
		return nil, err
	}
	for name, content := range map[string]string{
		"registry.json": `{"version":2,"flakes":[]}`,
		"nix.conf": "experimental-features = nix-command flakes\nsandbox = false\nbuild-users-group =\nsubstituters =\n" +
			"gc-reserved-space = 0\nflake-registry = " + dir + "/conf/registry.json\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, "conf", name), []byte(content), 0o644); err != nil {
			return nil, err
		}
	}
	return &Nix{Dir: dir, Env: []string{
		"NIX_REMOTE=local",
		"NIX_CONF_DIR=" + dir + "/conf",
		"NIX_STORE_DIR=" + dir + "/store",
		"NIX_STATE_DIR=" + dir + "/state",
		"NIX_LOG_DIR=" + dir + "/log",
		"XDG_CACHE_HOME=" + dir + "/cache",
	}}, nil
}

// New makes an installation that lasts as long as the test, which needs Nix.
func New(t testing.TB) *Nix {
	t.Helper()
	testkit.Need(t, "nix")
	n, err := Setup(filepath.Join(t.TempDir(), "nix"))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, tree.RemoveAll(n.Dir)) })
	return n
}

// Command returns one of Nix's commands, set to use the installation.
func (n *Nix) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, name, args...)
	cmd.Env = append(append(proc.Keep("PATH"), "HOME="+n.Dir), n.Env...)
	return cmd
}

// Use makes it the installation that the code under test finds, and gives the test a scratch HOME.
func (n *Nix) Use(t testing.TB) {
	t.Setenv("HOME", n.Dir)
	for _, variable := range n.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}
