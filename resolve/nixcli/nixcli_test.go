package nixcli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/flake"
	"clawd/resolve/nix/nixtest"
	"clawd/resolve/nixcli"
	"clawd/schema"
	"clawd/schema/testkit"
)

const rev = "0123456789abcdef0123456789abcdef01234567"

type fixture struct {
	*testing.T
	nix   *nixtest.Nix
	store *store.Store
}

func setup(t *testing.T) fixture {
	f := fixture{T: t, nix: nixtest.New(t)}
	f.nix.Use(t)
	var err error
	f.store, err = store.Open(t.Context(), filepath.Join(t.TempDir(), `Zoë's "home" ${x}`), store.Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { f.store.Close() })
	return f
}

func (f fixture) tree(files map[string]string) schema.Path {
	dir := f.TempDir()
	testkit.Write(f, dir, files)
	entry := store.Name("plugin", dir)
	_, err := f.store.Write(f.Context(), entry, func(w *tree.Writer) (store.Info, error) {
		_, err := w.Copy(".", dir, ".", tree.CopyOptions{})
		return store.Info{}, err
	})
	testkit.Must(f, err)
	return schema.TreePath(string(entry))
}

// flake makes a tree from the attributes of its outputs, in which `make name script` is a derivation.
func (f fixture) flake(outputs string) schema.Path {
	return f.tree(map[string]string{"skills/a/SKILL.md": "a", "flake.nix": fmt.Sprintf(`{ outputs = { self }: let
		here = %q;
		make = name: script: derivation {
		  inherit name; system = here; builder = "/bin/sh"; PATH = "/usr/bin:/bin"; args = [ "-ec" script ];
		};
		in { %s }; }`, schema.ThisSystem(), outputs)})
}

func (f fixture) read(dir schema.Path) (*flake.Result, error) {
	return nixcli.Read(f.Context(), f.store, dir, rev, schema.ThisSystem(), true)
}

func (f fixture) mustRead(dir schema.Path) *flake.Result {
	f.Helper()
	result, err := f.read(dir)
	testkit.Must(f, err)
	return result
}

// build returns the entry's folder, and the path in it.
func (f fixture) build(result *flake.Result, out schema.Path) (dir, rel string, err error) {
	id, rel, _ := out.Out()
	entry := store.Name(result.Recipes[id].Name, string(id))
	_, err = f.store.Build(f.Context(), entry, func(dir string) (store.Info, error) {
		return store.Info{}, nixcli.Build(f.Context(), f.store, *result.Recipes[id].Nix, dir, true, nil)
	})
	return f.store.Path(entry), rel, err
}

func (f fixture) inNixStore(name string) bool {
	found, err := filepath.Glob(filepath.Join(f.nix.Dir, "store", "*-"+name))
	testkit.Must(f, err)
	return len(found) > 0
}

func (f fixture) collectGarbage() {
	cmd := f.nix.Command(f.Context(), "nix-store", "--gc")
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, out)
	}
}

func want(t testing.TB, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %#v, want %#v", got, want)
	}
}

func TestOutputLivesAsLongAsItsEntry(t *testing.T) {
	f := setup(t)
	result := f.mustRead(f.flake(`openclawPlugin = system: {
	  name = "greet";
	  packages = [ (make "greet-1.2" ''
	    mkdir -p $out/bin
	    printf '#!/bin/sh\necho hello ${self.shortRev}\n' > $out/bin/greet
	    chmod +x $out/bin/greet
	    touch $out/bin/.greet-wrapped
	  '') ];
	};`))
	want(t, result.Version, "1.2")
	want(t, f.inNixStore("greet-1.2"), false)

	dir, _, err := f.build(result, result.Packages[0])
	testkit.Must(t, err)
	commands, err := filepath.Glob(filepath.Join(dir, "bin", "*"))
	testkit.Must(t, err)
	want(t, commands, []string{filepath.Join(dir, "bin", "greet")})

	f.collectGarbage()
	out, err := exec.Command(commands[0]).Output()
	testkit.Must(t, err)
	want(t, string(out), "hello 0123456\n")

	testkit.Must(t, tree.RemoveAll(dir))
	f.collectGarbage()
	want(t, f.inNixStore("greet-1.2"), false)
}

