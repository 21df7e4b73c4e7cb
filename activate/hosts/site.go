package hosts

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	securejoin "github.com/cyphar/filepath-securejoin"

	"clawd/schema"
)

// site is what the hosts of one selection share: the machine, and what has been read from it.
type site struct {
	Env
	project string // the config's folder if its scope is "project", else ""

	mu        sync.Mutex
	watched   map[string]bool
	reals     map[string]string // path → the same without links
	spellings map[string]string // real path → the first path that led to it
}

func newSite(env Env, project string) *site {
	return &site{Env: env, project: project, watched: map[string]bool{}, reals: map[string]string{}, spellings: map[string]string{}}
}

func (s *site) Watched() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.watched))
}

func (s *site) watch(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watched[path] = true
}

// firstFile returns the first of the paths that exists, or "".
func (s *site) firstFile(paths []string) string {
	for _, path := range paths {
		s.watch(path)
		if exists(path) {
			return path
		}
	}
	return ""
}

// read returns a text file, or nil if there is none.
func (s *site) read(path string) ([]byte, error) {
	s.watch(path)
	data, err := schema.ReadFile(path)
	if absent(err) {
		return nil, nil
	}
	return schema.Text(data), err
}

// real resolves the links in a path, of which any part may be missing.
func (s *site) real(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	resolved, ok := s.reals[path]
	if !ok && path != "" {
		var err error
		if resolved, err = securejoin.SecureJoin("/", path); err != nil {
			resolved = path // whoever goes on to use the path reports why it is unusable
		}
		s.reals[path] = resolved
	}
	return resolved
}

// shared returns one spelling for all the paths that lead to a folder. People
// link ~/.claude/skills to ~/.agents/skills, and a link can be made only once.
func (s *site) shared(dir string) string {
	resolved := s.real(dir)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.spellings[resolved]; !ok {
		s.spellings[resolved] = dir
	}
	return s.spellings[resolved]
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// within reports whether a clean path is dir or lies under it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}
