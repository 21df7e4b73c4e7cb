package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// withExample returns a user who has applied a copy of an example, in ~/example.
func withExample(t *testing.T, name string, files map[string]string) *clawdtest.User {
	t.Helper()
	u := clawdtest.NewUser(t)
	testkit.Must(t, os.CopyFS(u.Path("example"), os.DirFS("../examples/"+name)))
	u.Write(t, files)
	u.Env = append(u.Env, "CLAWD_CONFIG="+u.Path("example/clawd.hcl"))
	u.Run(t, "clawd", "apply", "--dry-run", "--ci") // its lockfile is committed
	u.Run(t, "clawd", "apply", "--offline")
	return u
}

func TestQuickstartExample(t *testing.T) {
	t.Parallel()
	u := withExample(t, "quickstart", nil)
	wantNone(t, u.Run(t, "clawd", "check", "./example/worldclock"), "Warning")
	wantParts(t, u.Run(t, "worldclock", "-at", "2030-01-15 09:00", "-in", "Europe/London", "Asia/Tokyo"), "18:00")
	wantParts(t, testkit.Read(t, u.Path("clawd/skills/worldclock/SKILL.md")), "name: worldclock")
}

func TestClusterSpaceExample(t *testing.T) {
	t.Parallel()
	u := withExample(t, "clusterspace", nil)
	wantNone(t, u.Run(t, "clawd", "check", "./example/notes"), "Warning")
	app := hosttest.StartClusterSpace(t, u.Home, u.Path(clusterSpaceTools))
	wantParts(t, app.Call(t, "save_note", map[string]any{"text": "Buy milk"}).Text(), "saved")
	wantParts(t, app.Call(t, "find_notes", map[string]any{"query": "MILK"}).Text(), "Buy milk")
	wantParts(t, testkit.Read(t, u.Path(".local/state/notes/notes.md")), "Buy milk")
}

func TestVoiceCallExampleAndItsOldServer(t *testing.T) {
	t.Parallel()
	u := withExample(t, "voice-call", map[string]string{".secrets/twilio": "example\n"})
	wantNone(t, u.Run(t, "clawd", "check", "./example/plugin"), "Warning")
	server := func() (status struct {
		PID     int
		Version string
	}) {
		testkit.Must(t, json.Unmarshal([]byte(u.Run(t, "voicecall", "status")), &status))
		return status
	}
	wantParts(t, u.Run(t, "voicecall", "init", "--to", "+15555550101", "--message", "Are you open?"), "+15555550100", "Are you open?")
	t.Cleanup(func() { u.Run(t, "voicecall", "stop") })
	wantParts(t, u.Run(t, "voicecall", "end", "--call-id", "call-1"), `"ended":true`)
	first := server()
	wantNone(t, u.Run(t, "clawd", "status"), "still runs")

	flake := strings.Replace(testkit.Read(t, u.Path("example/plugin/flake.nix")), "1.0.0", "2.0.0", 1)
	u.Write(t, map[string]string{"example/plugin/flake.nix": flake})
	old := fmt.Sprintf("voicecall (pid %d) still runs from generation 1", first.PID)
	wantParts(t, u.Run(t, "clawd", "apply"), old)
	wantParts(t, u.Run(t, "clawd", "status"), old)
	wantParts(t, u.Run(t, "clawd", "status", "--json"), fmt.Sprintf(`"pid": %d`, first.PID))

	u.Run(t, "voicecall", "stop")
	second := server()
	if first.Version != "1.0.0" || second.Version != "2.0.0" {
		t.Errorf("the servers were %+v and %+v", first, second)
	}
	eventually(t, "the old server to end", func() bool { return !strings.Contains(u.Run(t, "clawd", "status"), "still runs") })
	wantParts(t, u.Run(t, "clawd", "rollback"), fmt.Sprintf("(pid %d) still runs from generation 2", second.PID))
}
