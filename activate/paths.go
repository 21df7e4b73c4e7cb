package activate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"clawd/build/system"
)

// searchPaths knows the PATHs that an agent may have: the calling shell's, and
// the one that each host sets for itself as a service.
type searchPaths struct {
	shell    []string
	services map[string][]string // by host
	ours     string              // how the target of one of our links begins

	found map[string]string
	there map[string]bool

	mu      sync.Mutex
	watched map[string]bool
}

func newSearchPaths(s *Set) *searchPaths {
	p := &searchPaths{
		services: map[string][]string{}, ours: s.Env.ClawdHome + "/",
		found: map[string]string{}, there: map[string]bool{}, watched: map[string]bool{},
	}
	if s.Config.Project { // the user's set is on the project's PATH, and stays there
		p.ours = s.Env.Current + "/"
	}
	for _, dir := range filepath.SplitList(s.Env.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			p.shell = append(p.shell, filepath.Clean(dir))
		}
	}
	for _, h := range s.hosts {
		if dirs := h.ServicePath(); dirs != nil {
			p.services[h.Kind()] = dirs
		}
	}
	return p
}

func (p *searchPaths) forget() {
	clear(p.found)
	clear(p.there)
}

// find returns the first copy of a command that is not clawd's own, or "". One
// of ours is either in the new set or about to be removed.
func (p *searchPaths) find(name string) string {
	file, known := p.found[name]
	if !known {
		dirs := slices.Clone(p.shell)
		for _, kind := range sortedKeys(p.services) {
			dirs = append(dirs, p.services[kind]...)
		}
		file = p.findIn(dirs, name)
		p.found[name] = file
	}
	return file
}

func (p *searchPaths) findIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if file := dir + "/" + name; p.exists(dir) && unix.Lstat(file, new(unix.Stat_t)) == nil { // a link that dangles now is watched too
			if p.watch(file); system.IsExecutable(file) && !p.isOurs(file) {
				return file
			}
		}
	}
	return ""
}

// exists spares each command a look into the many folders of a PATH that are not there.
func (p *searchPaths) exists(dir string) bool {
	there, known := p.there[dir]
	if !known {
		p.watch(dir)
		there = unix.Access(dir, unix.F_OK) == nil
		p.there[dir] = there
	}
	return there
}

// servicesFind reports whether every host, as a service, finds one of the commands.
func (p *searchPaths) servicesFind(names []string) bool {
	for _, dirs := range p.services {
		if !slices.ContainsFunc(names, func(name string) bool { return p.findIn(dirs, name) != "" }) {
			return false
		}
	}
	return true
}

func (p *searchPaths) isOurs(file string) bool {
	target, err := os.Readlink(file)
	return err == nil && strings.HasPrefix(target, p.ours)
}

// watch records a file or folder that an answer depended on.
func (p *searchPaths) watch(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watched[path] = true
}

// before returns the folders of a PATH that come before dir, and whether dir is in it at all.
func before(dirs []string, dir string) ([]string, bool) {
	info, err := os.Stat(dir)
	for i, candidate := range dirs {
		if candidate == dir {
			return dirs[:i], true
		}
		if err == nil && filepath.Base(candidate) == filepath.Base(dir) { // the same folder, through a link
			if other, err := os.Stat(candidate); err == nil && os.SameFile(info, other) {
				return dirs[:i], true
			}
		}
	}
	return dirs, false
}
