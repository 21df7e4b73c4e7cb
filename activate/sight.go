package activate

import (
	"slices"
	"strings"
	"sync"

	"clawd/activate/stamp"
)

// variables notes which of the environment's variables are read.
type variables struct {
	read sync.Map
	from func(string) string
}

func (v *variables) get(name string) string {
	v.read.Store(name, true)
	return v.from(name)
}

// Sight returns what the checks so far have seen of the machine. It is not whole
// if they depend on a checkout, or on the value of a variable that could be a secret.
func (s *Set) Sight() (sight stamp.Sight, whole bool) {
	whole = !s.fromFolders
	var passed []string
	for _, p := range s.plugins {
		passed = append(passed, p.Config.PassEnv...)
	}
	for key := range s.variables.read.Range {
		switch name := key.(string); {
		case namesPlace(name):
			sight.Values = append(sight.Values, name)
		case slices.Contains(passed, name) || s.variables.from(name) == "":
			sight.Presence = append(sight.Presence, name)
		default:
			whole = false
		}
	}
	sight.Paths = sortedKeys(s.paths.watched)
	for _, h := range s.hosts {
		sight.Paths = append(sight.Paths, h.Watched()...)
	}
	sight.Paths = slices.Compact(slices.Sorted(slices.Values(sight.Paths)))
	return sight, whole
}

func namesPlace(variable string) bool {
	return slices.ContainsFunc([]string{"PATH", "HOME", "_DIR", "_FILE", "_PROFILE", "_INSTALL", "_PREFIX"},
		func(suffix string) bool { return strings.HasSuffix(variable, suffix) })
}
