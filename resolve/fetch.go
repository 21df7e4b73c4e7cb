package resolve

import (
	"context"
	"path"
	"slices"

	"clawd/generations/store"
	"clawd/resolve/git"
	"clawd/resolve/npm"
	"clawd/schema"
)

// trees are the folders that a plugin's contract is read from.
type trees struct {
	main      schema.Path // the plugin's folder in a git tree or a snapshot
	published schema.Path // an npm package; beside main, it gives the commands and main the skills
	name      string      // for a contract that gives none
}

// fetch brings what the pin names into the store. Unless all is set, it leaves
// out an npm package that only other systems use.
func (j *job) fetch(ctx context.Context, all bool) (trees, error) {
	var t trees
	if j.Pin.Rev != "" {
		src := j.Config.Source
		if j.Config.FirstParty {
			var err error
			if src, err = schema.ParseSource(j.Pin.Source, "/", j.Home); err != nil {
				return t, err
			}
		}
		if src.RefAndDir != "" {
			src.Ref, src.Dir = j.Pin.Ref, j.Pin.Dir
		}
		entry, err := j.fetchGit(ctx, src)
		if err != nil {
			return t, err
		}
		j.Trees = append(j.Trees, entry)
		t.main = schema.TreePath(string(entry)).Join(src.Dir)
		t.name = src.Name()
	}
	if pkg := j.Pin.NPM; pkg != nil && (all || usesNPM(j.Pin, j.System)) {
		if !j.Store.Has(npm.Entry(*pkg)) {
			j.Progress.Report(j.Config.Name, "fetching "+pkg.Package)
		}
		entry, err := j.NPM.Fetch(ctx, *pkg)
		if err != nil {
			return t, err
		}
		j.Trees = append(j.Trees, entry)
		t.published, t.name = schema.TreePath(string(entry)), path.Base(pkg.Package)
	}
	return t, nil
}

func usesNPM(pin schema.Pin, system schema.System) bool {
	return pin.NPM != nil && (!pin.FirstParty || slices.Contains(pin.NPM.Systems, system))
}

// fetchGit fetches the pinned commit, and either checks the pin's hash or gives it one.
func (j *job) fetchGit(ctx context.Context, src schema.Source) (store.Entry, error) {
	entry := git.Entry(j.Pin.Rev)
	info, err := j.Store.Info(entry)
	if err != nil {
		j.Progress.Report(j.Config.Name, "fetching")
		_, info, err = j.Git.Fetch(ctx, src.URL, j.Pin.Rev, src.Ref)
	}
	switch {
	case err != nil:
		return "", err
	case j.Pin.Hash != "" && j.Pin.Hash != info.Hash:
		return "", mismatch(j.Pin.Rev, schema.LockName, j.Pin.Hash, info.Hash).
			Fixf("The commit cannot have changed, so the pin was edited or damaged. Restore the lockfile from "+
				"version control, or delete the entry for %q from it and run `clawd lock`.", j.Config.Name)
	case src.Rev == "" && src.NarHash != "" && src.NarHash != info.Hash:
		return "", mismatch(j.Pin.Rev, "?narHash=", src.NarHash, info.Hash).
			Fixf("Add ?rev= with the commit that has this content, or take ?narHash= out of the source.")
	}
	j.Pin.Hash = info.Hash
	return entry, nil
}

// fetchInput fetches a locked input of a flake. Nix's hash can differ from the raw
// tree's, so it is checked only where there is no commit to go by.
func (j *job) fetchInput(ctx context.Context, src schema.Source) (store.Entry, error) {
	resolved, err := j.Git.Resolve(ctx, src)
	if err != nil {
		return "", err
	}
	entry, info, err := j.Git.Fetch(ctx, src.URL, resolved.Rev, src.Ref)
	if err == nil && src.Rev == "" && src.NarHash != info.Hash {
		err = mismatch(resolved.Rev, "flake.lock", src.NarHash, info.Hash).Fixf("Ask the plugin's author to run `nix flake lock`.")
	}
	return entry, err
}

func mismatch(rev, where, want, got string) *schema.Error {
	return schema.Errorf("hash mismatch for commit %s", rev).Detailf("%-12s %s\n%-12s %s", where, want, "fetched", got)
}
