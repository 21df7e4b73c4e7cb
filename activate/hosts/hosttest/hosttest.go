// Package hosttest runs the real hosts for tests, each with a scratch home and
// no network, and a stand-in for ClusterSpace's plugin loader.
package hosttest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"testing"

	"clawd/resolve/proc"
	"clawd/schema/testkit"
)

// installed returns a path under the folder that .ci/install fills, and whether it exists.
func installed(rel ...string) (string, bool) {
	dir := os.Getenv("CLAWD_TEST_TOOLS")
	if me, err := user.Current(); dir == "" && err == nil { // not $HOME, which tests move
		dir = filepath.Join(me.HomeDir, ".cache", "clawd-test")
	}
	path := filepath.Join(dir, filepath.Join(rel...))
	_, err := os.Stat(path)
	return path, err == nil
}

// Node returns the Node that .ci/install set up, or else the one on the PATH.
func Node(t testing.TB) string {
	t.Helper()
	return Tool(t, "node")
}

// Tool returns a command that .ci/install provides, or else the one on PATH.
func Tool(t testing.TB, command string) string {
	t.Helper()
	if path, ok := installed("bin", command); ok {
		return path
	}
	return testkit.Need(t, command)
}

// Package returns the folder of the npm package "clawdbot" or "openclaw".
func Package(t testing.TB, kind string) string {
	t.Helper()
	if _, ok := installed(kind, ".installed"); !ok {
		testkit.Missing(t, "the real "+kind)
	}
	dir, _ := installed(kind, "node_modules", kind)
	return dir
}

// Host is the real Clawdbot or OpenClaw.
type Host struct {
	Kind string
	Home string
	// Env is its whole environment. The PATH has ~/.local/bin and the system's folders.
	Env []string

	unshare []string
	program []string
}

// Real returns the host "clawdbot" or "openclaw" with the given home. With -short it skips the test.
func Real(t testing.TB, kind, home string) *Host {
	t.Helper()
	if testing.Short() {
		t.Skip("the real hosts take seconds to start")
	}
	entry := "openclaw.mjs"
	if kind == "clawdbot" {
		entry = "dist/entry.js"
	}
	h := &Host{Kind: kind, Home: home, program: []string{Node(t), filepath.Join(Package(t, kind), entry)}}
	h.unshare = []string{testkit.Need(t, "unshare"), "--net"}
	if os.Geteuid() != 0 {
		h.unshare = append(h.unshare, "--map-root-user")
	}
	if h.isolated(t, "true").Run() != nil {
		testkit.Missing(t, "permission to make a network namespace")
	}
	h.Env = []string{"HOME=" + home, "TMPDIR=" + t.TempDir(), "NO_COLOR=1", "PATH=" + home + "/.local/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"}
	return h
}

// isolated returns a command that has no network and ends with the test.
func (h *Host) isolated(t testing.TB, argv ...string) *exec.Cmd {
	cmd := proc.Command(t.Context(), h.unshare[0], slices.Concat(h.unshare[1:], argv)...)
	cmd.Dir, cmd.Env = h.Home, h.Env
	return cmd
}

// Run returns what the host's command line prints, and ends the test if it fails.
func (h *Host) Run(t testing.TB, args ...string) []byte {
	t.Helper()
	// Node drops what it has not yet written to a pipe when a program calls exit.
	stdout, err := os.CreateTemp(t.TempDir(), "stdout")
	testkit.Must(t, err)
	defer stdout.Close()
	var stderr bytes.Buffer
	cmd := h.isolated(t, slices.Concat(h.program, args)...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	err = cmd.Run()
	out := testkit.Read(t, stdout.Name())
	if err != nil {
		t.Fatalf("%s %q: %v\n%s%s", h.Kind, args, err, out, &stderr)
	}
	return []byte(out)
}

// list decodes `<what> list --json`, before which Clawdbot may log.
func (h *Host) list(t testing.TB, what string, into any) {
	t.Helper()
	out := append([]byte("\n"), h.Run(t, what, "list", "--json")...)
	start := max(0, bytes.Index(out, []byte("\n{")))
	if err := json.NewDecoder(bytes.NewReader(out[start:])).Decode(into); err != nil {
		t.Fatalf("%s %s list: %v%s", h.Kind, what, err, out)
	}
}

// Skill is a skill as a host lists it.
type Skill struct {
	Name        string
	Description string
	Source      string
	Eligible    bool
	Missing     map[string][]string // by "bins", "env" and so on
}

// Skills returns what `skills list` shows, by name.
func (h *Host) Skills(t testing.TB) map[string]Skill {
	t.Helper()
	var listing struct{ Skills []Skill }
	h.list(t, "skills", &listing)
	skills := map[string]Skill{}
	for _, skill := range listing.Skills {
		skills[skill.Name] = skill
	}
	return skills
}

// Plugin is a native plugin as a host lists it.
type Plugin struct {
	ID        string
	Origin    string // "global", "workspace" or "bundled"
	Status    string // "loaded", "disabled" or "error"
	Error     string
	ToolNames []string
}

// Plugins returns what `plugins list` shows, by id. Of two with one id, it has the one that wins.
func (h *Host) Plugins(t testing.TB) map[string]Plugin {
	t.Helper()
	var listing struct{ Plugins []Plugin }
	h.list(t, "plugins", &listing)
	plugins := map[string]Plugin{}
	for _, plugin := range slices.Backward(listing.Plugins) {
		plugins[plugin.ID] = plugin
	}
	return plugins
}
