// Package npm pins and installs packages from the user's npm registry.
//
// The npm command does the resolving and downloading, so the user's registries,
// tokens and proxy apply. It never sees a plugin's own files: it runs in a
// scratch folder, on a package.json and a lockfile that this package writes
// from checked fields. Install scripts never run here.
package npm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/archive"
	"clawd/resolve/web"
	"clawd/schema"
)

// Client costs nothing until it is used, and is safe for concurrent use.
type Client struct {
	store   *store.Store
	web     *web.Client
	offline bool
	slots   chan struct{} // an npm process takes hundreds of megabytes
}

// New returns a Client that is as patient with a registry as w is with a
// server. Offline, it has only the store and npm's cache.
func New(st *store.Store, w *web.Client, offline bool) *Client {
	return &Client{store: st, web: w, offline: offline, slots: make(chan struct{}, 4)}
}

// Entry is where the store keeps a package's own tree.
func Entry(pin schema.NPMPin) store.Entry {
	return store.Name(pin.Package+"-"+pin.Version, "npm", pin.Integrity)
}

// Resolve pins the version that npm would install for a version, range or tag
// ("" means latest), and leaves the package in the store.
func (c *Client) Resolve(ctx context.Context, pkg, versionRange string) (schema.NPMPin, error) {
	pin := schema.NPMPin{Package: pkg}
	if !validName(pkg) || !isRange(versionRange) {
		return pin, schema.Errorf("%q is not an npm package with a version, range or tag", web.Redact(pkg+"@"+versionRange)).
			Fixf("Write the source as npm:name, npm:@scope/name or npm:name@^1.2.")
	}
	if versionRange == "" {
		versionRange = "latest"
	}
	err := c.withTarball(ctx, pkg+"@"+versionRange, func(file string) (err error) {
		prefix := strings.ReplaceAll(strings.TrimPrefix(pkg, "@"), "/", "-") + "-"
		pin.Version = strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), prefix), ".tgz")
		if !isVersion(pin.Version) {
			return schema.Errorf("the npm registry answered %s with %q", pkg, filepath.Base(file)).Fixf(checkRegistry)
		}
		if pin.Integrity, err = web.HashFile(file, "sha512"); err != nil {
			return err
		}
		_, err = c.store.Write(ctx, Entry(pin), func(w *tree.Writer) (store.Info, error) {
			return store.Info{}, unpack(ctx, file, w, pin)
		})
		return err
	})
	return pin, err
}

// Versions lists a package's versions up to its latest, the oldest first.
func (c *Client) Versions(ctx context.Context, pkg string) (versions []string, err error) {
	err = c.inScratch(nil, nil, func(dir string) error {
		out, err := c.run(ctx, "cannot list "+pkg, dir, nil, "view", "--", pkg+"@latest", "version", "versions")
		if err != nil {
			return err
		}
		var view struct {
			Version  string
			Versions list
		}
		// npm may put the one match in a list.
		err = json.Unmarshal(bytes.Trim(out, "[] \n"), &view)
		versions = view.Versions[:slices.Index(view.Versions, view.Version)+1]
		return err
	})
	return versions, err
}

// Fetch returns the package's own tree, checked against its integrity.
func (c *Client) Fetch(ctx context.Context, pin schema.NPMPin) (store.Entry, error) {
	spec := pin.Package + "@" + pin.Version
	want, err := web.ParseHash(pin.Integrity, "sha512")
	if err != nil || !validName(pin.Package) || !isVersion(pin.Version) {
		return "", schema.Errorf("the pin of %q lacks a valid name, version or integrity", spec).Fixf(pinAgain)
	}
	entry := Entry(pin)
	_, err = c.store.Write(ctx, entry, func(w *tree.Writer) (store.Info, error) {
		return store.Info{}, c.withTarball(ctx, spec, func(file string) error {
			algo, _, _ := strings.Cut(want, "-")
			got, err := web.HashFile(file, algo)
			if err != nil {
				return err
			}
			if got != want {
				return schema.Errorf("%s: %w", spec, web.ErrChecksum).Detailf("expected: %s\nreceived: %s", want, got).Fixf(changedPackage)
			}
			return unpack(ctx, file, w, pin)
		})
	})
	return entry, err
}

func unpack(ctx context.Context, file string, w *tree.Writer, pin schema.NPMPin) error {
	return archive.Unpack(ctx, file, w, archive.Options{StripRoot: true, Name: pin.Package + "@" + pin.Version})
}

func (c *Client) withTarball(ctx context.Context, spec string, use func(file string) error) error {
	return c.inScratch(nil, nil, func(dir string) error {
		if _, err := c.run(ctx, "cannot fetch "+spec, dir, nil, "pack", "--pack-destination=.", "--", spec); err != nil {
			return err
		}
		files, err := os.ReadDir(dir)
		for _, file := range files {
			if strings.HasSuffix(file.Name(), ".tgz") {
				return use(filepath.Join(dir, file.Name()))
			}
		}
		return errors.Join(err, schema.Errorf("npm pack wrote no file for %s", spec).Fixf("Check `npm config list` for a setting that prevents it."))
	})
}
