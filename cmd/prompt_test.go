package cmd_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/termios"
	"golang.org/x/sys/unix"

	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

func newNeedyUser(t *testing.T) *clawdtest.User {
	u := clawdtest.NewUser(t)
	u.Env = append(u.Env, "NO_COLOR=1")
	u.Publish(t, "needy", map[string]string{
		"plugin.json": `{"name": "needy", "bin": {"needy": "run"}, "needs": {"requiredEnv": ["NEEDY_AUTH_FILE", "NEEDY_TOKEN"]}}`,
		"run":         "#!/bin/sh\necho \"$NEEDY_TOKEN, $(cat \"$NEEDY_AUTH_FILE\")\"\n",
	})
	return u
}

func (r *running) echoes() bool {
	state, err := termios.GetTermios(int(r.file.Fd()))
	testkit.Must(r.t, err)
	return state.Lflag&unix.ECHO != 0
}

// answer types the moment that the prompt shows, as a paste would.
func (r *running) answer(prompt, keys string) {
	r.t.Helper()
	r.await(prompt + `[^\n]*: $`)
	if r.echoes() {
		r.t.Errorf("the terminal echoes at the prompt for %s", prompt)
	}
	r.typeIn(keys)
}

func TestAddAsksForWhatIsMissing(t *testing.T) {
	t.Parallel()
	u := newNeedyUser(t)
	u.Write(t, map[string]string{"auth.json": "from the file"})
	add := startOnTerminal(t, u.Command("clawd", "add", "acme/needy"))
	add.answer("NEEDY_AUTH_FILE", "~/auth.json\r")
	add.answer("NEEDY_TOKEN", " hunter2 '$x\r")
	out := add.wantExit(0)

	wantParts(t, u.Run(t, "needy"), "hunter2 '$x, from the file")
	config := testkit.Read(t, u.Path(".config/clawd/clawd.hcl"))
	wantParts(t, config, `"~/auth.json"`, `"~/.secrets/clawd/needy/NEEDY_TOKEN"`)
	wantNone(t, out+config+u.Run(t, "clawd", "info", "needy"), "hunter2")
	for path, want := range map[string]os.FileMode{".secrets": 0o700, ".secrets/clawd/needy": 0o700, ".secrets/clawd/needy/NEEDY_TOKEN": 0o600} {
		info, err := os.Stat(u.Path(path))
		testkit.Must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}

	// The secret outlives the plugin, and is not asked for again.
	u.Run(t, "clawd", "remove", "needy")
	add = startOnTerminal(t, u.Command("clawd", "add", "acme/needy"))
	add.answer("NEEDY_AUTH_FILE", "typed content\r")
	wantParts(t, add.wantExit(0), "NEEDY_TOKEN: using")
	wantParts(t, u.Run(t, "needy"), "hunter2 '$x, typed content")
}

func TestAddThatIsGivenUpLeavesNothing(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		first, second, says string
		exit                int
	}{
		"Ctrl-C":         {"content\r", "half\x03", "Interrupted", 130},
		"Ctrl-D":         {"content\r", "\x04", "no value was given for NEEDY_TOKEN", 1},
		"no answer":      {"content\r", "\r", "no value was given for NEEDY_TOKEN", 1},
		"an arrow key":   {"content\r", "ab\x1b[Dc\r", "an arrow or function key", 1},
		"a missing file": {"/nowhere/auth.json\r", "", "does not exist", 1},
		"a folder":       {"/\r", "token\r", "is not a regular file", 1},
	} {
		t.Run(name, func(t *testing.T) {
			u := newNeedyUser(t)
			before, err := clawdtest.Visible(u.Home)
			testkit.Must(t, err)
			add := startOnTerminal(t, u.Command("clawd", "add", "acme/needy"))
			add.answer("NEEDY_AUTH_FILE", c.first)
			if c.second != "" {
				add.answer("NEEDY_TOKEN", c.second)
			}
			wantParts(t, add.wantExit(c.exit), c.says, "Nothing was changed")
			if !add.echoes() {
				t.Error("the terminal's echo is left off")
			}
			if after, err := clawdtest.Visible(u.Home); err != nil || after != before {
				t.Errorf("the home has become:\n%s\n%v", after, err)
			}
		})
	}
}

// A key has several lines, and a token can be longer than the line that a terminal buffers.
func TestAddTakesAPastedValueWhole(t *testing.T) {
	t.Parallel()
	u := newNeedyUser(t)
	long := strings.Repeat("0123456789", 600)
	add := startOnTerminal(t, u.Command("clawd", "add", "acme/needy"))
	add.answer("NEEDY_AUTH_FILE", "\x1b[200~{\r  \"key\": 1\r}\r\x1b[201~\r")
	add.answer("NEEDY_TOKEN", long+"typo\x7f\x7f\x7f\x7f\r")
	add.wantExit(0)
	wantParts(t, u.Run(t, "needy"), long+", {\n  \"key\": 1\n}")
}

func TestConfirmationOnATerminal(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.Run(t, "clawd", "apply")
	a.Write(t, map[string]string{"other/clawd.hcl": "# no plugins\n"})
	confirm := func(keys string, exit int, args ...string) {
		t.Helper()
		run := startOnTerminal(t, a.Command("clawd", args...))
		run.await(`\[y/N\] $`)
		run.typeIn(keys)
		run.wantExit(exit)
	}
	confirm("\r", 1, "apply", "--config", "other")
	confirm("n\r", 1, "uninstall")
	confirm("\x03", 130, "uninstall")
	a.Run(t, "alpha")
	confirm("y\r", 0, "apply", "--config", "other")
	if _, err := os.Lstat(a.Path(".local/bin/alpha")); err == nil {
		t.Error("alpha is still installed")
	}
}

func TestColourAndLiveProgress(t *testing.T) {
	t.Parallel()
	for _, noColor := range []string{"", "1"} {
		u := clawdtest.NewUser(t)
		u.Env = append(u.Env, "NO_COLOR="+noColor)
		u.Publish(t, "alpha", clawdtest.Plugin("alpha", "v1"))
		shown := make(chan struct{})
		u.Git.SetHook(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
			select {
			case <-shown:
				git.ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		})
		add := startOnTerminal(t, u.Command("clawd", "add", "acme/alpha"))
		add.await(`[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏][^\n]* alpha +resolving`)
		close(shown)
		out := add.wantExit(0)
		wantParts(t, out, "\x1b[1A\x1b[J", "Generation 1 is live") // the line is erased
		if coloured := regexp.MustCompile(`\x1b\[[0-9;]*m`).MatchString(out); coloured != (noColor == "") {
			t.Errorf("with NO_COLOR=%q it printed %q", noColor, out)
		}
	}
}
