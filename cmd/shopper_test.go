package cmd_test

import (
	"slices"
	"strings"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/resolve/npm/npmtest"
	"clawd/schema"
	"clawd/schema/testkit"
)

// shopper is a user who installs from a registry or a download server.
type shopper struct {
	*clawdtest.User
	t *testing.T
}

func newShopper(t *testing.T) *shopper { return &shopper{clawdtest.NewUser(t), t} }

// newNPMUser returns one whose npm is the real one, and knows only the registry.
func newNPMUser(t *testing.T, registry *npmtest.Registry) *shopper {
	s := newShopper(t)
	for i, setting := range s.Env {
		if strings.HasPrefix(setting, "PATH=") {
			s.Env[i] = strings.Replace(setting, ":/usr/bin", ":"+registry.Bin+":/usr/bin", 1)
		}
	}
	s.Env = append(s.Env, registry.Setting())
	return s
}

func (s *shopper) clawd(args ...string) string {
	s.t.Helper()
	return s.Run(s.t, "clawd", args...)
}

func (s *shopper) prints(want, command string, args ...string) {
	s.t.Helper()
	if got := strings.TrimSpace(s.Run(s.t, command, args...)); got != want {
		s.t.Fatalf("%s printed %q, want %q", command, got, want)
	}
}

func (s *shopper) mentions(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (s *shopper) omits(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			s.t.Errorf("%q in:\n%s", part, text)
		}
	}
}

// refused requires that clawd fails with these causes and changes nothing, and returns what it printed.
func (s *shopper) refused(causes []string, args ...string) string {
	s.t.Helper()
	before, err := clawdtest.Visible(s.Home)
	testkit.Must(s.t, err)
	cmd := s.Command("clawd", args...)
	out, _ := cmd.CombinedOutput()
	after, err := clawdtest.Visible(s.Home)
	testkit.Must(s.t, err)
	if code := cmd.ProcessState.ExitCode(); code != 1 || after != before {
		s.t.Fatalf("clawd %q exited with %d, want 1 for %q:\n%s\n%s\nbecame\n%s", args, code, causes, out, before, after)
	}
	s.mentions(string(out), causes...)
	return string(out)
}

// impatient calls run, if on with a limit on how long a server may stay silent.
func (s *shopper) impatient(on bool, limit string, run func()) {
	env := s.Env
	if on {
		s.Env = append(slices.Clone(env), "CLAWD_NETWORK_TIMEOUT="+limit)
	}
	run()
	s.Env = env
}

const lockInHome = ".config/clawd/" + schema.LockName

func (s *shopper) lock() string { return testkit.Read(s.t, s.Path(lockInHome)) }
