// Package npmtest is an npm registry on loopback, for the real npm to talk to.
package npmtest

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"clawd/resolve/archive/archivetest"
	"clawd/resolve/web/webtest"
	"clawd/schema/testkit"
)

// Registry holds packages.
type Registry struct {
	*webtest.Server
	// Bin is the folder of the npm command.
	Bin string

	t        testing.TB
	versions map[string]map[string]any // by package
}

// New starts a registry that ends with the test.
func New(t testing.TB) *Registry {
	t.Helper()
	return &Registry{webtest.New(t), filepath.Dir(testkit.Need(t, "npm")), t, map[string]map[string]any{}}
}

// Setting is the variable that sends npm to the registry, as NAME=value.
func (r *Registry) Setting() string { return "npm_config_registry=" + r.URL }

// The module's value tells its version and those of the dependencies that it finds.
const module = `const {name, version, dependencies, optionalDependencies} = require("./package.json");
const found = Object.keys(optionalDependencies ?? {}).filter(name => { try { return require(name) } catch {} });
const all = [...Object.keys(dependencies ?? {}), ...found].map(require);
module.exports = name + "@" + version + (all.length ? "(" + all.join(" ") + ")" : "");
`

// Package returns the files of a package. fields are more members of its
// package.json. Its cli.js prints the tree that it runs with, as "a@1.0.0(b@2.0.0)".
func Package(name, version, fields string) map[string]string {
	if fields != "" {
		fields = ", " + fields
	}
	return map[string]string{
		"package.json": fmt.Sprintf(`{"name": %q, "version": %q%s}`, name, version, fields),
		"index.js":     module,
		"cli.js":       "#!/usr/bin/env node\nconsole.log(require('./index.js'), ...process.argv.slice(2));\n",
	}
}

// Add publishes a Package.
func (r *Registry) Add(name, version, fields string) { r.Publish(Package(name, version, fields)) }

// Publish makes the files, which archivetest describes, the latest version of the package that they name.
func (r *Registry) Publish(files map[string]string) {
	r.t.Helper()
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, "package/"+name, files[name])
	}
	r.PublishTarball(files["package.json"], archivetest.Gzip(archivetest.Tar(entries...)))
}

// PublishTarball is Publish for any bytes.
func (r *Registry) PublishTarball(packageJSON string, tarball []byte) {
	r.t.Helper()
	var manifest map[string]any
	testkit.Must(r.t, json.Unmarshal([]byte(packageJSON), &manifest))
	name, version := fmt.Sprint(manifest["name"]), fmt.Sprint(manifest["version"])
	manifest["dist"] = map[string]string{"tarball": r.Put(TarballPath(name, version), tarball), "integrity": webtest.SRI(tarball)}
	if r.versions[name] == nil {
		r.versions[name] = map[string]any{}
	}
	r.versions[name][version] = manifest
	listing, err := json.Marshal(map[string]any{"name": name, "dist-tags": map[string]string{"latest": version}, "versions": r.versions[name]})
	testkit.Must(r.t, err)
	r.Put("/"+name, listing)
}

// TarballPath is where a registry serves a version.
func TarballPath(name, version string) string {
	return fmt.Sprintf("/%s/-/%s-%s.tgz", name, path.Base(name), version)
}

// PublishDir is Publish for the files of an installed package.
func (r *Registry) PublishDir(dir string) {
	r.t.Helper()
	files := map[string]string{}
	testkit.Must(r.t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = testkit.Read(r.t, dir, name)
		}
		return err
	}))
	r.Publish(files)
}
