package proof

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
	"unicode"

	"clawd/schema/testkit"
)

const (
	secretFile = ".secrets/key"
	escapes    = "\x1b[2J\x1b]0;title\x07\r\u009b31m\u202e"
)

// A badSource is a repository written to do harm. In its files, @HOME@ stands for the user's home.
type badSource struct {
	name  string
	files files
	tree  func(g objects) string // in place of files: a tree that git would not make
	says  string                 // the cause in the refusal
}

// capped runs clawd with 1 GiB of memory and 20 s of processor time, and stops one that hangs.
func (u user) capped(t testing.TB, args ...string) (out string, code int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", `ulimit -d 1048576; ulimit -t 20; exec "$@"`, "sh", u.Binary}, args...)...)
	cmd.Dir, cmd.Env = u.Home, u.Env
	out, code = outcome(t, cmd)
	if len(out) > 64<<10 {
		t.Fatalf("%d bytes of output, which begins:\n%.2000s", len(out), out)
	}
	return out, code
}

func plainText(t testing.TB, out string) {
	t.Helper()
	if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
		t.Errorf("the output has a control character: %q", out)
	}
}

// meet returns a user who has a secret, and a config that names the source.
func (s badSource) meet(t *testing.T) user {
	u := newQuickUser(t)
	u.Write(t, files{secretFile: password, ".secrets/SKILL.md": skill(password)})
	u.Config(t, allHosts+plugins("evil"))
	if s.tree != nil {
		g := objects{t, u}
		g.git("", "update-ref", "refs/heads/main", g.git("", "commit-tree", "-m", "evil", s.tree(g)))
		return u
	}
	placed := files{}
	for name, content := range s.files {
		placed[name] = strings.NewReplacer("@HOME@", u.Home, "@GIT@", u.Git.URL).Replace(content)
	}
	u.Publish(t, "evil", placed)
	return u
}

// unharmed fails if a run showed or stored the secret, or wrote to the terminal on the plugin's behalf.
func (u user) unharmed(t testing.TB, out string) {
	t.Helper()
	plainText(t, out)
	if stored := holders(t, u.Path(".local"), password); len(stored) > 0 || strings.Contains(out, password) {
		t.Errorf("the secret is in %q or in the output:\n%s", stored, out)
	}
}

func TestBadSourcesAreRefused(t *testing.T) {
	t.Parallel()
	sources := badSources()
	for _, s := range sources {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			u := s.meet(t)
			before := u.visible(t)
			out, code := u.capped(t, "apply", "--verbose")
			if code != 1 {
				t.Fatalf("exit code %d, want 1:\n%.2000s", code, out)
			}
			says(t, out, s.says, "Nothing was changed.")
			same(t, "the home", u.visible(t), before)
			u.unharmed(t, out)
		})
	}
	count(t, len(sources), "bad sources that are refused")
}

func TestOddTextStaysText(t *testing.T) {
	t.Parallel()
	sources := oddSources()
	for _, s := range sources {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			u, all := s.meet(t), ""
			for _, command := range []string{
				"lock update --patch --dry-run", "lock update --patch --markdown", "apply --verbose", "list", "info evil", "status", "generations", "verify",
				"check github:acme/evil", "doctor", "disable evil", "diff --patch 2 1", "rollback",
			} {
				out, code := u.capped(t, strings.Fields(command)...)
				if lints := strings.HasPrefix(command, "check") || command == "doctor"; code != 0 && (code != 1 || !lints) {
					t.Fatalf("clawd %s exited with %d:\n%.2000s", command, code, out)
				}
				all += out
			}
			says(t, all, s.says)
			u.unharmed(t, all+strings.Repeat(password, strings.Count(u.shown(t), password)))
		})
	}
	count(t, len(sources), "odd sources that install without harm")
}

func TestShellSyntaxInNamesAndValuesIsNotRun(t *testing.T) {
	t.Parallel()
	const odd = "it's \"$(touch pwned)\" `touch pwned`; *"
	u, value := newUser(t), odd+"\nsecond \\ line"
	u.Publish(t, "evil", files{
		"plugin.json": fmt.Sprintf(`{"name": "evil", "bin": {%q: %[1]q}}`, odd),
		odd:           "#!/bin/sh\nprintf '%s|' \"$PLAIN\" \"$SECRET\" \"$@\"\n",
	})
	u.Write(t, files{odd: value})
	u.Config(t, fmt.Sprintf("plugin %q {\n source = \"github:acme/evil\"\n env = { PLAIN = %q }\n secrets = { SECRET = %q }\n}\n", odd, value, "~/"+odd))
	u.clawd(t, "apply")
	same(t, "what the command got", u.Run(t, odd, value), strings.Repeat(value+"|", 3))
	if strings.Contains(u.visible(t), "\npwned ") {
		t.Error("a name or a value was run")
	}
	testkit.Read(t, u.Path(".clawdbot/extensions", odd, "plugin.json"))
}
