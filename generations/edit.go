package generations

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"clawd/generations/disk"
	"clawd/generations/store"
	"clawd/schema"
)

// editLink, in the home, names the temporary file of a WriteFile that is under way.
const editLink = "edit"

// ErrUnsynced is the cause of an error after which the file does have its new content.
var ErrUnsynced = errors.New("a power cut could still undo it")

// Edit replaces the content of a file of the user's. The file keeps its mode, and
// a link stays a link. It is refused if the file no longer holds Old.
type Edit struct {
	Path     string
	Old, New []byte // a nil Old means that there is no file yet
}

type plannedEdit struct {
	path, temp string // links resolved
	data       []byte
	mode       fs.FileMode // 0 for a new file
	was        sight
	folders    []string // missing, parents first
}

func errEdited(path string) error {
	return schema.Errorf("%s changed while clawd was running, and was left as it is", path).Fixf("Run the command again.")
}

// tempPath gives a hidden name that is the same each time, so that a leftover is reused.
func (h *Home) tempPath(dir, key string) string {
	return filepath.Join(dir, ".clawd-"+string(store.Name("", h.Dir, key)[:16])+".tmp")
}

// planEdits leaves out those that would change nothing.
func (h *Home) planEdits(edits []Edit) (planned []plannedEdit, err error) {
	for _, edit := range edits {
		e := plannedEdit{data: edit.New}
		if e.path, err = followLinks(edit.Path); err != nil {
			return nil, err
		}
		have, err := schema.ReadFile(e.path)
		exists := !disk.Absent(err)
		switch {
		case exists && err != nil:
			return nil, err
		case exists && bytes.Equal(have, edit.New):
			continue
		case exists != (edit.Old != nil) || !bytes.Equal(have, edit.Old):
			return nil, errEdited(edit.Path)
		}
		if info, err := os.Stat(e.path); err == nil {
			e.mode, e.was = info.Mode().Perm(), fileSight(have)
		}
		for dir := filepath.Dir(e.path); !disk.Exists(dir); dir = filepath.Dir(dir) {
			e.folders = slices.Insert(e.folders, 0, dir)
		}
		e.temp = h.tempPath(filepath.Dir(e.path), e.path)
		planned = append(planned, e)
	}
	return planned, nil
}

// followLinks returns the file that path stands for, which need not exist.
func followLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); !disk.Absent(err) {
		return resolved, err
	}
	target, err := os.Readlink(path)
	if err != nil {
		return path, nil
	}
	if !filepath.IsAbs(target) {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		target = filepath.Join(dir, target)
	}
	if target == path {
		return "", schema.Errorf("%s is a link that leads nowhere", path).Fixf("Remove the link.")
	}
	return followLinks(target)
}

func (e plannedEdit) steps() (steps []step) {
	for _, dir := range e.folders {
		steps = append(steps, step{kind: stepFolder, path: dir, arg: openFolder}, step{kind: stepSpare, path: dir})
	}
	return append(steps, step{stepEdit, e.path, e.temp, e.was})
}

func (e plannedEdit) stage() error {
	if err := stage(e.temp, e.data, cmp.Or(e.mode, 0o644)); err != nil || e.mode == 0 {
		return err
	}
	return disk.Chmod(e.temp, e.mode) // whatever the umask
}

func stage(temp string, data []byte, mode fs.FileMode) error {
	err := disk.WriteNew(temp, data, mode)
	if errors.Is(err, fs.ErrExist) {
		if err = disk.Unlink(temp); err == nil {
			err = disk.WriteNew(temp, data, mode)
		}
	}
	return err
}

// WriteFile makes one edit, atomically and durably.
func (h *Home) WriteFile(ctx context.Context, edit Edit) error {
	unlock, err := h.lockEdits(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	planned, err := h.planEdits([]Edit{edit})
	if err != nil || len(planned) == 0 {
		return err
	}
	e := planned[0]
	gaveUp, err := h.write(e)
	_ = h.clearEdit() // or the next run does
	if err != nil {
		_ = removeEmpty(e.folders...)
		return schema.Errorf("cannot write %s: %w", edit.Path, err).Fixf(fixAndRerun)
	}
	if gaveUp {
		return errEdited(edit.Path)
	}
	changed := disk.Unsynced{}
	for _, path := range append(e.folders, e.path) {
		changed[filepath.Dir(path)] = true
	}
	if err := changed.Flush(""); err != nil {
		return schema.Errorf("%s was written, but %w: %w", edit.Path, ErrUnsynced, err).Fixf("Check the disk.")
	}
	return nil
}

func (h *Home) write(e plannedEdit) (gaveUp bool, err error) {
	if err := disk.Symlink(e.temp, h.Dir+"/"+editLink); err != nil {
		return false, err
	}
	if err := disk.WithParent(e.temp, e.stage); err != nil {
		return false, err
	}
	if err := disk.Sync(e.temp); err != nil {
		return false, err
	}
	return publish(step{stepEdit, e.path, e.temp, e.was})
}

func (h *Home) lockEdits(ctx context.Context) (unlock func(), err error) {
	if unlock, err = h.Store.Lock(ctx, editLink); err != nil {
		return nil, err
	}
	if err := h.clearEdit(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

func (h *Home) clearEdit() error {
	temp, err := os.Readlink(h.Dir + "/" + editLink)
	if err != nil {
		return nil
	}
	if _, err := os.Lstat(temp); err == nil {
		if err := disk.Unlink(temp); err != nil {
			return err
		}
	}
	return disk.Unlink(h.Dir + "/" + editLink)
}

// recoverEdit removes the temporary file of a WriteFile that was cut off.
func (h *Home) recoverEdit(ctx context.Context) error {
	if !disk.Exists(h.Dir + "/" + editLink) {
		return nil
	}
	unlock, err := h.lockEdits(ctx)
	if err == nil {
		unlock()
	}
	return err
}
