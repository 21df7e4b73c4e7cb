package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"clawd/activate"
	"clawd/build"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/resolve/git"
	"clawd/resolve/npm"
	"clawd/resolve/web"
	"clawd/schema"
	"clawd/schema/catalog"
)

type refresher struct {
	resolve.Resolver
	scratch string
	clones  map[string]history // by URL
}

func newRefresher(ctx context.Context, scratch string) (*refresher, error) {
	st, err := store.Open(ctx, filepath.Join(scratch, "home"), store.Options{})
	if err != nil {
		return nil, err
	}
	w := web.New(web.Options{})
	return &refresher{resolve.Resolver{Store: st, Git: git.New(st, w), NPM: npm.New(st, w, false)}, scratch, map[string]history{}}, nil
}

// refresh moves an entry's pin, and reads its platforms and needs there.
func (r *refresher) refresh(ctx context.Context, e *catalog.Entry) error {
	src, err := schema.ParseSource(e.Pin.Source, "/", "/")
	if err != nil {
		return err
	}
	if e.Pin.NPM != nil {
		err = r.pair(ctx, e, src)
	} else {
		var head git.Resolved
		head, err = r.Git.Resolve(ctx, src)
		e.Pin.Rev = head.Rev
	}
	if err != nil {
		return err
	}
	_, info, err := r.Git.Fetch(ctx, src.URL, e.Pin.Rev, src.Ref)
	if err != nil {
		return err
	}
	e.Pin.FirstParty, e.Pin.Hash = true, info.Hash
	return r.readNeeds(ctx, e, src)
}

// pair pins the newest npm version for which upstream has ever had a recipe, with the
// skill that went with it. Where there is no such version, the entry keeps the pair that it has.
func (r *refresher) pair(ctx context.Context, e *catalog.Entry, src schema.Source) error {
	pkg := e.Pin.NPM
	versions, err := r.NPM.Versions(ctx, pkg.Package)
	if err != nil {
		return err
	}
	if r.clones[src.URL] == "" {
		if r.clones[src.URL], err = clone(ctx, src.URL, r.scratch); err != nil {
			return err
		}
	}
	version, at := pkg.Version, slices.Index(versions, pkg.Version)
	if at < 0 && version != "" {
		return schema.Errorf("the registry does not list %s@%s", pkg.Package, version).Fixf(`To choose afresh, empty its "version" in the catalog.`)
	}
	for _, candidate := range slices.Backward(versions[max(at, 0):]) {
		rev, err := r.clones[src.URL].lastWith(ctx, "nix/pkgs/"+e.Name+".nix", `version = "`+candidate+`"`)
		if err != nil {
			return err
		}
		if rev != "" {
			version, e.Pin.Rev = candidate, rev
			break
		}
	}
	if version == "" {
		return schema.Errorf("upstream has had no recipe for any version of %s", pkg.Package).Fixf(`Write a "version" and a "rev" into the catalog.`)
	}
	pin, err := r.NPM.Resolve(ctx, pkg.Package, version)
	if err == nil && version == pkg.Version && pkg.Integrity != "" && pin.Integrity != pkg.Integrity {
		return schema.Errorf("%s@%s: %w", pkg.Package, version, web.ErrChecksum).Detailf("catalog:  %s\nregistry: %s", pkg.Integrity, pin.Integrity)
	}
	pkg.Version, pkg.Integrity = pin.Version, pin.Integrity
	return err
}

// readNeeds reads the entry for every system, as apply would. It gains platforms, and never loses one unnoticed.
func (r *refresher) readNeeds(ctx context.Context, e *catalog.Entry, src schema.Source) error {
	// Under its own name it would be held to the catalog that is being replaced.
	plugin := schema.PluginConfig{Name: "entry", Enable: true, FirstParty: true, Source: src}
	cfg, lock := &schema.Config{Plugins: []schema.PluginConfig{plugin}}, &schema.Lock{Plugins: map[string]schema.Pin{plugin.Name: e.Pin}}
	builder := build.New(build.Options{Store: r.Store})
	var all schema.Contract
	var packages []build.Need
	var failure error
	promised := e.Systems
	e.Systems = nil
	for _, r.System = range schema.Systems() {
		if e.Pin.NPM != nil && !slices.Contains(e.Pin.NPM.Systems, r.System) {
			continue
		}
		result, err := r.Resolve(ctx, cfg, lock, resolve.Options{SkipDeps: true})
		if err != nil && slices.Contains(promised, r.System) {
			return errors.Join(err, fmt.Errorf(`if upstream has dropped %s, take it out of the entry's "systems"`, r.System))
		} else if err != nil {
			failure = err
			continue
		}
		c := result.Plugins[0].Contract
		e.Systems = append(e.Systems, r.System)
		all.Needs.StateDirs = append(all.Needs.StateDirs, c.Needs.StateDirs...)
		all.Needs.RequiredEnv = append(all.Needs.RequiredEnv, c.Needs.RequiredEnv...)
		all.Needs.Commands = append(all.Needs.Commands, c.Needs.Commands...)
		all.Skills, packages = append(all.Skills, c.Skills...), append(packages, activate.PackageNeeds(builder, c)...)
	}
	if len(all.Skills) == 0 {
		return errors.Join(failure, errors.New("it has no skill on any platform"))
	}
	if e.Pin.NPM != nil {
		all.Needs.StateDirs = e.Needs.StateDirs // a package declares none
	}
	e.Needs = activate.DeclaredNeeds(&all, all.Skills, packages, e.Commands)
	slices.Sort(e.Needs.StateDirs)
	e.Needs.StateDirs = slices.Compact(e.Needs.StateDirs)
	return nil
}
