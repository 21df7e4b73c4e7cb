package proof

import "testing"

func TestARunWithNothingToDoWritesNothing(t *testing.T) {
	t.Parallel()
	for _, s := range append(scenarios(), building()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, newQuickUser(t), s)
			r.reset = func(testing.TB) {}
			requests := r.Git.Requests()
			if calls := r.traced(t, r.user); len(calls) > 0 {
				t.Errorf("the second run made these calls: %v", calls)
			}
			if s.command == "apply" && r.Git.Requests() != requests {
				t.Error("the second run used the network")
			}
		})
	}
}
