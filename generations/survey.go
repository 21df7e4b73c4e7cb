package generations

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/disk"
	"clawd/schema"
)

// When a folder will be there for us to write in.
type readiness int

const (
	readyNow readiness = iota + 1
	readyBeforeSwitch
	readyAfterSwitch // a link of the live generation has its place until then
)

// A survey compares the outward paths with the disk, and notes the steps that close the gap.
type survey struct {
	*Change
	p       *Profile
	folders map[string]readiness
	stale   map[string]bool
	err     error
}

func (p *Profile) survey(c *Change) (*Change, error) {
	s := &survey{Change: c, p: p, folders: map[string]readiness{"/": readyNow}, stale: map[string]bool{}}
	for _, dir := range c.spec.StateDirs {
		s.stateDir(dir)
	}
	for _, path := range s.unsettledLinks() {
		s.link(path)
	}
	for _, path := range sortedKeys(c.spec.Copies) {
		s.file(path, c.spec.Copies[path])
	}
	if c.switches() {
		s.dropped()
	}
	if !c.Empty() {
		for _, path := range c.spec.Nudges {
			s.file(path, nil)
		}
	}
	if s.err != nil {
		return nil, schema.Errorf("cannot put the plugins in place: %w", s.err).Fixf(fixAndRerun)
	}
	return c, nil
}

func (s *survey) add(kind, path, arg string, was sight) {
	s.steps = append(s.steps, step{kind, path, arg, was})
}

func (s *survey) look(path string) sight {
	seen, err := look(path)
	if s.err == nil {
		s.err = err
	}
	return seen
}

// at is look for a path whose folder may not be there yet.
func (s *survey) at(path string, mode string) (sight, readiness) {
	ready := s.folder(filepath.Dir(path), mode)
	if ready != readyNow {
		return seenNothing, ready
	}
	return s.look(path), readyBeforeSwitch
}

func (s *survey) block(path string, seen sight) {
	if !slices.ContainsFunc(s.Obstacles, func(o Obstacle) bool { return samePlace(o.Path, path) }) {
		s.Obstacles = append(s.Obstacles, s.p.home.obstacle(path, seen))
		s.add(stepBackup, path, "", seenNothing)
	}
}

func (s *survey) remove(path string, seen sight) {
	if !s.stale[path] {
		s.stale[path] = true
		s.add(stepRemove, path, "", seen)
	}
}

// unsettledLinks returns those that are not exactly as wanted. It is all that most runs do.
func (s *survey) unsettledLinks() (paths []string) {
	prefix, buf := s.p.CurrentPath()+"/", make([]byte, 4096)
	folders := disk.Folders{}
	defer folders.Close()
	for path, rel := range s.spec.Links {
		n, err := folders.Readlink(path, buf)
		if err != nil || n != len(prefix)+len(rel) || string(buf[:len(prefix)]) != prefix || string(buf[len(prefix):n]) != rel {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (s *survey) stateDir(dir string) {
	_, had := slices.BinarySearch(s.old.StateDirs, dir)
	if info, err := os.Stat(dir); had && err == nil && info.IsDir() {
		return
	}
	if s.folder(dir, privateFolder); had {
		s.Repairs = append(s.Repairs, dir)
	}
	s.add(stepSpare, dir, "", seenNothing)
}

// folder sees to it that dir will be a folder, or a link of the user's to one.
func (s *survey) folder(dir, mode string) readiness {
	if ready, ok := s.folders[dir]; ok {
		return ready
	}
	if s.spec.names(dir) && s.err == nil {
		s.err = schema.Errorf("%s would have to be both a folder and a link or file", dir)
	}
	seen, ready := s.at(dir, mode)
	owner, _ := s.p.home.owner(seen)
	switch info, err := os.Stat(dir); {
	case seen == seenNothing:
	case s.p.owns(dir, seen, s.old.Outward):
		s.remove(dir, seen)
		ready = readyAfterSwitch
	case owner == "" && err == nil && info.IsDir():
		ready = readyNow
	default:
		s.block(dir, seen)
	}
	switch s.folders[dir] = ready; ready {
	case readyBeforeSwitch:
		s.add(stepFolder, dir, mode, seenNothing)
	case readyAfterSwitch:
		s.add(stepLateFolder, dir, mode, seenNothing)
	}
	return ready
}

func (s *survey) link(path string) {
	rel, kind := s.spec.Links[path], stepLink
	seen, ready := s.at(path, openFolder)
	switch owner, have := s.p.home.owner(seen); {
	case owner == s.p.ID && have == rel:
		return
	case seen == seenNothing:
		if s.old.Links[path] == rel {
			s.Repairs = append(s.Repairs, path)
		}
		if ready == readyAfterSwitch {
			kind = stepLateLink
		}
	case s.p.owns(path, seen, s.old.Outward), s.p.home.unclaimed(path, owner), seen == seenFolder && s.unfold(path):
		kind = stepLateLink
	default:
		s.block(path, seen)
	}
	s.add(kind, path, s.p.CurrentPath()+"/"+rel, seen)
}

// unfold clears a folder that we made and that holds nothing but our links.
func (s *survey) unfold(dir string) bool {
	made, _ := s.p.madeFolders()
	names, err := disk.List(dir)
	if err != nil || !slices.ContainsFunc(made, func(other string) bool { return samePlace(dir, other) }) {
		return false
	}
	sights := make([]sight, len(names))
	for i, name := range names {
		if sights[i] = s.look(dir + "/" + name); !s.p.owns(dir+"/"+name, sights[i], s.old.Outward) {
			return false
		}
	}
	for i, name := range names {
		s.remove(dir+"/"+name, sights[i])
	}
	s.add(stepRemove, dir, "", seenFolder)
	return true
}

// file plans a copy or a nudge.
func (s *survey) file(path string, data []byte) {
	_, isCopy := s.spec.Copies[path]
	seen, _ := s.at(path, openFolder)
	switch {
	case isCopy && seen == fileSight(data):
		if !s.switches() {
			return
		}
	case seen == seenNothing:
		if isCopy && s.old.names(path) {
			s.Repairs = append(s.Repairs, path)
		}
	case !s.p.owns(path, seen, s.old.Outward):
		s.block(path, seen)
		seen = seenNothing
	}
	dir := filepath.Dir(path)
	for s.folders[dir] == readyAfterSwitch {
		dir = filepath.Dir(dir)
	}
	kind := stepNudge
	if isCopy {
		kind = stepCopy
	}
	s.add(kind, path, s.p.home.tempPath(dir, s.p.ID+path), seen)
}

// dropped plans the removal of what only the old generation names, unless the user has replaced it.
func (s *survey) dropped() {
	var gone []string
	for _, path := range s.old.paths() {
		if !s.spec.names(path) {
			gone = append(gone, path)
		}
	}
	if len(gone) == 0 {
		return
	}
	wanted := map[string][]string{}
	for _, path := range s.spec.paths() {
		name := strings.ToLower(filepath.Base(path))
		wanted[name] = append(wanted[name], path)
	}
	for _, path := range sortedSet(gone) {
		alias := slices.ContainsFunc(wanted[strings.ToLower(filepath.Base(path))], func(other string) bool { return samePlace(path, other) })
		if seen := s.look(path); !alias && s.p.owns(path, seen, s.old.Outward) {
			s.remove(path, seen)
		}
	}
}
