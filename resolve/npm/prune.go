package npm

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// devRecord lists the folders that only a package's build needs.
const devRecord = modules + "/.dev-only.json"

func recordDevOnly(dir string, all, chosen packages, p platform) error {
	project, err := readProject(dir, false)
	if err != nil {
		return err
	}
	needed, err := all.forPlatform(p, project.roots(all), false)
	if err != nil {
		return err
	}
	devOnly := slices.DeleteFunc(slices.Sorted(maps.Keys(chosen)), func(key string) bool {
		_, stays := needed[key]
		return stays || !installed(key) || chosen[key].InBundle
	})
	if len(devOnly) == 0 {
		return nil
	}
	return writeJSON(filepath.Join(dir, devRecord), devOnly)
}

// Prune removes the dev dependencies that Install put into dir, and the
// commands that they leave dangling. It needs neither npm nor the network.
func Prune(dir string) error {
	var devOnly []string
	if err := readJSON(dir, devRecord, &devOnly); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // the package's scripts have had the folder since
	if err != nil {
		return err
	}
	defer root.Close()
	bins := map[string]bool{}
	for _, key := range append(devOnly, devRecord) {
		if err := root.RemoveAll(key); err != nil {
			return err
		}
		if i := strings.LastIndex(key, modules+"/"); i >= 0 {
			bins[path.Join(key[:i], modules, ".bin")] = true
		}
	}
	for bin := range bins {
		links, _ := fs.ReadDir(root.FS(), bin) // there may be none
		for _, link := range links {
			if _, err := root.Stat(path.Join(bin, link.Name())); errors.Is(err, fs.ErrNotExist) {
				if err := root.Remove(path.Join(bin, link.Name())); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
