package cmd

import (
	"context"
	"path/filepath"
	"time"

	"clawd/activate/stamp"
	"clawd/generations"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/schema"
)

// stampInputs returns what a plan is made from, besides the machine.
func (a *app) stampInputs(path string, config, lock []byte) [][]byte {
	return [][]byte{[]byte(program()), []byte(a.home), []byte(a.clawdHome()), []byte(path), config, lock}
}

// settled returns the live generation if its stamp shows that apply has nothing to do, or else nil.
func (a *app) settled(ctx context.Context) *generations.Generation {
	path := a.configPath()
	config, errConfig := schema.ReadFile(path)
	lock, errLock := schema.ReadFile(resolve.LockPath(path))
	if errConfig != nil || errLock != nil || !generations.Exists(a.clawdHome()) {
		return nil
	}
	s, err := a.open(ctx, false)
	if err != nil {
		return nil
	}
	defer s.close()
	for _, id := range []string{generations.User, generations.ProjectID(filepath.Dir(path))} {
		profile := s.Profile(id)
		if g, _ := profile.Current(); g != nil && g.ConfigPath == path {
			if text, _ := g.ReadFile(stamp.Name); stamp.Holds(text, a.stampInputs(path, config, lock)...) && profile.InPlace(g) {
				return g
			}
		}
	}
	return nil
}

// stampable reports, just before a switch, whether what the plan saw still stands.
func (p *plan) stampable(began time.Time) bool {
	sight, whole := p.set.Sight()
	sight.Began = began
	return whole && !sight.Disturbed()
}

// stamp lets later runs skip the plan that has just gone live.
func (s *session) stamp(p *plan, in *inputs, edits []generations.Edit, began time.Time) {
	lock := in.lockText
	for _, edit := range edits {
		if edit.Path != in.cfg.Path {
			lock = edit.New
		}
	}
	sight, _ := p.set.Sight()
	sight.Began, sight.Inputs = began, s.stampInputs(in.cfg.Path, in.cfg.Text, lock)
	sight.Ours = []string{s.Store.Dir(), filepath.Join(s.Dir, store.MarkersDir), filepath.Join(s.Dir, store.AliasesDir)}
	p.live.Remember(stamp.Name, sight.Take())
}
