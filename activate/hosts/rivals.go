package hosts

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

// maxSkillDepth bounds the search where a host sets no bound of its own.
const maxSkillDepth = 16

// skillRoot is a folder that a host takes skills from.
type skillRoot struct {
	dir   string
	depth int // how many folders down the host looks
	// admits reports whether the host follows a link that leaves dir. nil means always.
	admits func(target string) bool
}

func (b *base) Rivals(skills []schema.InstalledSkill) ([]Rival, error) {
	if b.err != nil || len(skills) == 0 {
		return nil, b.err
	}
	search := rivalSearch{site: b.site, folderOf: map[string]string{}, folders: map[string]bool{}, seen: map[string]bool{}}
	for _, skill := range skills {
		search.folderOf[cmp.Or(skill.Name, skill.Folder)] = skill.Folder
		search.folders[skill.Folder] = true
	}
	for _, ranking := range b.rankings {
		for _, root := range ranking {
			search.root = root
			search.inOurs = slices.ContainsFunc(b.skillsDirs, func(dir string) bool { return b.real(dir) == b.real(root.dir) })
			if err := search.walk(root.dir, b.real(root.dir), 0); err != nil {
				return nil, schema.Errorf("cannot look for other copies of the skills in %s: %w", b, err)
			}
			if search.inOurs {
				break
			}
		}
	}
	return search.found, nil
}

type rivalSearch struct {
	*site
	folderOf map[string]string // our skills: name → folder
	folders  map[string]bool
	seen     map[string]bool // real folders, so that each is read once and a loop of links ends
	found    []Rival

	root   skillRoot
	inOurs bool // root is where our links go
}

func (s *rivalSearch) walk(dir, resolved string, depth int) error {
	if s.seen[resolved] {
		return nil
	}
	s.seen[resolved] = true
	s.watch(dir)
	entries, err := os.ReadDir(dir)
	if absent(err) || errors.Is(err, fs.ErrPermission) { // the host cannot read it either
		return nil
	} else if err != nil {
		return err
	}
	if depth > 0 && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "SKILL.md" }) {
		s.consider(dir)
		return nil
	}
	if depth == s.root.depth {
		return nil
	}
	for _, entry := range entries {
		name := entry.Name()
		// What stands in one of our own places is our link, or an obstacle that the switch reports.
		if name[0] == '.' || name == "node_modules" || s.inOurs && depth == 0 && s.folders[name] {
			continue
		}
		if target, ok := s.enter(entry, resolved); ok {
			if err := s.walk(dir+"/"+name, target, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// enter returns the real path of an entry, if the host would look in it and it is not clawd's.
func (s *rivalSearch) enter(entry fs.DirEntry, parent string) (string, bool) {
	path := parent + "/" + entry.Name()
	if entry.Type() != fs.ModeSymlink {
		return path, entry.IsDir()
	}
	// One system call settles it for our own links, of which there may be a thousand.
	if target, err := os.Readlink(path); err != nil || within(target, s.ClawdHome) {
		return "", false
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || within(target, s.real(s.ClawdHome)) {
		return "", false
	}
	return target, s.root.admits == nil || within(target, s.real(s.root.dir)) || s.root.admits(target)
}

func (s *rivalSearch) consider(dir string) {
	file := dir + "/SKILL.md"
	text, err := s.read(file)
	if err != nil || text == nil {
		return
	}
	meta, _ := schema.ParseSkill(schema.Pos{File: file}, text) // the hosts fall back on the folder's name too
	name := cmp.Or(meta.Name, filepath.Base(dir))
	folder, ours := s.folderOf[name]
	// Within one folder, the gateways keep the skill that they read last.
	top, _, _ := strings.Cut(strings.TrimPrefix(dir, s.root.dir+"/"), "/")
	if ours && (!s.inOurs || top > folder) {
		s.found = append(s.found, Rival{Skill: name, Path: dir})
	}
}
