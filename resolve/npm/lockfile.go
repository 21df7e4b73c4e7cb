package npm

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/resolve/web"
	"clawd/schema"
)

const modules = "node_modules"

type lockfile struct {
	Version  int      `json:"lockfileVersion"`
	Packages packages `json:"packages"`
}

// packages are by folder: "" for the root, "node_modules/a/node_modules/b", or a workspace's path.
type packages map[string]locked

// locked has the only fields of a lockfile that are kept or reach npm. Without
// hasShrinkwrap, no package can bring in a tree of its own at install time.
type locked struct {
	Bin              map[string]string `json:"bin,omitempty"`
	Bundle           list              `json:"bundleDependencies,omitempty"`
	CPU              list              `json:"cpu,omitempty"`
	HasInstallScript bool              `json:"hasInstallScript,omitempty"`
	InBundle         bool              `json:"inBundle,omitempty"`
	Integrity        string            `json:"integrity,omitempty"`
	Libc             list              `json:"libc,omitempty"`
	Link             bool              `json:"link,omitempty"`
	Name             string            `json:"name,omitempty"` // where it differs from the folder's
	OS               list              `json:"os,omitempty"`
	Overrides        string            `json:"overridesSum,omitempty"` // the root's alone
	Resolved         string            `json:"resolved,omitempty"`     // kept for a link alone
	Version          string            `json:"version,omitempty"`
	needs
}

// list also reads one string, and takes anything else for empty, as npm copies these fields unchecked.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil && one != "" {
		*l = list{one}
	} else if json.Unmarshal(data, (*[]string)(l)) != nil {
		*l = nil
	}
	return nil
}

func readLockfile(dir, name string) (packages, error) {
	var lock lockfile
	if err := readJSON(dir, name, &lock); err != nil {
		return nil, err
	}
	if lock.Packages == nil {
		return nil, schema.Errorf("%s is in the format of npm 6, which lacks each package's commands and platforms", name).Fixf(relock)
	}
	// Some versions of npm leave an empty entry for an optional dependency that they could not get.
	maps.DeleteFunc(lock.Packages, func(key string, pkg locked) bool {
		return installed(key) && pkg.Version == "" && pkg.Resolved == "" && !pkg.InBundle
	})
	return lock.Packages, nil
}

// find returns the folder in which Node, from the folder from, finds a package.
func (all packages) find(from, name string) (string, bool) {
	for dir := path.Clean(from); ; dir = path.Dir(dir) {
		key := path.Join(dir, modules, name)
		if _, ok := all[key]; ok || dir == "." || dir == "/" {
			return key, ok
		}
	}
}

// edges returns what the package in a folder needs. A folder of the plugin's
// own has dev dependencies too.
func (all packages) edges(key string, dev bool) []edge {
	return all[key].edges(dev && !installed(key))
}

func installed(key string) bool { return slices.Contains(strings.Split(key, "/"), modules) }

// pinned returns the packages that the root's edges lead to, free of
// addresses. It fails unless each is held still by an integrity, or by lying in
// such a package or in the plugin itself. absent are the optional dependencies
// that the lockfile lacks.
func (all packages) pinned(root []edge, dev bool) (kept packages, absent []edge, err error) {
	kept = packages{"": {needs: all[""].needs}}
	var problems []error
	for todo := []string{""}; len(todo) > 0; todo = todo[1:] {
		from, edges := todo[0], root
		if from != "" {
			edges = all.edges(from, dev)
		}
		for _, e := range edges {
			key, found := all.find(from, e.name)
			switch _, done := kept[key]; {
			case !validName(e.name):
				problems = append(problems, schema.Errorf("%s depends on %q, which is not a package's name", from, e.name).Fixf(useRegistry))
			case found && !done:
				pkg, err := all.checked(key, e)
				if kept[key] = pkg; err != nil {
					problems = append(problems, err)
				} else if !pkg.Link {
					todo = append(todo, key)
				} else if _, done := kept[pkg.Resolved]; !done {
					kept[pkg.Resolved] = locked{needs: all[pkg.Resolved].needs}
					todo = append(todo, pkg.Resolved)
				}
			case found, e.peer, from != "" && isHost(e.name), all[from].InBundle, slices.Contains(all[from].Bundle, e.name):
			case e.optional:
				absent = append(absent, e)
			default:
				problems = append(problems, schema.Errorf("the npm lockfile lacks %q, which %s needs", e.name, cmp.Or(from, "package.json")).
					Fixf("%s If the plugin has none, run `clawd lock update` for it.", relock))
			}
		}
	}
	return kept, absent, errors.Join(problems...)
}

// checked returns a package as it is kept, having been reached by e.
func (all packages) checked(key string, e edge) (locked, error) {
	pkg := all[key]
	if pkg.Link {
		target := pkg.Resolved
		if !filepath.IsLocal(target) || target != path.Clean(target) || target == "." || installed(target) {
			return pkg, unpinnable(e.name, target)
		}
		return locked{Link: true, Resolved: target}, nil
	}
	address := pkg.Resolved
	pkg.Resolved, pkg.Dev, pkg.Overrides = "", nil, ""
	if pkg.InBundle = pkg.InBundle && all.inBundler(key); pkg.InBundle {
		return pkg, nil
	}
	name := cmp.Or(pkg.Name, e.name)
	onWeb := strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
	// The address decides where an override has replaced what was asked for.
	inRegistry := onWeb && (fromRegistry(e.spec) || strings.Contains(address, "/"+name+"/-/"))
	if address != "" && !inRegistry || !validName(name) || !isVersion(pkg.Version) {
		return pkg, unpinnable(e.name, cmp.Or(address, name+"@"+pkg.Version))
	}
	return pkg, checkIntegrity(name, pkg.Version, pkg.Integrity, "Remove the lockfile and node_modules, run `npm install`, and commit the new lockfile.")
}

func checkIntegrity(name, version, integrity, fix string) error {
	first, _, _ := strings.Cut(integrity, " ")
	if _, err := web.ParseHash(first, "sha512"); err != nil || !strings.Contains(first, "-") {
		return schema.Errorf("the npm dependency %s@%s %w: the lockfile has no integrity for it", name, version, errUnpinnable).Fixf("%s", fix)
	}
	return nil
}

func (all packages) inBundler(key string) bool {
	for dir := path.Dir(key); installed(dir); dir = path.Dir(dir) {
		if len(all[dir].Bundle) > 0 {
			return true
		}
	}
	return false
}

// recode converts between packages and a schema.NPMTree.
func recode(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
