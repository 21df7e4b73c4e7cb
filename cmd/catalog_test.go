package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	at "clawd/resolve/archive/archivetest"
	"clawd/resolve/npm/npmtest"
	"clawd/resolve/web/webtest"
	"clawd/schema"
	"clawd/schema/catalog"
	"clawd/schema/testkit"
)

func TestChoosingAFirstPartyPlugin(t *testing.T) {
	t.Parallel()
	u := newShopper(t)
	u.mentions(u.clawd("list", "--available"), "peekaboo", "ELEVENLABS_API_KEY", "aarch64-darwin")
	for name, suggestion := range map[string]string{"sumarize": `"summarize"`, "gog": `"gogcli"`, "zzzzzz": "bird, camsnap"} {
		u.Config(t, fmt.Sprintf("first_party %q {}", name))
		u.refused([]string{"no first-party plugin", suggestion}, "apply")
	}
	u.refused([]string{"only on macOS", `enable = os == "darwin"`}, "check", "peekaboo", "--system", "x86_64-linux")
	u.refused([]string{"runs only on", "x86_64-linux"}, "check", "sag", "--system", "aarch64-linux")
	if n := u.Git.Requests(); n > 0 {
		t.Errorf("%d requests before the refusals", n)
	}
}

// upstream is a repository in the shape of the one that the catalog pins. It has
// "camera", whose recipe downloads a release, and "notes", which is paired with an npm package.
type upstream struct {
	*shopper
	registry *npmtest.Registry
}

func (u upstream) release(version string, systems ...schema.System) (rev string) {
	data := at.Gzip(at.Tar("camera", says("camera "+version)))
	u.registry.Put("/camera-"+version+".tar.gz", data)
	skill := func(name string) string {
		return fmt.Sprintf("---\nname: %s\ndescription: Edition %s.\n---\n", name, version)
	}
	return u.Publish(u.t, "tools", map[string]string{
		"tools/camera/flake.nix": fmt.Sprintf(`{ outputs = { nixpkgs, ... }: { openclawPlugin = system:
			if !builtins.elem system (builtins.fromJSON ''%s'') then null else with import nixpkgs { inherit system; }; {
				name = "camera"; skills = [ ./skills/camera ]; needs = { stateDirs = [ ".camera" ]; requiredEnv = []; };
				packages = [ (stdenv.mkDerivation {
					name = "camera"; src = fetchurl { url = "%s/camera-%s.tar.gz"; hash = %q; };
					unpackPhase = "tar -xzf $src"; installPhase = "mkdir -p $out/bin; cp camera $out/bin";
				}) ];
			}; }; }`, u.json(systems), u.registry.URL, version, webtest.SRI(data)),
		"tools/camera/skills/camera/SKILL.md": skill("camera"),
		"tools/notes/flake.nix":               `throw "out of reach"`,
		"tools/notes/skills/notes/SKILL.md":   skill("notes"),
		"nix/pkgs/notes.nix":                  fmt.Sprintf("{ version = %q; }", version),
	})
}

func (u upstream) json(value any) string {
	data, err := json.Marshal(value)
	testkit.Must(u.t, err)
	return string(data)
}

func TestRefreshedPinsInstall(t *testing.T) {
	t.Parallel()
	refresher := filepath.Join(t.TempDir(), "refresh-catalog")
	if out, err := exec.Command("go", "build", "-o", refresher, "clawd/cmd/refresh-catalog").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	registry := npmtest.New(t)
	u := upstream{newNPMUser(t, registry), registry}
	first := u.release("1.0.0", schema.ThisSystem())
	matching := u.release("1.1.0", schema.ThisSystem())
	head := u.release("1.2.0", schema.Systems()...)
	for _, version := range []string{"1.0.0", "1.1.0", "1.3.0"} {
		registry.Add("@acme/notes", version, `"bin": {"notes": "cli.js"}`)
	}
	entry := func(name string, pkg *schema.NPMPin) catalog.Entry {
		return catalog.Entry{Name: name, Commands: []string{name}, Systems: []schema.System{schema.ThisSystem()},
			Pin: schema.Pin{Source: "github:acme/tools?dir=tools/" + name, Rev: first, NPM: pkg}}
	}
	u.Write(t, map[string]string{"catalog.json": u.json([]catalog.Entry{
		entry("camera", nil), entry("notes", &schema.NPMPin{Package: "@acme/notes", Version: "1.0.0", Systems: schema.Systems()}),
	})})
	u.Run(t, refresher, "-file", "catalog.json")
	refreshed := testkit.Read(t, u.Path("catalog.json"))
	var entries []catalog.Entry
	testkit.Must(t, json.Unmarshal([]byte(refreshed), &entries))
	camera, notes := entries[0], entries[1]
	if camera.Pin.Rev != head || !slices.Equal(camera.Systems, schema.Systems()) || !slices.Equal(camera.Needs.StateDirs, []string{".camera"}) ||
		notes.Pin.Rev != matching || notes.Pin.NPM.Version != "1.1.0" || !slices.Equal(notes.Needs.Commands, []string{"node"}) {
		t.Fatal(refreshed)
	}

	// A first-party plugin is installed by its pin in the lockfile, whatever the catalog says now.
	lock := schema.Lock{Plugins: map[string]schema.Pin{"gogcli": camera.Pin, "bird": notes.Pin}}
	u.Write(t, map[string]string{lockInHome: string(lock.Marshal())})
	u.Config(t, "first_party \"gogcli\" {}\nfirst_party \"bird\" {}")
	u.clawd("apply")
	u.prints("camera 1.2.0", "camera")
	u.prints("@acme/notes@1.1.0", "notes")
	u.mentions(testkit.Read(t, u.Path("clawd/skills/notes/SKILL.md")), "Edition 1.1.0")
	u.clawd("apply", "--dry-run", "--ci", "--system", "aarch64-darwin")
	if _, err := os.Stat(u.Path(".camera")); err != nil {
		t.Error(err)
	}

	u.release("1.3.0", "aarch64-darwin")
	out, err := u.Command(refresher, "-file", "catalog.json").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "if upstream has dropped") || testkit.Read(t, u.Path("catalog.json")) != refreshed {
		t.Errorf("after upstream dropped platforms: %v\n%s", err, out)
	}
}
