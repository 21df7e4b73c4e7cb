package npm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"clawd/generations/tree"
	"clawd/schema"
)

// Install replaces the node_modules of dir, a writable copy of a package, by
// exactly the pinned packages that run on this machine, and runs no script. A
// nil pins means dir's own npm-shrinkwrap.json or package-lock.json. With dev, it adds
// the dev dependencies, which Prune takes away again. log may be nil.
func (c *Client) Install(ctx context.Context, dir string, pins schema.NPMTree, dev bool, log io.Writer) error {
	p, err := readProject(dir, dev)
	if err != nil {
		return err
	}
	all, err := loadPins(dir, pins)
	if err != nil {
		return err
	}
	roots := p.roots(all)
	kept, absent, err := all.pinned(roots, dev)
	if err != nil {
		return err
	}
	platform := thisPlatform(ctx)
	chosen, err := kept.forPlatform(platform, roots, dev)
	if err != nil {
		return err
	}
	if log != nil {
		for _, e := range absent {
			fmt.Fprintf(log, "The optional dependency %s is not pinned, and is left out.\n", e.name)
		}
	}
	if err := p.restoreChanged(chosen[""], all[""].edges(dev)); err != nil {
		return err
	}
	folders, err := p.folders(chosen)
	if err != nil {
		return err
	}
	return c.inScratch(chosen[""].needs, chosen, func(scratch string) error {
		for _, folder := range folders[1:] {
			if err := writeJSON(filepath.Join(scratch, folder, "package.json"), chosen[folder].needs); err != nil {
				return err
			}
		}
		if len(chosen[""].Dependencies) > 0 {
			if _, err := c.run(ctx, "cannot install the npm dependencies", scratch, log, "ci", "--package-lock-only=false"); err != nil {
				return err
			}
		}
		if err := p.adopt(scratch, folders); err != nil || !dev {
			return err
		}
		return recordDevOnly(dir, all, chosen, platform)
	})
}

func loadPins(dir string, pins schema.NPMTree) (all packages, err error) {
	if pins != nil {
		if err := recode(pins, &all); err != nil {
			return nil, schema.Errorf("the pinned npm dependencies are not valid: %w", err).Fixf(pinAgain)
		}
		return all, nil
	}
	if all, err = readLockfile(dir, "npm-shrinkwrap.json"); errors.Is(err, fs.ErrNotExist) {
		return readLockfile(dir, "package-lock.json")
	}
	return all, err
}

// restoreChanged gives root each spec that package.json has changed since it
// was locked, so that npm judges whether the pinned version still meets it.
func (p *project) restoreChanged(root locked, lockedFor []edge) error {
	before := map[string]string{}
	for _, e := range lockedFor {
		before[e.name] = e.spec
	}
	for _, e := range p.wanted {
		if _, chosen := root.Dependencies[e.name]; !chosen || before[e.name] == e.spec {
			continue
		}
		if !fromRegistry(e.spec) {
			return unpinnable(e.name, e.spec)
		}
		root.Dependencies[e.name] = e.spec
	}
	return nil
}

// folders lists the root and the plugin's own linked packages: those that get a node_modules.
func (p *project) folders(chosen packages) ([]string, error) {
	var folders []string
	for key := range chosen {
		if installed(key) {
			continue
		}
		for dir := key; dir != "" && dir != "."; dir = path.Dir(dir) {
			if info, err := os.Lstat(filepath.Join(p.dir, dir)); err != nil || !info.IsDir() {
				return nil, schema.Errorf("the npm lockfile links to %q, which is not a folder in the package", key).Fixf(relock)
			}
		}
		folders = append(folders, key)
	}
	slices.Sort(folders)
	return folders, nil
}

// adopt moves what npm installed in scratch into the package.
func (p *project) adopt(scratch string, folders []string) error {
	// This index of npm's describes the scratch project.
	if err := os.RemoveAll(filepath.Join(scratch, modules, ".package-lock.json")); err != nil {
		return err
	}
	if err := p.keepBundled(filepath.Join(scratch, modules)); err != nil {
		return err
	}
	for _, folder := range folders {
		to := filepath.Join(p.dir, folder, modules)
		if err := tree.RemoveAll(to); err != nil {
			return err
		}
		if err := move(filepath.Join(scratch, folder, modules), to); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// keepBundled moves the package's own node_modules into a corner of the new
// one, where the bundled packages still find the versions that they came with.
func (p *project) keepBundled(fresh string) error {
	if len(p.bundled) == 0 {
		return nil
	}
	const corner = ".bundled/" + modules
	own, err := tree.Resolve(p.dir, modules)
	if err != nil {
		return err
	}
	if err := move(own, filepath.Join(fresh, corner)); err != nil {
		return err
	}
	for _, name := range p.bundled {
		link := filepath.Join(fresh, name)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		err := os.Symlink(strings.Repeat("../", strings.Count(name, "/"))+corner+"/"+name, link)
		if errors.Is(err, fs.ErrExist) {
			err = sameVersion(fresh, name, corner+"/"+name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sameVersion(dir, name, bundled string) error {
	var pinned, own struct{ Version string }
	if err := errors.Join(readJSON(dir, name+"/package.json", &pinned), readJSON(dir, bundled+"/package.json", &own)); err != nil || pinned == own {
		return err
	}
	return schema.Errorf("the package bundles %s %s, and its other dependencies need %s in the same place", name, own.Version, pinned.Version).
		Fixf("Ask the plugin's author to bundle all of its dependencies, or none.")
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if errors.Is(err, syscall.EXDEV) {
		return os.CopyFS(to, os.DirFS(from))
	}
	return err
}