func TestSkillsOutsideTheTreeAreCopied(t *testing.T) {
	f := setup(t)
	testkit.Write(t, f.nix.Dir, map[string]string{"private": "mine"})
	result := f.mustRead(f.flake(`clawdbotPlugin.skills = let
	  text = make "text" "echo built > $out";
	  tool = make "tool" "mkdir -p $out/skills/b; ln -s ${text} $out/skills/b/SKILL.md; ln -s ` + f.nix.Dir + `/private $out/skills/b/leak";
	in [ "${tool}/skills/b" "${./skills/a}" "${tool}/nope" ];`))
	want(t, f.inNixStore("tool"), false)

	for i, skill := range []struct{ folder, text string }{{"b", "built\n"}, {"a", "a"}} {
		dir, rel, err := f.build(result, result.Skills[i])
		testkit.Must(t, err)
		want(t, filepath.Base(rel), skill.folder)
		file, err := tree.Resolve(dir, rel+"/SKILL.md")
		testkit.Must(t, err)
		want(t, testkit.Read(t, file), skill.text)
		entries, err := os.ReadDir(filepath.Dir(file))
		testkit.Must(t, err)
		want(t, len(entries), 1)
	}
	_, _, err := f.build(result, result.Skills[2])
	testkit.WantError(t, err, "/nope, which the build did not make")

	f.collectGarbage()
	want(t, f.inNixStore("tool"), true)
}

func TestContractShapes(t *testing.T) {
	f := setup(t)
	const needs = `needs = { stateDirs = [ ".a" ]; requiredEnv = [ "KEY" ]; };`
	for name, outputs := range map[string]string{
		"function":       `openclawPlugin = system: { name = "a"; skills = [ ./skills/a ]; packages = [ (make "p" "") ]; ` + needs + ` }; clawdbotPlugin = throw "older";`,
		"set":            `moltbotPlugin = { name = "a"; skills = ./skills/a; packages = make "p" ""; ` + needs + ` };`,
		"by system":      `clawdbotPlugin.${here} = _: { name = "a"; skills = [ "${self}/skills/a" ]; packages.p = make "p" ""; ` + needs + ` };`,
		"keyed packages": `clawdisPlugin = { name = "a"; skills = [ [ ./skills/a null ] ]; packages.${here} = [ (make "p" "") ]; ` + needs + ` };`,
		"needs as list":  `openclawPlugin = { system, ... }: { name = "a"; skills.a = ./skills/a; needs = [ "KEY" (make "p" "") ]; };`,
		"currentSystem":  `openclawPlugin = { name = "a"; skills = [ ./skills/a ]; packages = { ${here} = [ (make "p" "") ]; }.${builtins.currentSystem}; ` + needs + ` };`,
	} {
		t.Run(name, func(t *testing.T) {
			f := fixture{t, f.nix, f.store}
			dir := f.flake(outputs)
			result := f.mustRead(dir)
			want(t, result.Name, "a")
			want(t, result.Skills, []schema.Path{dir.Join("skills/a")})
			want(t, result.Needs.RequiredEnv, []string{"KEY"})
			want(t, slices.Contains(result.Needs.StateDirs, ".a"), strings.Contains(outputs, "stateDirs"))
			want(t, len(result.Packages), 1)
			id, _, _ := result.Packages[0].Out()
			want(t, result.Recipes[id].Name, "p")
		})
	}
}

func TestSubfolderWithInputs(t *testing.T) {
	f := setup(t)
	remote := t.TempDir()
	testkit.Write(t, remote, map[string]string{"flake.nix": `{ outputs = _: { word = "remote"; }; }`})
	hash, err := tree.Hash(remote)
	testkit.Must(t, err)
	lock, err := json.Marshal(map[string]any{"root": "root", "version": 7, "nodes": map[string]any{
		"root":    map[string]any{"inputs": map[string]any{"top": "top", "far": "far", "private": "private"}},
		"top":     map[string]any{"inputs": map[string]any{"far": []string{"far"}}, "locked": map[string]any{"type": "path", "path": "../.."}, "parent": []string{}},
		"far":     map[string]any{"locked": map[string]any{"type": "path", "path": remote, "narHash": hash}},
		"private": map[string]any{"locked": map[string]any{"type": "path", "path": remote + "/absent", "narHash": "sha256-" + strings.Repeat("A", 43) + "="}},
	}})
	testkit.Must(t, err)
	root := f.tree(map[string]string{
		"flake.nix":          `{ outputs = { self, far }: { word = "top-${far.word}"; skill = ./skills/a; }; }`,
		"skills/a/SKILL.md":  "a",
		"data/b/SKILL.md":    "b",
		"tools/x/flake.lock": string(lock),
		"tools/x/flake.nix": `{
		  description = "An x";
		  inputs = { top.url = "path:../.."; data = { url = "../../data"; flake = false; }; alias.follows = "top/far"; };
		  outputs = { self, top, far, private, data, alias, unlocked }: {
		    openclawPlugin = { name = "${top.word}-${alias.word}"; skills = [ top.skill "${data}/b" self ]; };
		  };
		}`,
	})
	result := f.mustRead(root.Join("tools/x"))
	want(t, result.Name+": "+result.Description, "top-remote-remote: An x")
	want(t, result.Skills, []schema.Path{root.Join("skills/a"), root.Join("data/b"), root.Join("tools/x")})
}

