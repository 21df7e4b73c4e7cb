package generations

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/disk"
	"clawd/generations/store"
	"clawd/schema"
)

// A sight is what is at an outward path, in enough detail to tell later whether
// the user has replaced it: a constant below, a link's target or a file's hash.
type sight string

const (
	seenNothing sight = ""
	seenFolder  sight = "folder"
	seenNudge   sight = "nudge"
	seenOther   sight = "other"

	linkPrefix = "link "
	nudgeText  = "clawd generation "
)

func linkSight(target string) sight { return sight(linkPrefix + target) }

func (s sight) target() (string, bool) { return strings.CutPrefix(string(s), linkPrefix) }

func fileSight(data []byte) sight {
	if bytes.HasPrefix(data, []byte(nudgeText)) && len(data) < 2*len(nudgeText) {
		return seenNudge
	}
	sum := sha256.Sum256(data)
	return sight("file " + hex.EncodeToString(sum[:16]))
}

func look(path string) (sight, error) {
	info, err := os.Lstat(path)
	switch {
	case disk.Absent(err):
		return seenNothing, nil
	case err != nil:
		return "", err
	case info.IsDir():
		return seenFolder, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return linkSight(target), err
	case info.Mode().IsRegular():
		if data, err := schema.ReadFile(path); err == nil {
			return fileSight(data), nil
		}
	}
	return seenOther, nil
}

// owner returns the profile whose current a link goes through, and the path below
// that. The home may be spelled in another way than it is in this run.
func (h *Home) owner(seen sight) (id, rel string) {
	target, isLink := seen.target()
	const marker = "/" + store.ProfilesDir + "/"
	for at := 0; isLink && filepath.IsAbs(target); at++ {
		i := strings.Index(target[at:], marker)
		if i < 0 {
			break
		}
		at += i
		id, rest, _ := strings.Cut(target[at+len(marker):], "/")
		if rel, ok := strings.CutPrefix(rest, currentLink+"/"); ok && sameFile(target[:at], h.Dir) {
			return id, rel
		}
	}
	return "", ""
}

func sameFile(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// owns reports whether what is at path is a link of this profile's, or a file that it wrote there.
func (p *Profile) owns(path string, seen sight, wrote Outward) bool {
	if id, _ := p.home.owner(seen); id == p.ID || seen == seenNudge {
		return true
	}
	for other, data := range wrote.Copies {
		if seen == fileSight(data) && samePlace(path, other) {
			return true
		}
	}
	for _, other := range wrote.Nudges {
		if seen == fileSight(nil) && path == other { // a power cut may empty it
			return true
		}
	}
	return false
}

// unclaimed reports whether a link through a profile lies where that profile has
// none, as in a project that was renamed or copied.
func (h *Home) unclaimed(path, owner string) bool {
	if owner == "" || h.Profile(owner).Interrupted() { // a switch makes its links early
		return false
	}
	g, err := h.Profile(owner).Current()
	if err != nil || g == nil {
		return false
	}
	spec, err := g.manifest()
	return err == nil && !slices.ContainsFunc(spec.paths(), func(named string) bool { return samePlace(path, named) })
}

// samePlace reports whether two paths are one, through a linked folder or on a
// file system that ignores case.
func samePlace(a, b string) bool {
	if !strings.EqualFold(filepath.Base(a), filepath.Base(b)) || !sameFile(filepath.Dir(a), filepath.Dir(b)) {
		return false
	}
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return filepath.Base(a) == filepath.Base(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (h *Home) obstacle(path string, seen sight) Obstacle {
	o := Obstacle{Path: path, What: "a file that clawd did not write"}
	if target, ok := seen.target(); ok {
		o.What = "a link to " + target
	} else if seen == seenFolder {
		o.What = "a folder that clawd did not make"
	}
	if id, _ := h.owner(seen); id != "" {
		if g, _ := h.Profile(id).Current(); g != nil {
			o.Profile, o.What = id, "a link that belongs to the plugins of "+g.ConfigPath
		}
	}
	return o
}

// madeFolders returns the parent folders that the profile made for its outward paths.
func (p *Profile) madeFolders() ([]string, error) {
	records, err := readRecords(p.in(foldersFile))
	if disk.Absent(err) || err == errTorn { //nolint:errorlint // never wrapped; forgetting a folder only leaves it in place
		return nil, nil
	}
	folders := make([]string, len(records))
	for i, r := range records {
		folders[i] = r.a
	}
	return folders, err
}
