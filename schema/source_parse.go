package schema

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
)

const (
	maxSourceBytes = 4096
	sourceForms    = "Write github:owner/repo, gitlab:owner/repo, a git URL, path:folder or npm:package."
)

// ParseSource reads a source reference. A relative folder is taken from baseDir.
// No error repeats a password or token.
func ParseSource(raw, baseDir, home string) (Source, error) {
	raw = strings.TrimSpace(raw)
	s := Source{Raw: raw}
	scheme, rest, _ := strings.Cut(raw, ":")
	scheme = strings.ToLower(scheme)

	var err error
	switch {
	case raw == "":
		err = Errorf("the source is empty").Fixf(sourceForms)
	case len(raw) > maxSourceBytes:
		err = Errorf("the source is longer than %d bytes", maxSourceBytes).Fixf(sourceForms)
	case hasControl(raw):
		err = Errorf("the source contains a control character").Fixf("Type it again, on one line.")
	case isBarePath(raw):
		err = s.parsePath(raw, baseDir, home)
	case hasCredentials(raw):
		err = credentialsError()
	case scheme == "path":
		err = s.parsePath(strings.TrimSpace(rest), baseDir, home)
	case scheme == "npm":
		err = s.parseNPM(strings.TrimSpace(rest))
	default:
		if err = s.parseGit(scheme, rest); err == nil && hasCredentials(s.URL) { // as it is sent, it may read otherwise
			err = credentialsError()
		}
	}
	if err != nil {
		return Source{}, err
	}
	return s, nil
}

func credentialsError() error {
	return Errorf("the source has a password or token in it").
		Fixf("Take it out, and let a git credential helper, an SSH key or GITHUB_TOKEN supply it.")
}

func isBarePath(raw string) bool {
	first, _, _ := strings.Cut(raw, "/")
	return first == "" || first == "." || first == ".." || first == "~"
}

func (s *Source) parsePath(dir, baseDir, home string) error {
	if dir == "" {
		return Errorf("path: names no folder").Fixf("Write path:./folder, or path:. for this one.")
	}
	s.Kind, s.Path = PathSource, absPath(dir, baseDir, home)
	return nil
}

func absPath(name, baseDir, home string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return filepath.Join(home, name[1:])
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	}
	return filepath.Join(baseDir, name)
}

func (s *Source) parseNPM(spec string) error {
	s.Kind, s.Package = NPMSource, spec
	if at := strings.LastIndex(spec, "@"); at > 0 {
		s.Package, s.Range = spec[:at], strings.TrimSpace(spec[at+1:])
	}
	if !isPackageName(s.Package) {
		return Errorf("%q is not an npm package name", s.Package).Fixf("Write npm:name or npm:@scope/name, and then any @version.")
	}
	if !only(s.Range, letters+digits+".-+_^~<>=*| ") || strings.HasPrefix(s.Range, "-") {
		return Errorf("%q is not an npm version, range or tag", s.Range).Fixf("Write one such as npm:%s@^1.2.0.", s.Package)
	}
	return nil
}

func isPackageName(name string) bool {
	if scoped, ok := strings.CutPrefix(name, "@"); ok {
		scope, base, _ := strings.Cut(scoped, "/")
		return isWord(scope) && isWord(base)
	}
	return isWord(name)
}

// isWord reports whether s can be a host, an owner or a package, and no option or parent folder.
func isWord(s string) bool {
	return s != "" && s[0] != '-' && s[0] != '.' && only(s, letters+digits+"._-")
}

// Same reports whether two references mean the same thing, so that a pin of one holds for the other.
func (s Source) Same(other Source) bool { return s.identity() == other.identity() }

// Name returns the last part of a source's place, which names a plugin that gives itself no name.
func (s Source) Name() string {
	repo := strings.TrimSuffix(strings.ReplaceAll(s.URL, ":", "/"), ".git")
	return path.Base(path.Join("/", repo, s.Dir, s.Path, s.Package))
}

func (s Source) identity() Source {
	s.Raw = ""
	s.URL = strings.TrimSuffix(s.URL, ".git")
	s.Range = cmp.Or(s.Range, "latest")
	lower := strings.ToLower(s.URL)
	for _, forge := range []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"} { // these ignore letter case
		for _, prefix := range []string{"https://" + forge + "/", "ssh://git@" + forge + "/", "git@" + forge + ":"} {
			if strings.HasPrefix(lower, prefix) {
				s.URL = lower
			}
		}
	}
	return s
}

// String returns the reference in a canonical form that ParseSource reads back.
func (s Source) String() string {
	switch s.Kind {
	case PathSource:
		if s.Path != strings.TrimSpace(s.Path) {
			return "path:" + s.Path + "/"
		}
		return "path:" + s.Path
	case NPMSource:
		return strings.TrimSuffix("npm:"+s.Package+"@"+s.Range, "@")
	case GitSource:
		return s.gitString()
	}
	return ""
}
