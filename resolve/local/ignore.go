package local

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"clawd/schema"
)

// rules are the ignore patterns in force in a folder, weakest first. go-git's
// matcher is not used: it lets "!dir" bring back all that is ignored below dir.
type rules struct {
	repo     *repo
	patterns []pattern
}

type pattern struct {
	glob       string
	start, end string // what any match begins and ends with, for a quick no
	base       int    // the length of the folder that an anchored pattern is relative to
	anchored   bool
	dirOnly    bool
	negated    bool
}

// with adds the patterns in file, which apply below dir. Like git, it passes over a file that it cannot read.
func (r rules) with(dir, file string) rules {
	data, _ := schema.ReadFile(file)
	r.patterns = slices.Clip(r.patterns)
	for line := range strings.SplitSeq(string(schema.Text(data)), "\n") {
		if p, ok := parsePattern(r.repo.fold(line)); ok {
			p.base = len(dir)
			r.patterns = append(r.patterns, p)
		}
	}
	return r
}

func parsePattern(line string) (p pattern, ok bool) {
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	if strings.HasPrefix(glob, "#") {
		return p, false
	}
	glob, p.negated = strings.CutPrefix(glob, "!")
	glob, p.dirOnly = strings.CutSuffix(glob, "/")
	p.anchored = strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "/")
	if strings.HasSuffix(glob, "/**") {
		glob += "/*" // what is inside, not the folder itself
	}
	if strings.Contains(glob, "[:") || strings.ContainsAny(glob, "{}") {
		glob = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
			"[:digit:]", "0-9", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z",
			"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\n\r", "[:blank:]", " \t").Replace(glob)
	}
	const special = `*?[]\`
	p.glob, p.start = glob, glob
	if first := strings.IndexAny(glob, special); first >= 0 {
		p.start, p.end = glob[:first], strings.TrimPrefix(glob[strings.LastIndexAny(glob, special)+1:], "/")
	}
	return p, glob != "" && doublestar.ValidatePattern(glob)
}

// ignores judges an absolute path by itself, whatever holds for the folders above it.
func (r rules) ignores(path string, isDir bool) bool {
	name := r.repo.fold(path[strings.LastIndexByte(path, '/')+1:])
	for i := len(r.patterns) - 1; i >= 0; i-- {
		p, subject := &r.patterns[i], name
		if p.anchored {
			subject = r.repo.fold(path[p.base:])
		}
		if (isDir || !p.dirOnly) && strings.HasPrefix(subject, p.start) && strings.HasSuffix(subject, p.end) &&
			doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated
		}
	}
	return false
}
