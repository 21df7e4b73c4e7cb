package build

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"clawd/build/stdenv"
)

// join is symlinkJoin: real folders and a link for each file, where the first of two packages wins.
func (j *job) join(ctx context.Context) error {
	j.mayHoldPaths = true
	out := filepath.Join(j.dir, outDir)
	if err := os.Mkdir(out, 0o755); err != nil {
		return err
	}
	for _, at := range j.n.Phases.Join {
		from, err := j.output(at)
		if err != nil {
			return err
		}
		if err := linkTree(from.Path, out); err != nil {
			return err
		}
	}
	if j.vars["buildCommand"] = cmp.Or(j.vars["buildCommand"], j.vars["postBuild"]); j.vars["buildCommand"] == "" {
		return nil
	}
	return j.shell(ctx, stdenv.All, filepath.Join(j.work, "build"))
}

func linkTree(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, dest := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if !entry.IsDir() {
			err = os.Symlink(source, dest)
		} else if err = os.Mkdir(dest, 0o755); err == nil || isRealDir(dest) {
			err = linkTree(source, dest)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func isRealDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
