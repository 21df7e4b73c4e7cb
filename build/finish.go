package build

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"clawd/build/system"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/proc"
	"clawd/schema"
)

// finish checks an output once its build folder is gone, and returns the entries that it refers to.
func (j *job) finish(ctx context.Context) ([]store.Entry, error) {
	out := filepath.Join(j.dir, outDir)
	info, err := os.Lstat(out)
	if err != nil || info.IsDir() && isEmpty(out) {
		return nil, schema.Errorf("the build of %s left no output", j.n.label()).
			Detailf("Its log is %s", j.log.path).Fixf("The recipe must put its results in $out.")
	}
	if j.mayHoldPaths {
		if err := tree.Seal(j.dir); err != nil {
			return nil, err
		}
		err := filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || entry.IsDir():
				return errors.Join(err, ctx.Err())
			case entry.Type() == fs.ModeSymlink:
				return j.finishLink(path)
			}
			return j.finishFile(ctx, path)
		})
		if err != nil {
			return nil, err
		}
	}
	if err := j.checkCommands(out); err != nil {
		return nil, err
	}
	record := filepath.Join(j.dir, "toolchain")
	if err := tree.RemoveAll(record); err != nil { // a script could have put a link there
		return nil, err
	}
	slices.Sort(j.refs)
	return j.refs, os.WriteFile(record, []byte(j.toolchains()), 0o644)
}

func isEmpty(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) == 0
}

func (j *job) noteRefs(data []byte) {
	for _, entry := range j.readable {
		if !slices.Contains(j.refs, entry) && bytes.Contains(data, []byte(entry)) {
			j.refs = append(j.refs, entry)
		}
	}
}

// finishLink makes a link into the store relative.
func (j *job) finishLink(path string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	j.noteRefs([]byte(target))
	for _, dir := range []string{j.alias, j.opt.Store.Dir(), system.Real(j.opt.Store.Dir())} {
		if rest, ok := strings.CutPrefix(target, dir+"/"); ok {
			rel, err := filepath.Rel(filepath.Dir(path), filepath.Join(j.opt.Store.Dir(), rest))
			return errors.Join(err, os.Remove(path), os.Symlink(rel, path))
		}
	}
	return nil
}

func (j *job) finishFile(ctx context.Context, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	data, err := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return &fs.PathError{Op: "mmap", Path: path, Err: err}
	}
	defer func() { _ = unix.Munmap(data) }()
	j.noteRefs(data)

	changed := data
	if bytes.HasPrefix(data, []byte("#!")) && bytes.Contains(data[:min(len(data), 1024)], []byte(systemLabel)) {
		changed = []byte(j.fixShebang(ctx, string(data), j.alias))
	}
	if j.alias != j.opt.Store.Dir() {
		if changed, err = relocate(changed, path, j.alias, j.opt.Store.Dir()); err != nil {
			return err
		}
	}
	if &changed[0] == &data[0] {
		return nil
	}
	if err := errors.Join(os.Remove(path), os.WriteFile(path, changed, info.Mode().Perm()|0o200)); err != nil {
		return err
	}
	if runtime.GOOS == "darwin" && bytes.HasPrefix(changed, []byte("\xcf\xfa\xed\xfe")) { // a changed Mach-O program must be signed again
		return proc.Command(ctx, "/usr/bin/codesign", "--force", "--sign", "-", path).Run()
	}
	return nil
}

func (j *job) checkCommands(out string) error {
	paths := []string{out}
	commands, _ := os.ReadDir(filepath.Join(out, "bin"))
	if _, err := os.Lstat(filepath.Join(out, "bin")); err == nil {
		paths = append(paths, filepath.Join(out, "bin"))
	}
	for _, command := range commands {
		paths = append(paths, filepath.Join(out, "bin", command.Name()))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			target, _ := os.Readlink(path)
			return schema.Errorf("the build of %s left $out%s as a link to %s, which does not exist", j.n.label(), strings.TrimPrefix(path, out), target).
				Detailf("Its log is %s", j.log.path).Fixf("The recipe must link to a file that it installs.")
		}
	}
	return nil
}