func TestReadsForAnotherSystem(t *testing.T) {
	f := setup(t)
	dir := f.flake(`openclawPlugin = system: { name = builtins.currentSystem; version = system; needs = [ "jq" ]; };`)
	result, err := nixcli.Read(t.Context(), f.store, dir, "", "x86_64-darwin", true)
	testkit.Must(t, err)
	want(t, result.Name+" "+result.Version, "x86_64-darwin x86_64-darwin")
	id, _, _ := result.Packages[0].Out()
	want(t, result.Recipes[id].System, &schema.SystemPackage{Attr: "jq"})
}

func TestNativePlugins(t *testing.T) {
	f := setup(t)
	dir := f.flake(`openclawPlugin.plugins = [
	  { id = "off"; enabled = false; path = throw "unused"; }
	  { id = "plain"; path = ./skills/a; }
	  { id = "made"; path = make "made" "mkdir $out; echo js > $out/index.js"; }
	];`)
	result := f.mustRead(dir)
	want(t, result.Native[0], flake.Native{ID: "plain", Dir: dir.Join("skills/a")})
	out, rel, err := f.build(result, result.Native[1].Dir)
	testkit.Must(t, err)
	want(t, testkit.Read(t, out, rel, "index.js"), "js\n")
}

func TestReadErrors(t *testing.T) {
	f := setup(t)
	_, err := f.read(f.flake(`packages = { };`))
	want(t, errors.Is(err, flake.ErrNoContract), true)

	_, err = nixcli.Read(t.Context(), f.store, f.flake(`openclawPlugin = s: if s == "aarch64-darwin" then { } else null;`), "", "x86_64-linux", true)
	testkit.WantError(t, err, "not available for x86_64-linux, only for aarch64-darwin")

	for outputs, message := range map[string]string{
		`openclawPlugin = throw "broken";`:                                "broken",
		`openclawPlugin = 1;`:                                             "must be an attribute set",
		`openclawPlugin.skills = [ "./skills/a" ];`:                       "without quotes",
		`openclawPlugin.skills = [ "${self}/../x" ];`:                     "outside the plugin",
		`openclawPlugin.name = builtins.readFile (make "early" ">$out");`: "allow-import-from-derivation",
	} {
		_, err := f.read(f.flake(outputs))
		testkit.WantError(t, err, message, "flake.nix")
	}
	want(t, f.inNixStore("early"), false)

	_, err = f.read(f.tree(map[string]string{"flake.nix": `{ outputs = { self, nixpkgs }: { openclawPlugin = nixpkgs.x; }; }`}))
	testkit.WantError(t, err, `"nixpkgs" is not locked`)
	_, err = f.read(f.tree(map[string]string{"SKILL.md": "a"}))
	testkit.WantError(t, err, "has no flake.nix")

	dir := f.flake("")
	t.Setenv("PATH", t.TempDir())
	_, err = f.read(dir)
	testkit.WantError(t, err, "no nix command on PATH", "Install Nix")
}

func TestChangedTreeIsRefused(t *testing.T) {
	f := setup(t)
	dir := f.flake(`openclawPlugin.name = "a";`)
	root, err := f.store.Real(dir)
	testkit.Must(t, err)
	testkit.Write(t, root, map[string]string{"extra": "x"})
	_, err = f.read(dir)
	testkit.WantError(t, err, "hash mismatch")
}

func TestFlakeSeesNoSecrets(t *testing.T) {
	f := setup(t)
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"token": "hunter2"})
	t.Setenv("API_TOKEN", "hunter2")
	t.Setenv("NIX_PATH", dir)
	for _, prefix := range []string{`""`, "builtins.currentSystem"} {
		_, err := f.read(f.flake(`openclawPlugin.name = ` + prefix + ` + builtins.readFile "` + dir + `/token";`))
		testkit.WantError(t, err, "forbidden")
		result := f.mustRead(f.flake(`openclawPlugin.name = ` + prefix + ` + builtins.getEnv "API_TOKEN";`))
		want(t, strings.Contains(result.Name, "hunter2"), false)
	}

	// A fixed-output build may ask for variables, so they must not reach Nix at all.
	result := f.mustRead(f.flake(`openclawPlugin.packages = derivation {
	  name = "p"; system = here; builder = "/bin/sh"; args = [ "-c" "echo token=$API_TOKEN. >&2; exit 3" ];
	  impureEnvVars = [ "API_TOKEN" ]; outputHashAlgo = "sha256"; outputHash = "` + strings.Repeat("0", 64) + `";
	};`))
	_, _, err := f.build(result, result.Packages[0])
	testkit.WantError(t, err, "Nix could not build the package", "token=.")
}
