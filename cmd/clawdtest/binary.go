// Package clawdtest runs the real clawd binary for tests, in a scratch home
// whose git settings send github: sources to a loopback server.
package clawdtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "clawd/cmd" // so that a change to clawd makes go test run these tests again
	"clawd/schema/testkit"
)

var binaries struct {
	sync.Mutex
	dir   string
	built map[string]string
}

// Main is the TestMain of a package that calls Binary.
func Main(m *testing.M) {
	code := m.Run()
	if binaries.dir != "" {
		os.RemoveAll(binaries.dir)
	}
	os.Exit(code)
}

// Binary builds clawd with the given flags, once for all tests, and returns its path.
func Binary(t testing.TB, flags ...string) string {
	t.Helper()
	binaries.Lock()
	defer binaries.Unlock()
	if binaries.dir == "" {
		dir, err := os.MkdirTemp("", "clawd-test-")
		testkit.Must(t, err)
		binaries.dir, binaries.built = dir, map[string]string{}
	}
	key := strings.Join(flags, " ")
	if path, ok := binaries.built[key]; ok {
		return path
	}
	path := filepath.Join(binaries.dir, fmt.Sprint(len(binaries.built)), "clawd")
	args := append(append([]string{"build", "-o", path}, flags...), "clawd/cmd/clawd")
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	binaries.built[key] = path
	return path
}

var goEnv = sync.OnceValues(func() ([]string, error) {
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	return strings.Split(strings.TrimSpace(string(out)), "\n"), err
})

// Env returns the whole environment of a user with this home. It has clawd, Go and
// the system's commands, and shares Go's caches so that builds are quick.
func Env(t testing.TB, home, gitURL string) []string {
	t.Helper()
	goDirs, err := goEnv()
	testkit.Must(t, err)
	path := []string{filepath.Join(home, ".local/bin"), filepath.Dir(Binary(t)), filepath.Join(goDirs[0], "bin"), "/usr/bin", "/bin"}
	return []string{
		"HOME=" + home, "PATH=" + strings.Join(path, ":"),
		"GOCACHE=" + goDirs[1], "GOMODCACHE=" + goDirs[2], "GOPROXY=off", "GOTOOLCHAIN=local",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url." + gitURL + "/.insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/",
	}
}
