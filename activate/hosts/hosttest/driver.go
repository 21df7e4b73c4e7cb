package hosttest

import (
	"embed"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"clawd/resolve/proc"
	"clawd/schema/testkit"
)

//go:embed *.js
var scripts embed.FS

// script writes the scripts to a scratch folder, and returns the path of one.
func script(t testing.TB, name string) string {
	t.Helper()
	dir := t.TempDir()
	testkit.Must(t, os.CopyFS(dir, scripts))
	return filepath.Join(dir, name)
}

// driver talks to a script that uses serve.js, one request at a time.
type driver struct {
	requests *json.Encoder
	replies  *json.Decoder
	logPath  string
}

func startDriver(t testing.TB, cmd *exec.Cmd) *driver {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	testkit.Must(t, err)
	defer log.Close()
	replies, theirEnd, err := os.Pipe()
	testkit.Must(t, err)
	defer theirEnd.Close()
	requests, err := cmd.StdinPipe()
	testkit.Must(t, err)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{theirEnd}
	testkit.Must(t, cmd.Start())
	d := &driver{json.NewEncoder(requests), json.NewDecoder(replies), log.Name()}
	t.Cleanup(func() {
		_ = proc.KillGroup(cmd)
		_ = cmd.Wait() // it reports the kill
		replies.Close()
		if t.Failed() {
			t.Logf("the host's log:\n%s", d.Log(t))
		}
	})
	return d
}

// Log returns all that the host has printed so far.
func (d *driver) Log(t testing.TB) string {
	t.Helper()
	return testkit.Read(t, d.logPath)
}

func (d *driver) ask(t testing.TB, into any, method string, args ...any) {
	t.Helper()
	testkit.Must(t, d.requests.Encode(append([]any{method}, args...)))
	reply := struct {
		Value any
		Error string
	}{Value: into}
	if err := d.replies.Decode(&reply); err != nil || reply.Error != "" {
		t.Fatalf("%s %v: %v %s", method, args, err, reply.Error)
	}
}
