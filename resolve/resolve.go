// Package resolve takes each plugin of a config from its reference to a pin, to
// a verified tree in the store, to a contract. It runs no plugin code.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"clawd/generations/store"
	"clawd/resolve/git"
	"clawd/resolve/npm"
	"clawd/schema"
)

// parallelism is high because most of the time goes to waiting for servers.
const parallelism = 32

// Resolver resolves plugins for one system.
type Resolver struct {
	Store    *store.Store
	Git      *git.Client
	NPM      *npm.Client
	System   schema.System
	Home     string // the user's
	Offline  bool
	Memo     *Memo
	Progress schema.Progress
}

// Options say what may happen to the pins.
type Options struct {
	Frozen bool                   // a pin that is missing, stale or left over is an error
	Update func(name string) bool // whose pins move; nil means nobody's
	Dev    map[string]string      // plugin → the checkout that stands in for its source
	// Snapshots stand in for the folders of those plugins, as long as the store has them.
	Snapshots map[string]store.Entry
	// OnlyPins is for a run that installs nothing, so that a contract for any system will do.
	OnlyPins bool
	// SkipSettled neither fetches nor reads a plugin whose pin stays as it is.
	SkipSettled bool
	// SkipDeps pins no npm dependencies, for a caller that only wants the contract.
	SkipDeps bool
	// Private are files that no snapshot may hold, besides those that the config names.
	Private []string
}

// Plugin is a plugin whose source is in the store.
type Plugin struct {
	Config   *schema.PluginConfig
	Pin      schema.Pin
	Contract *schema.Contract // nil if it was skipped as settled, or is disabled in a run that installs
	Trees    []store.Entry    // all that the contract was read from
	Dev      bool
	Snapshot store.Entry // of a checkout
	Folders  []string    // of a checkout: where a change would change the snapshot
}

// Result is a resolved config.
type Result struct {
	Lock    *schema.Lock
	Plugins []*Plugin // in the config's order; one that failed has only its Config and Folders
}

// Resolve resolves every plugin, and reports the problems of all together.
func (r *Resolver) Resolve(ctx context.Context, cfg *schema.Config, lock *schema.Lock, opt Options) (*Result, error) {
	result := &Result{
		Lock:    &schema.Lock{Version: schema.LockVersion, Plugins: map[string]schema.Pin{}},
		Plugins: make([]*Plugin, len(cfg.Plugins)),
	}
	if opt.Frozen {
		if err := r.CheckFresh(cfg, lock); err != nil {
			return result, err
		}
	}
	private := append(privateFiles(cfg), opt.Private...)
	jobs := make([]*job, len(cfg.Plugins))
	for i := range cfg.Plugins {
		jobs[i] = &job{Resolver: r, Plugin: Plugin{Config: &cfg.Plugins[i]}, opt: opt, private: private}
		result.Plugins[i] = &jobs[i].Plugin
	}
	problems := Each(jobs, parallelism, func(j *job) error {
		defer r.Progress.Report(j.Config.Name, "")
		err := j.run(ctx, lock.Plugins[j.Config.Name])
		if err != nil {
			j.Contract = nil
		}
		return Blame(j.Config, "source", err)
	})
	if err := ctx.Err(); err != nil {
		return result, err
	}
	for _, p := range result.Plugins {
		if p.Pin.Rev != "" || p.Pin.NPM != nil || len(p.Pin.Deps) > 0 {
			result.Lock.Plugins[p.Config.Name] = p.Pin
		}
	}
	return result, problems
}

// Blame names the plugin in each of err's problems, and points those that have
// no position at an attribute of its block.
func Blame(plugin *schema.PluginConfig, attr string, err error) error {
	var all []error
	for _, problem := range schema.Problems(err) {
		blamed := *problem
		blamed.Summary = fmt.Sprintf("plugin %q: %s", plugin.Name, problem.Summary)
		if blamed.Pos.File == "" {
			blamed.Pos = plugin.PosOf(attr)
		}
		all = append(all, &blamed)
	}
	return errors.Join(all...)
}

// job is the work on one plugin.
type job struct {
	*Resolver
	Plugin
	opt     Options
	private []string // files that no snapshot may hold
}

func (j *job) run(ctx context.Context, old schema.Pin) error {
	folder := j.Config.Source.Path
	if dir, ok := j.opt.Dev[j.Config.Name]; ok {
		folder, j.Dev = dir, true
	}
	stands := j.Stands(j.Config, old)
	update := j.opt.Update != nil && j.opt.Update(j.Config.Name)
	if stands {
		j.Pin = old
	}
	if folder != "" {
		return j.runFolder(ctx, folder, update)
	}

	if j.Config.Enable && !j.opt.OnlyPins {
		if err := j.checkPlatform(j.System); err != nil {
			return err
		}
	}
	moved := false
	if !stands || update {
		pin, err := j.pin(ctx)
		if err != nil {
			return err
		}
		if moved = !stands || !sameTarget(pin, old); moved {
			j.Pin = pin
		}
	}
	// An update moves npm dependencies too, even where the source has not moved.
	settled := !moved && (!update || len(old.Deps) == 0)
	if settled && (j.opt.SkipSettled || !j.Config.Enable) {
		return nil
	}
	trees, err := j.fetch(ctx, moved || update)
	if err != nil {
		return err
	}
	return j.read(ctx, trees, update)
}

func (j *job) runFolder(ctx context.Context, folder string, update bool) error {
	if !j.Config.Enable {
		return nil // the folder may exist only on the machines that enable it
	}
	if !j.Dev {
		j.Pin.Source = j.Config.Source.Raw
	}
	root, err := j.snapshot(ctx, folder)
	if err != nil {
		return err
	}
	return j.read(ctx, trees{main: root, name: filepath.Base(folder)}, update)
}
