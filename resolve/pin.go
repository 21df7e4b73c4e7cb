package resolve

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"clawd/schema"
	"clawd/schema/catalog"
)

// Stands reports whether a pin was made for the source that the plugin has now.
func (r *Resolver) Stands(plugin *schema.PluginConfig, pin schema.Pin) bool {
	if pin.Source == "" || plugin.FirstParty || pin.FirstParty {
		return plugin.FirstParty && pin.FirstParty
	}
	want := plugin.Source
	if want.Kind == schema.PathSource || pin.Source == want.Raw {
		return pin.Source == want.Raw && fits(want, pin)
	}
	pinned, err := schema.ParseSource(pin.Source, "/", r.Home)
	return err == nil && pinned.Same(want) && fits(want, pin)
}

// fits reports whether a pin has what its kind of source needs, which a hand edit may have taken away.
func fits(src schema.Source, pin schema.Pin) bool {
	switch src.Kind {
	case schema.GitSource:
		return pin.Rev != "" && pin.Hash != "" && (src.Rev == "" || src.Rev == pin.Rev)
	case schema.NPMSource:
		return pin.NPM != nil && pin.NPM.Package == src.Package
	}
	return true
}

// pin asks where the source is now. A git pin gets its hash when it is fetched.
func (j *job) pin(ctx context.Context) (schema.Pin, error) {
	if j.Config.FirstParty {
		entry, err := catalog.Find(j.Config.Name)
		return entry.Pin, err
	}
	src := j.Config.Source
	pin := schema.Pin{Source: src.Raw}
	j.Progress.Report(j.Config.Name, "resolving")
	if src.Kind == schema.NPMSource {
		pkg, err := j.NPM.Resolve(ctx, src.Package, src.Range)
		pin.NPM = &pkg
		return pin, err
	}
	resolved, err := j.Git.Resolve(ctx, src)
	pin.Rev = resolved.Rev
	if src.RefAndDir != "" {
		pin.Ref, pin.Dir = resolved.Ref, resolved.Dir
	}
	return pin, err
}

func sameTarget(a, b schema.Pin) bool {
	if a.Rev != b.Rev || a.Dir != b.Dir || (a.NPM == nil) != (b.NPM == nil) || a.FirstParty && a.Source != b.Source {
		return false
	}
	return a.NPM == nil || a.NPM.Integrity == b.NPM.Integrity && slices.Equal(a.NPM.Systems, b.NPM.Systems)
}

// CheckFresh reports every way in which the lock and the config disagree.
func (r *Resolver) CheckFresh(cfg *schema.Config, lock *schema.Lock) error {
	var errs []error
	extra := maps.Clone(lock.Plugins)
	for i := range cfg.Plugins {
		plugin := &cfg.Plugins[i]
		pin, pinned := lock.Plugins[plugin.Name]
		delete(extra, plugin.Name)
		switch {
		case r.Stands(plugin, pin), !pinned && plugin.Source.Kind == schema.PathSource:
		case pinned:
			errs = append(errs, Blame(plugin, "source", stale("its source has changed").Detailf("The lockfile pins %s.", pin.Source)))
		default:
			errs = append(errs, Blame(plugin, "source", stale("it has no pin")))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		errs = append(errs, stale("it pins "+name+", which the config no longer has").At(schema.Pos{File: LockPath(cfg.Path)}))
	}
	return errors.Join(errs...)
}

func stale(why string) *schema.Error {
	return schema.Errorf("%s is stale: %s", schema.LockName, why).Fixf("Run `clawd lock`, and commit the lockfile.")
}

// LockPath returns the lockfile of a config.
func LockPath(config string) string {
	return filepath.Join(filepath.Dir(config), schema.LockName)
}
