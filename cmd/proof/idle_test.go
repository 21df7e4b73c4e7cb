package proof

import (
	"path/filepath"
	"slices"
	"testing"

	"clawd/resolve"
)

func TestARunWithNothingToDoWritesNothing(t *testing.T) {
	t.Parallel()
	for _, s := range append(scenarios(), building()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, newQuickUser(t), s)
			r.reset = func(testing.TB) {}
			requests := r.Git.Requests()
			calls := r.traced(t, r.user)
			// A folder that had only just been written gets its fingerprint in a later run.
			if i := slices.IndexFunc(calls, func(c call) bool { return filepath.Base(c.path) == resolve.MemoName }); i >= 0 && s.name == "upgrade" {
				temp := calls[i].from
				calls = slices.DeleteFunc(calls, func(c call) bool { return c.path == temp || c.from == temp })
			}
			if len(calls) > 0 {
				t.Errorf("the second run made these calls: %v", calls)
			}
			if s.command == "apply" && r.Git.Requests() != requests {
				t.Error("the second run used the network")
			}
		})
	}
}
