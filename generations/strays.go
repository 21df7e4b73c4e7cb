package generations

import (
	"os"
	"path/filepath"
	"strings"

	"clawd/generations/disk"
)

// Strays returns the links into the home that no live generation names, such as a
// copy of one of ours. It looks in dirs, and wherever the live generations have links.
func (h *Home) Strays(dirs ...string) ([]string, error) {
	profiles, err := h.Profiles()
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, p := range profiles {
		g, err := p.Current()
		if err != nil {
			return nil, err
		}
		spec, err := g.manifest()
		if err != nil {
			return nil, err
		}
		for path := range spec.Links {
			named[path], dirs = true, append(dirs, filepath.Dir(path))
		}
	}
	var strays []string
	for _, dir := range sortedSet(dirs) {
		names, _ := disk.List(dir) // no host reads what cannot be listed
		for _, name := range names {
			path := filepath.Join(dir, name)
			if target, _ := os.Readlink(path); !named[path] && strings.HasPrefix(target, h.Dir+"/") {
				strays = append(strays, path)
			}
		}
	}
	return strays, nil
}
