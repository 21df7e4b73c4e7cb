package cmd

import (
	"context"
	"errors"

	"clawd/activate"
	"clawd/activate/diff"
	"clawd/generations"
	"clawd/resolve"
	"clawd/schema"
)

type planOptions struct {
	toolOptions
	resolve.Options
	blind  bool // to this machine: its files, its commands and its current generation
	build  bool
	backup bool // what is in the way may be moved
	remake bool // only to fill the gaps in the store
}

// plan is the way from a config to a generation. Apply takes it; a dry run,
// status, info and diff only look at it. After an error it has what was reached.
type plan struct {
	*activate.Plan
	current  *generations.Generation
	resolved *resolve.Result
	set      *activate.Set
	changes  []diff.Change
	change   *generations.Change     // nil if it is blind, or a remake
	refilled bool                    // the store gained entries
	live     *generations.Generation // once it has been applied
}

// look starts a plan from the profile's current generation.
func (s *session) look(blind bool) (*plan, error) {
	p := &plan{}
	if blind {
		return p, nil
	}
	var err error
	p.current, err = s.profile.Current()
	return p, err
}

// plan is the pipeline: resolve, check the needs, build, assemble. It writes only to the store.
func (s *session) plan(ctx context.Context, p *plan, in *inputs, opt planOptions) error {
	defer s.ui.EndProgress()
	if opt.Frozen && in.lockText == nil {
		return schema.Errorf("there is no lockfile").At(schema.Pos{File: resolve.LockPath(in.cfg.Path)}).Fixf("Run `clawd lock`, and commit the lockfile.")
	}
	opt.memoFrom = p.current
	t, err := s.tools(in.cfg, opt.toolOptions)
	if err != nil {
		return err
	}
	if p.resolved, err = t.resolver.Resolve(ctx, in.cfg, in.lock, opt.Options); err != nil {
		return err
	}
	p.set, err = activate.Prepare(ctx, p.resolved.Plugins, activate.Options{
		Config: in.cfg, Store: s.Store, Builder: t.builder, Blind: opt.blind, Remake: opt.remake,
		Env: s.hostEnv(opt.system, s.profile.CurrentPath()),
	})
	if err != nil {
		return err
	}
	if opt.build && len(p.set.Unbuilt()) > 0 {
		if err := errors.Join(s.foreseeObstacles(ctx, p, opt), ctx.Err()); err != nil {
			return err
		}
		if err := p.set.Build(ctx); err != nil {
			return err
		}
	}
	if p.Plan, err = p.set.Plan(ctx); err != nil {
		return err
	}
	list := p.Spec.Files[schema.InstalledName]
	if p.changes, err = s.compareWith(p.current, list); err != nil { // the live one is damaged, which this one mends
		p.changes, err = s.compareWith(nil, list)
	}
	if err != nil || opt.blind || opt.remake {
		return err
	}
	p.Spec.Files[schema.LockName], p.Spec.Cache = p.resolved.Lock.Marshal(), map[string][]byte{resolve.MemoName: t.resolver.Memo.Marshal()}
	p.refilled = s.Store.Dirty()
	p.change, err = s.profile.Plan(p.Spec)
	return err
}

// inspect plans with no network and no build, and returns all that apply would refuse.
func (s *session) inspect(ctx context.Context, in *inputs) (*plan, error) {
	p, err := s.look(false)
	if err == nil {
		err = s.plan(ctx, p, in, planOptions{toolOptions: toolOptions{system: schema.ThisSystem(), offline: true}})
	}
	if err == nil {
		err = p.change.Err(false)
	}
	return p, err
}

// foreseeObstacles spares the user a long build that a file in the way would make pointless.
func (s *session) foreseeObstacles(ctx context.Context, p *plan, opt planOptions) error {
	if opt.blind || opt.remake {
		return nil
	}
	early, err := p.set.Plan(ctx)
	if err != nil {
		return err
	}
	change, err := s.profile.Plan(early.Spec)
	if err != nil {
		return err
	}
	return change.Err(opt.backup)
}
