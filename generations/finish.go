package generations

import (
	"os"
	"path/filepath"
	"slices"

	"clawd/generations/disk"
)

// undo takes back whichever part of prepare happened.
func (p *Profile) undo(j *journal) error {
	changed := disk.Unsynced{}
	for _, s := range slices.Backward(j.of(stepBackup, stepFolder, stepLink, stepEdit, stepCopy, stepNudge)) {
		var err error
		switch s.kind {
		case stepBackup:
			if !disk.Exists(s.path) && disk.Exists(s.arg) {
				err = disk.Rename(s.arg, s.path)
			} else {
				err = disk.Move(s.arg, j.backups+s.path)
			}
		case stepFolder:
			err = disk.Rmdir(s.path)
		case stepLink:
			err = removeIf(s.path, linkSight(s.arg))
		default:
			if _, absent := os.Lstat(s.arg); absent == nil { // a read-only file system refuses even to unlink nothing
				err = disk.Unlink(s.arg)
			}
		}
		if err != nil {
			return err
		}
		changed[filepath.Dir(s.path)] = true
	}
	if j.fresh {
		if err := disk.RemoveAll(p.in(generationPath(j.to))); err != nil {
			return err
		}
		changed[p.in(generationsDir)] = true
	}
	if err := p.end(changed); err != nil {
		return err
	}
	if err := disk.Unlink(p.in(nextLink)); err != nil {
		return err
	}
	return removeEmpty(p.dir, p.in(generationsDir))
}

// finish does what follows the switch. It returns the edits that it gave up
// because the user has changed the file since.
func (p *Profile) finish(j *journal) (overtaken []string, err error) {
	if err := disk.Sync(p.dir); err != nil {
		return nil, err
	}
	changed := disk.Unsynced{}
	// The hosts are nudged last, when all else is in place.
	for _, s := range slices.Concat(j.of(stepRemove), j.of(stepLateFolder, stepLateLink), j.of(stepEdit, stepBackup), j.of(stepCopy, stepNudge)) {
		switch s.kind {
		case stepRemove:
			err = removeIf(s.path, s.was)
		case stepLateFolder:
			if seen, _ := look(s.path); seen == seenNothing {
				err = makeFolder(s)
			}
		case stepLateLink:
			err = p.replaceLink(s)
		case stepBackup:
			err = disk.Move(s.arg, j.backups+s.path)
		default:
			var gaveUp bool
			if gaveUp, err = publish(s); gaveUp && s.kind == stepEdit {
				overtaken = append(overtaken, s.path)
			}
		}
		if err != nil {
			return nil, err
		}
		if s.kind != stepNudge {
			changed[filepath.Dir(s.path)] = true
		}
	}
	if err := p.settleFolders(j, changed); err != nil {
		return nil, err
	}
	if j.drop != 0 {
		if err := p.drop([]int{j.drop}); err != nil {
			return nil, err
		}
	}
	return overtaken, p.end(changed)
}

// end removes the journal once all that it describes is durable. If a power cut
// brings it back, its steps are repeated to no effect.
func (p *Profile) end(changed disk.Unsynced) error {
	if err := changed.Flush(""); err != nil {
		return err
	}
	return disk.Unlink(p.in(journalFile))
}

func removeIf(path string, was sight) error {
	seen, err := look(path)
	switch {
	case err != nil || seen != was:
		return err
	case seen == seenFolder:
		return disk.Rmdir(path)
	}
	return disk.Unlink(path)
}

// removeEmpty takes folders with the parents first, and removes those that are or become empty.
func removeEmpty(dirs ...string) error {
	for _, dir := range slices.Backward(dirs) {
		if err := disk.Rmdir(dir); err != nil {
			return err
		}
	}
	return nil
}

func (p *Profile) replaceLink(s step) error {
	seen, err := look(s.path)
	if err != nil || seen != seenNothing && (seen != s.was || seen == seenFolder) {
		return err // done already, or the next plan reports an obstacle
	}
	if seen == seenNothing {
		if err := disk.Symlink(s.arg, s.path); !disk.Absent(err) {
			return err
		}
		return nil // its folder is gone, which the next plan repairs
	}
	temp := p.home.tempPath(filepath.Dir(s.path), p.ID+s.path)
	if err := disk.Unlink(temp); err != nil {
		return err
	}
	if err := disk.Symlink(s.arg, temp); err != nil {
		return err
	}
	return disk.Rename(temp, s.path)
}

// publish renames a staged file into place, unless something else has taken that place.
func publish(s step) (gaveUp bool, err error) {
	if !disk.Exists(s.arg) {
		return false, nil
	}
	seen, err := look(s.path)
	if err != nil {
		return false, err
	}
	if seen == s.was || s.kind != stepEdit && (seen == seenNothing || seen == seenNudge) {
		return false, disk.Rename(s.arg, s.path)
	}
	return true, disk.Unlink(s.arg)
}

// settleFolders brings the list of the folders that we made up to date, and removes the empty ones.
func (p *Profile) settleFolders(j *journal, changed disk.Unsynced) error {
	if len(j.of(stepFolder, stepLateFolder, stepRemove, stepSpare)) == 0 {
		return nil
	}
	old, err := p.madeFolders()
	if err != nil {
		return err
	}
	made := map[string]bool{}
	for _, dir := range old {
		made[dir] = true
	}
	for _, s := range slices.Concat(j.of(stepFolder, stepLateFolder), j.of(stepSpare)) {
		made[s.path] = s.kind != stepSpare
	}
	var records []record
	var kept []string
	prune := len(j.of(stepRemove)) > 0
	for _, dir := range slices.Backward(sortedKeys(made)) {
		if made[dir] && prune {
			if err := disk.Rmdir(dir); err != nil {
				return err
			}
		}
		if seen, _ := look(dir); seen != seenFolder {
			changed[filepath.Dir(dir)] = true
		} else if made[dir] {
			kept, records = append(kept, dir), append(records, record{kind: "folder", a: dir})
		}
	}
	if slices.Equal(kept, old) {
		return nil
	}
	if err := changed.Flush(""); err != nil { // a folder is forgotten only once it is gone for good
		return err
	}
	return disk.Replace(p.in(foldersFile), encode(records))
}
