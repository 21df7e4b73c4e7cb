package flake

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"clawd/schema/testkit"
)

func TestBeyondTheModel(t *testing.T) {
	w := newWorld(t)
	for expr, want := range map[string]string{
		`pkgs.buildZigPackage { }`:                                                        "the function pkgs.buildZigPackage",
		`pkgs.python3Packages.requests.overridePythonAttrs { }`:                           "requests.overridePythonAttrs",
		`pkgs.runCommand "a" { pnpmDeps = pkgs.pnpm.fetchDeps { }; } "true"`:              "pnpm store",
		`pkgs.runCommand "a" { outputHash = "x"; } "curl"`:                                "outputHash",
		`pkgs.buildNpmPackage { name = "a"; npmWorkspace = "w"; }`:                        "npmWorkspace",
		`pkgs.ffmpeg.override { withX = true; }`:                                          "pkgs.ffmpeg.override",
		`pkgs.writeText "a" pkgs.go.version`:                                              "pkgs.go.version",
		`pkgs.writeText "a" "${pkgs.python3.pythonVersion}"`:                              "pkgs.python3.pythonVersion",
		`pkgs.stdenv.mkDerivation { name = "a"; npmDeps = null; }`:                        "leaves its phases to hooks",
		`lib.noSuchFunction 1`:                                                            "noSuchFunction",
		`import "${pkgs.path}/pkgs/x.nix"`:                                                "nixpkgs/pkgs/x.nix",
		`import (pkgs.runCommand "a" { } "")`:                                             "import from derivation",
		`derivation { name = "a"; }`:                                                      "builtins.derivation",
		`(import nixpkgs { crossSystem = "x"; }).jq`:                                      "cross-compilation",
		`pkgs.fetchFromGitHub { owner = "o"; repo = "r"; fetchSubmodules = true; }`:       "fetchSubmodules",
		`pkgs.fetchurl { url = "file:///data/a"; hash = "` + someSRI + `"; }`:             "the address file:///data/a",
		`pkgs.fetchzip { url = "https://example.org/a"; postFetch = "rm x"; hash = ""; }`: "postFetch",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := w.in(t).read(linux, withPackage(expr))
			testkit.WantError(t, err, want, "flake.nix line 3", `builder = "nix"`)
		})
	}
}

func TestBadFlakes(t *testing.T) {
	w := newWorld(t)
	outside := t.TempDir()
	testkit.Write(t, outside, fileMap{"file": "1"})
	other := string(w.tree("other", fileMap{"file": "1"}))
	links := fileMap{"out": "-> " + outside, "up": "-> ../" + filepath.Base(other) + "/file"}
	for fields, want := range map[string]string{
		`name = builtins.readFile ` + outside + `/file;`:                                      "outside the plugin and its inputs",
		`name = builtins.readFile ` + other + `/file;`:                                        "outside the plugin and its inputs",
		`name = toString (builtins.attrNames (builtins.readDir ../.));`:                       "outside the plugin and its inputs",
		`name = builtins.readFile ./out/file;`:                                                "through a link that leads outside",
		`name = import ./up;`:                                                                 "through a link that leads outside",
		`name = toString (builtins.pathExists ./out/file);`:                                   "through a link that leads outside",
		`skills = [ "${self}/../x" ];`:                                                        "outside the plugin and its inputs",
		`skills = [ "skills/a" ];`:                                                            "./folder without quotes",
		`packages = [ (pkgs.buildGoModule { name = "a"; src = ./out; }) ];`:                   "through a link that leads outside",
		`packages = [ (pkgs.buildGoModule { name = "a"; src = ./none; }) ];`:                  "none does not exist",
		`packages = [ (pkgs.buildGoModule { src = ./.; }) ];`:                                 "needs a name",
		`packages = [ (pkgs.writeText "a" "` + other + `") ];`:                                "refers to a tree that is outside",
		`packages = [ (pkgs.writeText "a" "/clawd/out/0") ];`:                                 "does not define",
		`packages = [ (pkgs.writeTextDir "../a" "") ];`:                                       "outside its package",
		`packages = [ (pkgs.fetchurl { url = "https://example.org/a"; }) ];`:                  "has no hash",
		`packages = [ (pkgs.fetchurl { url = "https://example.org/a"; hash = "x"; }) ];`:      "is not a hash",
		`packages = [ (pkgs.fetchgit { url = "https://example.org/a"; rev = "main"; }) ];`:    "is not pinned",
		`name = let f = x: f x + 1; in f 0;`:                                                  "recurses",
		`skills = let l = [ l l ]; in l;`:                                                     "MiB to describe",
		`needs.commands = lib.replicate 1000 (lib.fixedWidthString 1000000 "aaaaaaaaaa" "");`: "MiB to describe",
		`packages = [ (pkgs.writeText "a" "${pkgs.figlet}/share/fonts") ];`:                   "the files in share of pkgs.figlet",
		`name = throw "not today";`:                                                           "not today",
		`name = ;`:                                                                            "flake.nix line 3",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := w.in(t).read(linux, plugin(fields, links))
			testkit.WantError(t, err, want, "flake.nix")
		})
	}
	for flake, want := range map[string]string{
		`[ ]`: "flake.nix must be an attribute set", `{ }`: "has no outputs", `{ outputs = _: 1; }`: "the result of outputs",
		`{ outputs = _: { openclawPlugin = "x"; }; }`: "openclawPlugin must be an attribute set",
	} {
		_, err := w.in(t).read(linux, fileMap{"flake.nix": flake})
		testkit.WantError(t, err, want, "flake.nix")
	}
}

func TestLinkWithinTheTree(t *testing.T) {
	result, err := newWorld(t).read(linux, plugin(`name = import ./link.nix;`,
		fileMap{"link.nix": "-> nix/name.nix", "nix/name.nix": "builtins.readFile ./word", "nix/word": "hello"}))
	testkit.Must(t, err)
	wantJSON(t, result, result.Name, `"hello"`)
}

func TestCancelled(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, w.tree("plugin", plugin("")), "", w.options(linux)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
