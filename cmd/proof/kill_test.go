package proof

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"clawd/schema/testkit"
)

// The released binary gets SIGKILL at a random time, up to three times in a
// row, so that the recovery from a kill is cut off too.
func TestKilledAtRandomTimes(t *testing.T) {
	t.Parallel()
	const kills = 25
	var total atomic.Int64
	t.Cleanup(func() { count(t, int(total.Load()), "kills at random times") })
	for seed, s := range append(scenarios(), building()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r, random := newTrial(t, newQuickUser(t), s), rand.New(rand.NewPCG(uint64(seed), 0))
			span := 50 * time.Millisecond // follows the length of a run
			for killed := 0; killed < kills; {
				r.reset(t)
				code := -1
				for left := 1 + random.IntN(3); left > 0 && code == -1 && killed < kills; left-- {
					if code = r.killAfter(t, time.Duration(random.Float64()*float64(span))); code == -1 {
						killed, span = killed+1, span*11/10
					} else {
						span = span * 3 / 4
					}
				}
				if code > 0 {
					t.Fatalf("a run that was not killed exited with %d", code)
				}
				r.check(t, "", code)
			}
			total.Add(kills)
		})
	}
}

func (r *trial) killAfter(t testing.TB, delay time.Duration) (code int) {
	cmd := r.Command("clawd", r.args...)
	testkit.Must(t, cmd.Start())
	defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the exit code tells
	return cmd.ProcessState.ExitCode()
}
