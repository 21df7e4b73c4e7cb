package npm

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	namePattern    = lazy(`^(@[\w~-][\w.~-]*/[\w~-]|[a-zA-Z0-9~])[\w.~-]*$`)
	versionPattern = lazy(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`)
	rangePattern   = lazy(`^[\w\s.+*^~<>=|-]*$`)
	// npm reads these as a folder or tarball on disk, whatever stands before the @.
	pathPattern = lazy(`(?i)^\s*\.|\.(tgz|tar.gz|tar)\s*$`)
)

func validName(name string) bool { return namePattern().MatchString(name) }

func isVersion(text string) bool { return versionPattern().MatchString(text) && isRange(text) }

// isRange accepts a version, a range or a tag.
func isRange(spec string) bool {
	return rangePattern().MatchString(spec) && !pathPattern().MatchString(spec)
}

// fromRegistry accepts a range, or an alias such as "npm:other@^1".
func fromRegistry(spec string) bool {
	alias, ok := strings.CutPrefix(spec, "npm:")
	if !ok {
		return isRange(spec)
	}
	if at := strings.LastIndex(alias, "@"); at > 0 {
		return validName(alias[:at]) && isRange(alias[at+1:])
	}
	return validName(alias) && isRange(strings.NewReplacer("@", "", "/", "").Replace(alias))
}

// hosts are the agents' own packages. A host supplies itself to the plugins
// that it loads, and a second copy would cost hundreds of megabytes.
func hosts() []string { return []string{"clawdbot", "clawdis", "moltbot", "openclaw"} }

func isHost(name string) bool { return slices.Contains(hosts(), name) }
