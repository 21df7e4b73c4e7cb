package npm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"clawd/resolve/npm"
	"clawd/resolve/web"
	"clawd/resolve/web/webtest"
	"clawd/schema"
	"clawd/schema/testkit"
)

const manifest = `{"name": "tool", "dependencies": {"dep": "^1"}}`

func project(t *testing.T, manifest, lockfile string) string {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"package.json": manifest, "npm-shrinkwrap.json": lockfile})
	return dir
}

func lockWith(dep string) string {
	return `{"lockfileVersion": 3, "packages": {"": ` + manifest + `, "node_modules/dep": {` + dep + `}}}`
}

// The client has no store, so it could not start npm.
func client() *npm.Client { return npm.New(nil, web.New(web.Options{}), true) }

func sound() string { return fmt.Sprintf(`"version": "1.0.0", "integrity": %q`, webtest.SRI(nil)) }

func TestLockfilesThatHoldNothingStill(t *testing.T) {
	for name, c := range map[string]struct{ lockfile, cause string }{
		"not JSON":           {"{\n<<<<<<<", "is not valid"},
		"npm 6":              {`{"lockfileVersion": 1, "dependencies": {}}`, "npm 6"},
		"a missing package":  {`{"packages": {"": {}}}`, `lacks "dep"`},
		"no integrity":       {lockWith(`"version": "1.0.0"`), "no integrity"},
		"git":                {lockWith(sound() + `, "resolved": "git+ssh://me:hunter2@git.invalid/dep"`), "cannot be pinned"},
		"a file":             {lockWith(sound() + `, "resolved": "file:../dep.tgz"`), "cannot be pinned"},
		"a path as version":  {lockWith(sound() + `, "version": "../dep"`), "cannot be pinned"},
		"an option as name":  {lockWith(sound() + `, "name": "--global"`), "cannot be pinned"},
		"a link to a parent": {lockWith(`"link": true, "resolved": "../dep"`), "cannot be pinned"},
		"an absolute link":   {lockWith(`"link": true, "resolved": "/dep"`), "cannot be pinned"},
		"a link to nothing":  {lockWith(`"link": true, "resolved": "dep"`), "not a folder in the package"},
		"a path as a name":   {lockWith(sound() + `, "dependencies": {"../../x": "*"}`), "not a package's name"},
		"a false bundle":     {lockWith(`"version": "1.0.0", "inBundle": true`), "no integrity"},
	} {
		t.Run(name, func(t *testing.T) {
			err := client().Install(t.Context(), project(t, manifest, c.lockfile), nil, false, nil)
			if testkit.WantError(t, err, c.cause); strings.Contains(err.Error(), "hunter2") {
				t.Error(err)
			}
		})
	}
}

func TestBOMAndCRLFGiveTheSamePins(t *testing.T) {
	lockfile := lockWith(sound() + `, "resolved": "https://me:hunter2@registry.invalid/dep/-/dep-1.0.0.tgz"`)
	saved := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, ", ", ",\r\n") }
	var texts []string
	for _, dir := range []string{project(t, manifest, lockfile), project(t, saved(manifest), saved(lockfile))} {
		tree, err := client().LockDeps(t.Context(), dir, false, nil)
		testkit.Must(t, err)
		texts = append(texts, fmt.Sprintf("%s", tree))
	}
	if texts[0] != texts[1] || !strings.Contains(texts[0], "node_modules/dep") || strings.Contains(texts[0], "invalid") {
		t.Error(texts)
	}
}

func TestScriptedGoesByPlatform(t *testing.T) {
	const manifest = `{"optionalDependencies": {"dep": "*"}}`
	dir := project(t, manifest, lockWith(sound()+`, "hasInstallScript": true, "os": ["darwin"], "cpu": ["!x64"]`))
	for _, system := range schema.Systems() {
		if got := npm.Scripted(dir, nil, system); slices.Contains(got, "dep") != (system == "aarch64-darwin") {
			t.Errorf("%s: %q", system, got)
		}
	}
}

func TestAnEmptyEntryIsAnAbsentDependency(t *testing.T) {
	dir := project(t, `{"optionalDependencies": {"dep": "*"}}`, lockWith(`"optional": true`))
	if tree, err := client().LockDeps(t.Context(), dir, false, nil); err != nil || len(tree) != 1 {
		t.Errorf("%s, %v", tree, err)
	}
}
