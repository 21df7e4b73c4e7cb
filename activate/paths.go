package activate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// searchPaths knows the PATHs that an agent may have: the calling shell's, and
// the one that each host sets for itself as a service.
type searchPaths struct {
	shell     []string
	services  map[string][]string // by host
	clawdHome string

	mu      sync.Mutex
	found   map[string]string
	asked   map[string]int
	listed  map[string]map[string]bool
	watched []string
}

func newSearchPaths(s *Set) *searchPaths {
	p := &searchPaths{
		services: map[string][]string{}, clawdHome: s.Env.ClawdHome,
		found: map[string]string{}, asked: map[string]int{}, listed: map[string]map[string]bool{},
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
		if p.has(dir, name) {
			file := filepath.Join(dir, name)
			p.watch(file)
			if isExecutable(file) && !p.isOurs(file) {
				return file
			}
		}
	}
	return ""
}

// has reports whether a folder may have a name. A listing pays only over many
// look-ups, so a folder is listed once it has been asked often enough.
func (p *searchPaths) has(dir, name string) bool {
	const worthListing = 24
	names := p.listed[dir]
	if names == nil {
		if p.asked[dir]++; p.asked[dir] < worthListing {
			return true
		}
		names = map[string]bool{}
		if f, err := os.Open(dir); err == nil {
			all, _ := f.Readdirnames(-1) // what cannot be listed cannot be run from either
			f.Close()
			for _, n := range all {
				names[strings.ToLower(n)] = true
			}
		}
		p.listed[dir] = names
		p.watch(dir)
	}
	return names[strings.ToLower(name)]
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
	return err == nil && strings.HasPrefix(target, p.clawdHome+string(filepath.Separator))
}

// watch records a file or folder that an answer depended on.
func (p *searchPaths) watch(path string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watched = append(p.watched, path)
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

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
