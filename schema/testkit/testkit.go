// Package testkit has the helpers that the tests of every package share.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clawd/schema"
)

// Missing skips a test that needs something which this machine lacks. Where
// CLAWD_TEST_NO_SKIP is set, as in CI, it fails the test instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CLAWD_TEST_NO_SKIP") != "" {
		t.Fatalf("needs %s, and CLAWD_TEST_NO_SKIP is set", what)
	}
	t.Skipf("needs %s; .ci/run installs it", what)
}

// Need returns the path of a command, and calls Missing if there is none.
func Need(t testing.TB, command string) string {
	t.Helper()
	path, err := exec.LookPath(command)
	if err != nil {
		Missing(t, command)
	}
	return path
}

// Write creates files under dir. Content that starts with "#!" makes an
// executable, and "-> target" makes a link.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.RemoveAll(path))
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case isLink:
			Must(t, os.Symlink(target, path))
		case strings.HasPrefix(content, "#!"):
			Must(t, os.WriteFile(path, []byte(content), 0o755))
		default:
			Must(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// Read returns a file's content.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Must(t, err)
	return string(data)
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError ends the test unless err's text has every part.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	var text strings.Builder
	for _, problem := range schema.Problems(err) {
		text.WriteString(problem.Error() + "\n")
	}
	for _, part := range parts {
		if !strings.Contains(text.String(), part) {
			t.Fatalf("the error lacks %q:\n%s", part, &text)
		}
	}
}
