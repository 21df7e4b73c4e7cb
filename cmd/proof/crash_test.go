package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// Each run is disturbed at its first file-system step, then at its second, and
// so on until one ends before the fault is due.
func TestEveryStepCanFail(t *testing.T) {
	t.Parallel()
	for kind, what := range map[string]string{"kill": "kills", "eio": "I/O errors", "full": "full disks"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			var total atomic.Int64
			t.Cleanup(func() { count(t, int(total.Load()), what+", one at each file-system step") })
			for _, s := range append(scenarios(), building()) {
				t.Run(s.name, func(t *testing.T) {
					t.Parallel()
					total.Add(int64(disturbEachStep(t, s, kind)))
				})
			}
		})
	}
}

func disturbEachStep(t *testing.T, s scenario, kind string) (tried int) {
	u := newQuickUser(t)
	u.Binary = clawdtest.Binary(t, "-tags", "faults")
	r, log := newTrial(t, u, s), filepath.Join(filepath.Dir(u.Home), "steps")
	var last string
	defer func() {
		if t.Failed() {
			t.Log(last)
		}
	}()
	for ; ; tried++ {
		r.reset(t)
		testkit.Must(t, os.WriteFile(log, nil, 0o600))
		out, code := u.with(fmt.Sprint("CLAWD_FAULT=", kind, ":", tried+1), "CLAWD_FAULT_LOG="+log).try(t, r.args...)
		steps := strings.Split(testkit.Read(t, log), "\n")
		if len(steps)-1 <= tried {
			if tried == 0 || code != 0 {
				t.Fatalf("the run with no fault took %d steps and exited with %d:\n%s", tried, code, out)
			}
			return tried
		}
		last = fmt.Sprintf("the fault was at step %s, and the run said:\n%s", steps[tried], out)
		switch {
		case (kind == "kill") != (code == -1):
			t.Fatalf("exit code %d", code)
		case code == 1:
			says(t, out, map[string]string{"eio": "input/output error", "full": "no space left on device"}[kind])
		}
		r.check(t, out, code)
	}
}
