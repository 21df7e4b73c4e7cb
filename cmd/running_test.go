package cmd_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"clawd/schema/testkit"
)

// running is a command whose output a test follows while it runs.
type running struct {
	t    *testing.T
	cmd  *exec.Cmd
	file *os.File // the terminal, or the pipe from the command

	mu     sync.Mutex
	output string
	read   int           // how much of output await has passed
	ended  chan struct{} // closed at the end of the output
}

func startPiped(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	r, w, err := os.Pipe()
	testkit.Must(t, err)
	defer w.Close()
	cmd.Stdout, cmd.Stderr = w, w
	testkit.Must(t, cmd.Start())
	return follow(t, cmd, r)
}

// startOnTerminal gives the command a terminal of 80 columns.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	testkit.Must(t, err)
	return follow(t, cmd, terminal)
}

func follow(t *testing.T, cmd *exec.Cmd, file *os.File) *running {
	r := &running{t: t, cmd: cmd, file: file, ended: make(chan struct{})}
	go func() {
		_, _ = io.Copy(r, file) // a terminal ends in an error
		close(r.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has usually ended
		_ = cmd.Wait()
		file.Close()
		if t.Failed() {
			t.Logf("%q printed:\n%s", cmd.Args[1:], r.text())
		}
	})
	return r
}

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.output += string(p)
	return len(p), nil
}

func (r *running) text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output
}

// await waits for a match after the last one.
func (r *running) await(pattern string) {
	r.t.Helper()
	re := regexp.MustCompile(pattern)
	eventually(r.t, "output that matches "+pattern, func() bool {
		match := re.FindStringIndex(r.text()[r.read:])
		if match != nil {
			r.read += match[1]
		}
		return match != nil
	})
}

func (r *running) typeIn(keys string) {
	r.t.Helper()
	_, err := r.file.WriteString(keys)
	testkit.Must(r.t, err)
}

// wantExit waits for the end, and returns all the output.
func (r *running) wantExit(code int) string {
	r.t.Helper()
	select {
	case <-r.ended:
	case <-time.After(giveUpAfter):
		r.t.Fatal("the command does not end")
	}
	if err := r.cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.t.Fatal(err)
	}
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("exit code %d, want %d", got, code)
	}
	return r.text()
}

const giveUpAfter = time.Minute

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(giveUpAfter); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func wantNone(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}
