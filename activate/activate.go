// Package activate checks what resolved plugins need, assembles them into the
// content of a generation, and says where that is linked into the hosts.
//
// The order is Prepare, Build, Plan. Whatever can be known without building is
// refused by Prepare, and the rest by Plan, both before anything is switched.
package activate

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"clawd/activate/hosts"
	"clawd/build"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/schema"
)

// Options describe where a set of plugins is to run.
type Options struct {
	Config  *schema.Config
	Store   *store.Store
	Builder *build.Builder
	Env     hosts.Env
	// Blind judges the config alone, as for a machine that we cannot see.
	Blind bool
	// Remake is for putting back the store entries of a set that was judged when it was applied.
	Remake bool
}

// Set is the enabled plugins of a config, on their way into a generation.
type Set struct {
	Options
	hosts   []hosts.Host
	binDir  string
	plugins []*plugin
	trees   []store.Entry
	paths   *searchPaths
	builds  bool // something was not in the store when the run began

	variables   variables
	fromFolders bool // a plugin's source is a checkout
}

// Note is something that the user should know, and that stops nothing.
type Note = hosts.Note

// plugin is an enabled plugin and what has been worked out about it so far.
type plugin struct {
	*resolve.Plugin
	name      string
	skills    []schema.Skill  // those that get installed
	settings  []byte          // config.json, or nil
	folderSet map[string]bool // of all its skills, once asked for
	request   build.Request
	pending   []string // what is not built yet
	clues     *clues   // to the commands of what is pending

	outputs  map[schema.Path]build.Output // nil until it is built
	commands map[string]string            // name → file; "" while it is not built
	folders  []string                     // where its needed commands were found
	unlisted []string                     // needed commands that only its launchers can find
	notes    []string
}

// Prepare chooses what to install of each plugin and checks every declared need.
// It reports all the gaps together, and runs no plugin code. With such gaps the
// Set can still tell its Needs.
func Prepare(ctx context.Context, resolved []*resolve.Plugin, opt Options) (*Set, error) {
	s := &Set{Options: opt, binDir: BinDir(opt.Config, opt.Env.Home)}
	s.variables.from, s.Env.Getenv = opt.Env.Getenv, s.variables.get
	var err error
	if s.hosts, err = hosts.Select(opt.Config, s.Env); err != nil {
		return nil, err
	}
	s.paths = newSearchPaths(s)
	for _, r := range resolved {
		if r.Contract != nil {
			s.plugins = append(s.plugins, &plugin{Plugin: r, name: r.Config.Name})
			s.trees, s.fromFolders = append(s.trees, r.Trees...), s.fromFolders || r.Folders != nil
		}
	}
	// What is in the store already tells its commands now, which sharpens the checks.
	chosen := s.each(runtime.NumCPU(), func(p *plugin) error {
		if err := s.choose(p); err != nil {
			return err
		}
		if p.pending = s.Builder.Pending(p.request); len(p.pending) > 0 {
			return nil
		}
		return s.build(ctx, p)
	})
	s.builds = len(s.Unbuilt()) > 0
	toolchains := s.each(runtime.NumCPU(), func(p *plugin) error {
		if s.Blind || len(p.pending) == 0 {
			return nil
		}
		return resolve.Blame(p.Config, "", s.Builder.Check(ctx, p.request))
	})
	return s, errors.Join(chosen, s.check(), toolchains)
}

// Build builds what is not in the store, and checks what that reveals.
func (s *Set) Build(ctx context.Context) error {
	if len(s.Unbuilt()) == 0 {
		return nil
	}
	err := s.each(len(s.plugins), func(p *plugin) error { // the builder bounds its own work
		if p.outputs != nil {
			return nil
		}
		return s.build(ctx, p)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}
	s.paths.forget() // the build took time, in which commands may have come or gone
	return s.check()
}

// Unbuilt names the plugins whose packages are not in the store.
func (s *Set) Unbuilt() []string {
	var names []string
	for _, p := range s.plugins {
		if p.outputs == nil {
			names = append(names, p.name)
		}
	}
	return names
}

// Hosts returns the hosts that get the plugins.
func (s *Set) Hosts() []hosts.Host { return s.hosts }

// check judges the set by what is known of it so far.
func (s *Set) check() error {
	providers, errs := s.providers()
	for _, p := range s.plugins {
		errs = append(errs, s.checkVariables(p), s.checkCommands(p, providers))
	}
	if s.Remake {
		return nil // the launchers have their folders, and an unmet need is no reason to stay damaged
	}
	errs = append(errs, s.checkSkillNames(), s.checkSystemCommands())
	if !s.Blind {
		errs = append(errs, s.checkRivalCommands(), s.checkRivalSkills())
	}
	return errors.Join(errs...)
}

// each calls fn for every plugin, up to limit at once, and joins the errors in the config's order.
func (s *Set) each(limit int, fn func(*plugin) error) error {
	return resolve.Each(s.plugins, limit, fn)
}

// BinDir returns the folder into which a config's commands are linked.
func BinDir(cfg *schema.Config, home string) string {
	switch {
	case cfg.BinDir != "":
		return cfg.BinDir
	case cfg.Project:
		return filepath.Join(filepath.Dir(cfg.Path), ".clawd", "bin")
	}
	return filepath.Join(home, ".local", "bin")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
