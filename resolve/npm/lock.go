package npm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"clawd/schema"
)

const (
	cannotPin = "cannot pin the npm dependencies"
	hostStub  = "host"
)

// LockDeps pins all that dir/package.json depends on, for every platform, and
// its dev dependencies if dev. An npm-shrinkwrap.json is taken as it is. A host
// is left out unless the package itself asks for a version of it as more than a peer.
// The versions in keep, which may be nil, stay wherever they still serve.
func (c *Client) LockDeps(ctx context.Context, dir string, dev bool, keep schema.NPMTree) (schema.NPMTree, error) {
	p, err := readProject(dir, dev)
	if err != nil {
		return nil, err
	}
	kept := packages{}
	switch shrinkwrap, err := readLockfile(dir, "npm-shrinkwrap.json"); {
	case err == nil:
		if kept, _, err = shrinkwrap.pinned(p.roots(shrinkwrap), dev); err != nil {
			return nil, err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case len(p.wanted) > 0:
		var old packages
		if recode(keep, &old) != nil {
			old = nil // pinning afresh is the cure for a damaged pin
		}
		if kept, err = c.lock(ctx, p, old); err != nil {
			return nil, err
		}
	default:
		kept[""] = locked{}
	}
	// With sorted keys, as it will be read from the lockfile: a package is named after these bytes.
	var sorted any
	var tree schema.NPMTree
	if err := recode(kept, &sorted); err != nil {
		return nil, err
	}
	return tree, recode(sorted, &tree)
}

// Covers reports whether a tree from LockDeps was made for what dir/package.json asks for now.
func Covers(dir string, dev bool, tree schema.NPMTree) bool {
	p, err := readProject(dir, dev)
	var root locked
	if err != nil || recode(tree[""], &root) != nil {
		return false
	}
	want := needsOf(p.wanted)
	return maps.Equal(want.Dependencies, root.Dependencies) && maps.Equal(want.Optional, root.Optional) &&
		(len(p.wanted) == 0 || p.overridesSum() == root.Overrides)
}

// overridesSum stands for the overrides in a pin. They themselves could hold an address.
func (p *project) overridesSum() string {
	if len(p.Overrides) == 0 {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, p.Overrides)))
}

func (c *Client) lock(ctx context.Context, p *project, old packages) (packages, error) {
	var problems []error
	for _, e := range p.wanted {
		if !fromRegistry(e.spec) {
			problems = append(problems, unpinnable(e.name, e.spec))
		}
	}
	overrides, err := p.checkedOverrides(p.Overrides)
	if err := errors.Join(append(problems, err)...); err != nil {
		return nil, err
	}
	all, err := c.solve(ctx, p.wanted, overrides, old, "--legacy-peer-deps=false", "--strict-peer-deps=false")
	if hasCode(err, "ERESOLVE") {
		// pnpm and Yarn let authors publish peers that disagree.
		all, err = c.solve(ctx, p.wanted, overrides, old, "--force")
	}
	if err != nil {
		return nil, err
	}
	kept, absent, err := all.pinned(p.wanted, false)
	if err != nil {
		return nil, err
	}
	kept[""] = locked{needs: needsOf(p.wanted), Overrides: p.overridesSum()}
	return kept, c.confirmAbsent(ctx, absent)
}

// solve has npm choose the versions. An empty local package stands in for the hosts meanwhile.
func (c *Client) solve(ctx context.Context, wanted []edge, overrides map[string]any, old packages, flags ...string) (all packages, err error) {
	m := manifest{needs: needsOf(wanted), Overrides: map[string]any{}}
	maps.Copy(m.Overrides, overrides)
	stubbed := slices.DeleteFunc(hosts(), func(host string) bool {
		return slices.ContainsFunc(wanted, func(e edge) bool { return e.name == host })
	})
	for _, host := range stubbed {
		m.Dependencies[host], m.Overrides[host] = "file:"+path.Join(hostStub, host), "$"+host
	}
	err = c.inScratch(m, old, func(dir string) error {
		for _, host := range stubbed {
			if err := writeJSON(filepath.Join(dir, hostStub, host, "package.json"), locked{Name: host, Version: "0.0.0"}); err != nil {
				return err
			}
		}
		flags = append(flags, "--package-lock-only", "--lockfile-version=3", "--omit-lockfile-registry-resolved=false")
		if _, err := c.run(ctx, cannotPin, dir, nil, "install", flags...); err != nil {
			return err
		}
		all, err = readLockfile(dir, "package-lock.json")
		return err
	})
	for key, pkg := range all {
		if pkg.Link && isHost(path.Base(key)) {
			delete(all, key)
		} else if pkg.Link {
			return nil, unpinnable(path.Base(key), pkg.Resolved)
		}
	}
	return all, err
}

// confirmAbsent fails if an optional dependency is missing by bad luck. npm
// drops one that does not download without a word, and the pin would lack it for good.
func (c *Client) confirmAbsent(ctx context.Context, absent []edge) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cap(c.slots))
	for _, e := range absent {
		if !fromRegistry(e.spec) || isHost(e.name) {
			continue
		}
		group.Go(func() error {
			// Required, it cannot be dropped; --force lets it be for another platform.
			_, err := c.solve(ctx, []edge{{name: e.name, spec: e.spec}}, nil, nil, "--force")
			switch {
			case hasCode(err, "E404", "ETARGET", "ENOVERSIONS"), errors.Is(err, errUnpinnable):
				return nil
			case err == nil:
				return schema.Errorf("%s: npm left out the optional %s@%s, which the registry has", cannotPin, e.name, e.spec).Fixf(checkRegistry)
			}
			return err
		})
	}
	return group.Wait()
}

// checkedOverrides replaces each "$name" by that dependency's spec, and refuses what is not in a registry.
func (p *project) checkedOverrides(overrides map[string]any) (map[string]any, error) {
	checked := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		if key != "." && !fromRegistry("npm:"+key) {
			return nil, unpinnable(key, "overrides")
		}
		switch value := overrides[key].(type) {
		case map[string]any:
			nested, err := p.checkedOverrides(value)
			if err != nil {
				return nil, err
			}
			checked[key] = nested
		case string:
			for _, e := range p.edges(true) {
				if value == "$"+e.name {
					value = e.spec
				}
			}
			if fromRegistry(value) {
				checked[key] = value
			} else if !isHost(key) && !strings.HasPrefix(value, "$") {
				return nil, unpinnable(key, value)
			}
		}
	}
	return checked, nil
}

// roots returns what the project needs from a lockfile, its workspaces included.
func (p *project) roots(all packages) []edge {
	roots := slices.Clone(p.wanted)
	if p.Workspaces == nil {
		return roots
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if name, ok := strings.CutPrefix(key, modules+"/"); ok && all[key].Link && validName(name) && !isHost(name) {
			roots = append(roots, edge{name: name, spec: "*"})
		}
	}
	return roots
}
