package schema

import (
	"path"
	"strings"
)

// Globs is a list of shell patterns. One that starts with "!" excludes, and a
// list of such patterns alone includes everything else.
type Globs []string

// Match reports whether the patterns choose a thing that goes by any of the names.
func (g Globs) Match(names ...string) bool {
	included, onlyExclusions := false, len(g) > 0
	for _, pattern := range g {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		onlyExclusions = onlyExclusions && excludes
		for _, name := range names {
			if ok, _ := path.Match(pattern, name); ok {
				if excludes {
					return false
				}
				included = true
			}
		}
	}
	return included || onlyExclusions
}

// Selects is Match, except that an attribute that is not set chooses everything.
func (g Globs) Selects(names ...string) bool { return g == nil || g.Match(names...) }
