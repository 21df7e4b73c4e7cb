package flake

import (
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func TestBuilders(t *testing.T) {
	files := fileMap{
		"main.go": "", "cmd/a/main.go": "", "cmd/a/notes.md": "", "docs/x.md": "", "fix.patch": "", "result": "-> /nowhere",
		"package.json": `{"name": "@demo/cli"}`,
		"package.nix":  `{ stdenv, jq, flavour ? "mild", lib ? null }: stdenv.mkDerivation { name = "p"; tool = lib.getExe jq; inherit flavour; }`,
	}
	w := newWorld(t)
	for name, c := range map[string]struct{ expr, want string }{
		"go": {
			`pkgs.buildGo124Module rec { pname = "a"; version = "1"; src = ./.; modRoot = "m"; subPackages = [ "cmd/a" ]; excludedPackages = "x";
				tags = [ "t" ]; ldflags = [ "-s" "-X main.v=${version}" ]; env.CGO_ENABLED = 0; go = pkgs.go_1_25; postInstall = "mv a b"; }`,
			`{"name": "a", "version": "1", "phases": {"src": "<plugin>", "env": {"pname": "a", "version": "1", "CGO_ENABLED": "0", "postInstall": "mv a b"},
				"go": {"modRoot": "m", "packages": ["cmd/a"], "exclude": ["x"], "tags": ["t"], "ldflags": ["-s", "-X main.v=1"]}}}`,
		},
		"cargo": {
			`pkgs.rustPlatform.buildRustPackage { name = "a"; src = self; cargoRoot = "r"; buildAndTestSubdir = "s"; cargoBuildFlags = [ "-p" "a" ];
				buildFeatures = [ "f" ]; buildNoDefaultFeatures = true; cargoPatches = [ ./fix.patch ]; }`,
			`{"name": "a", "phases": {"src": "<plugin>", "env": {"name": "a", "patches": "<plugin>/fix.patch"},
				"cargo": {"root": "r", "subdir": "s", "flags": ["-p", "a"], "features": ["f"], "noDefaultFeatures": true}}}`,
		},
		"npm": {
			`pkgs.buildNpmPackage.override { nodejs = pkgs.nodejs_22; } { name = "a"; src = ./.; npmDeps = pkgs.importNpmLock { }; }`,
			`{"name": "@demo/cli", "phases": {"src": "<plugin>", "env": {"name": "a"}, "buildTools": ["<nodejs_22>"], "npm": {"script": "build"}}}`,
		},
		"npm without a build": {
			`pkgs.buildNpmPackage { name = "a"; src = ./docs; dontNpmBuild = true; }`,
			`{"name": "a", "phases": {"src": "<plugin>/docs", "env": {"name": "a", "dontNpmBuild": "1"}, "npm": {}}}`,
		},
		"npm by its hook": {
			`pkgs.stdenv.mkDerivation { name = "a"; npmDeps = pkgs.fetchNpmDeps { }; dontBuild = true; installPhase = "i"; }`,
			`{"name": "a", "phases": {"env": {"name": "a", "dontBuild": "1", "installPhase": "i"}, "npm": {}}}`,
		},
		"members of packages": {
			`pkgs.callPackage ({ writeText, ffmpeg ? null, extra ? "none" }: writeText "a"
				"${ffmpeg} ${extra} ${pkgs.go.GOOS} ${pkgs.nodePackages.prettier} ${pkgs.gcc.cc.lib}") { }`,
			`{"name": "a", "text": {"text": "<ffmpeg> none linux <nodePackages.prettier> <gcc.cc>"}}`,
		},
		"Python's scope": {
			`pkgs.writeText "a" (pkgs.python3.pkgs.callPackage ({ buildPythonPackage, grim, requests, git }:
				"${grim} ${toString (buildPythonPackage { dependencies = [ requests git ]; }).propagatedBuildInputs}") { })`,
			`{"name": "a", "text": {"text": "<grim> <python3> <python3Packages.requests> <git>"}}`,
		},
		"concatTextFile": {`pkgs.concatTextFile { name = "a"; files = [ ./package.json ./main.go ]; }`, `{"name": "a", "text": {"text": "{\"name\": \"@demo/cli\"}"}}`},
		"variables": {
			`with pkgs; stdenvNoCC.mkDerivation { name = "a"; on = true; off = false; none = null; list = [ 1 [ "b" ] ]; patches = [ ./fix.patch ./main.go ];
				outputs = [ "out" "man" ]; nativeBuildInputs = [ makeWrapper null ] ++ lib.optional stdenv.isDarwin xcbuild;
				buildInputs = [ openssl.dev ]; propagatedBuildInputs = [ python3Packages.edge-tts ]; }`,
			`{"name": "a", "phases": {"env": {"name": "a", "on": "1", "off": "", "list": "1 b", "patches": "<plugin>/fix.patch <plugin>/main.go", "man": "<self>",
				"propagatedBuildInputs": "<python3Packages.edge-tts>"},
				"buildTools": ["<makeWrapper>"], "libraries": ["<openssl>", "<python3Packages.edge-tts>"]}}`,
		},
		"what only Nix needs": {
			`pkgs.buildGoModule (lib.genAttrs [ "vendorHash" "cargoHash" "cargoLock" "npmDepsHash" "checkPhase" "preCheck" "nativeCheckInputs" "installCheckPhase" ] throw
				// { name = "a"; meta = throw "meta"; passthru.tests = throw "tests"; })`,
			`{"name": "a", "phases": {"env": {"name": "a"}, "go": {}}}`,
		},
		"final attributes": {
			`(pkgs.stdenv.mkDerivation (final: { pname = "a"; version = "1"; note = "${final.name} ${final.finalPackage} ${placeholder "out"}"; }))
				.overrideAttrs (old: { version = old.version + "b"; })`,
			`{"name": "a", "version": "1b", "phases": {"env": {"pname": "a", "version": "1b", "note": "a-1b <self> <self>"}}}`,
		},
		"every kind of override": {
			`(((pkgs.callPackage ./package.nix { }).overrideAttrs { one = 1; }).override { flavour = "hot"; }).overrideAttrs (final: old: { two = final.flavour + old.name; })`,
			`{"name": "p", "phases": {"env": {"name": "p", "tool": "<jq>/bin/jq", "flavour": "hot", "one": "1", "two": "hotp"}}}`,
		},
		"overlays": {
			`(import nixpkgs { inherit system; config.allowUnfree = true; overlays = [
				(final: prev: { p = final.callPackage ./package.nix { }; }) (final: prev: { jq = prev.ripgrep; }) ]; }).p`,
			`{"name": "p", "phases": {"env": {"name": "p", "tool": "<ripgrep>/bin/rg", "flavour": "mild"}}}`,
		},
		"runCommand": {
			`pkgs.runCommandLocal "a" { } "cp ${./main.go} ${builtins.toFile "b" "text"} $out"`,
			`{"name": "a", "phases": {"env": {"name": "a", "buildCommand": "cp <plugin>/main.go <b> $out"}}}`,
		},
		"symlinkJoin": {
			`pkgs.symlinkJoin { name = "a"; paths = [ (pkgs.writeScriptBin "b" "") (pkgs.writeText "c" "") ]; postBuild = "wrap"; }`,
			`{"name": "a", "phases": {"env": {"name": "a", "buildCommand": "wrap"}, "join": ["<b>", "<c>"]}}`,
		},
		"writeShellApplication": {
			`pkgs.writeShellApplication { name = "a"; runtimeInputs = with pkgs; [ jq curl ]; runtimeEnv.A = "it's"; bashOptions = [ "errexit" ]; text = "go"; }`,
			`{"name": "a", "text": {"path": "bin/a", "exec": true,
				"text": "#!<bash>/bin/bash\nset -o errexit\nA='it'\\''s'\nexport A\nexport PATH=\"<jq>/bin:<curl>/bin:$PATH\"\ngo\n"}}`,
		},
		"writeShellScript": {
			`pkgs.writeShellScript "a" (lib.getExe (pkgs.writeShellScriptBin "b" ""))`,
			`{"name": "a", "text": {"exec": true, "text": "#!<bash>/bin/bash\n<b>/bin/b\n"}}`,
		},
		"writeTextDir": {`pkgs.writeTextDir "share/a" "b"`, `{"name": "a", "text": {"path": "share/a", "text": "b"}}`},
		"fetchurl": {
			`pkgs.fetchurl { url = "https://example.org/a.tgz?x"; sha256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"; }`,
			`{"name": "a.tgz", "download": {"urls": ["https://example.org/a.tgz?x"], "hash": "SRI"}}`,
		},
		"fetchzip": {
			`pkgs.fetchzip { url = "https://example.org/a.zip"; hash = "SRI"; stripRoot = false; }`,
			`{"name": "source", "download": {"urls": ["https://example.org/a.zip"], "hash": "SRI", "unpack": true, "hashTree": true}}`,
		},
		"fetchTarball": {
			`fetchTarball { url = "https://example.org/a.tgz"; sha256 = "SRI"; }`,
			`{"name": "source", "download": {"urls": ["https://example.org/a.tgz"], "hash": "SRI", "unpack": true, "hashTree": true, "stripRoot": true}}`,
		},
		"fetchFromGitHub": {
			`pkgs.fetchFromGitHub { owner = "o"; repo = "r"; tag = "v1"; hash = "SRI"; }`,
			`{"name": "source", "checkout": {"url": "https://github.com/o/r", "rev": "v1", "hash": "SRI"}}`,
		},
		"fetchFromGitLab": {
			`pkgs.fetchFromGitLab { domain = "example.org"; group = "g"; owner = "o"; repo = "r"; rev = "refs/tags/v1"; hash = "SRI"; }`,
			`{"name": "source", "checkout": {"url": "https://example.org/g/o/r", "rev": "v1", "hash": "SRI"}}`,
		},
		"fetchgit": {
			`pkgs.fetchgit { url = "https://example.org/r"; rev = "` + commitB + `"; }`,
			`{"name": "source", "checkout": {"url": "https://example.org/r", "rev": "` + commitB + `"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := w.in(t).read(linux, withPackage(strings.ReplaceAll(c.expr, "SRI", someSRI), files))
			testkit.Must(t, err)
			wantJSON(t, result, firstRecipe(result), strings.ReplaceAll(c.want, "SRI", someSRI))
		})
	}
}

func TestSourceFilters(t *testing.T) {
	files := fileMap{"go.mod": "m", "a.o": "", "cmd/a/main.go": "", "cmd/a/notes.md": "", "cmd/b/main.go": "", "docs/x.md": "", "result": "-> /nowhere"}
	const noNotes = `(lib.cleanSourceWith { src = ./.; filter = p: _: !lib.hasSuffix ".md" p; })`
	w := newWorld(t)
	for expr, want := range map[string]string{
		`lib.cleanSource ./.`:        `["<plugin>", ["cmd", "docs", "flake.nix", "go.mod"]]`,
		`lib.cleanSource ./cmd`:      `["<plugin>/cmd", null]`,
		`lib.cleanSource ` + noNotes: `["<plugin>", ["cmd/a/main.go", "cmd/b", "flake.nix", "go.mod"]]`,
		`"${` + noNotes + `}/cmd"`:   `["<plugin>/cmd", ["a/main.go", "b"]]`,
		`builtins.path { path = "${` + noNotes + `}/cmd"; filter = p: _: baseNameOf p != "b"; }`:                                 `["<plugin>/cmd", ["a/main.go"]]`,
		`builtins.path { path = ./docs; name = "x"; }`:                                                                           `["<plugin>/docs", null]`,
		`lib.sourceByRegex ./. [ "go\\.mod" "docs.*" ]`:                                                                          `["<plugin>", ["docs", "go.mod"]]`,
		`lib.sourceFilesBySuffices ./. [ ".md" ]`:                                                                                `["<plugin>", ["cmd/a/notes.md", "docs"]]`,
		`pkgs.nix-gitignore.gitignoreSource [ "*.md\n!docs/*" "/*.nix" "b/" "go.mod/" "**/[!m].o" "result" ] ./.`:                `["<plugin>", ["cmd/a/main.go", "docs", "go.mod"]]`,
		`builtins.filterSource (_: _: false) ./.`:                                                                                `["<source>", null]`,
		`with lib.fileset; toSource { root = ./.; fileset = unions [ ./go.mod ./cmd/b (maybeMissing ./none) ]; }`:                `["<plugin>", ["cmd/b", "go.mod"]]`,
		`with lib.fileset; toSource { root = ./.; fileset = difference ./cmd (fileFilter (f: f.hasExt "md") ./.); }`:             `["<plugin>", ["cmd/a/main.go", "cmd/b"]]`,
		`with lib.fileset; toSource { root = ./cmd; fileset = intersection (gitTracked ./cmd/a) (fromSource ` + noNotes + `); }`: `["<plugin>/cmd", ["a/main.go"]]`,
	} {
		result, err := w.read(linux, withPackage(`pkgs.stdenv.mkDerivation { name = "a"; src = `+expr+`; }`, files))
		testkit.Must(t, err)
		phases := firstRecipe(result).Phases
		wantJSON(t, result, []any{phases.Src, phases.Keep}, want)
	}

	// In a script, a filtered source is a copy that lacks what was left out.
	result, err := w.read(linux, withPackage(`let src = `+noNotes+`; in pkgs.writeText "a"
		"${src} ${builtins.readFile "${src}/go.mod"} ${lib.boolToString (builtins.pathExists "${src}/cmd/a/notes.md")}"`, files))
	testkit.Must(t, err)
	wantJSON(t, result, firstRecipe(result).Text.Text, `"<source> m false"`)
}

func TestOnlyReachableRecipes(t *testing.T) {
	result, err := newWorld(t).read(linux, withPackage(`builtins.seq "${pkgs.curl}" (pkgs.writeText "a" "${pkgs.writeText "b" "${pkgs.jq}"}")`))
	testkit.Must(t, err)
	wantJSON(t, result, recipeNames(result), `["a", "b", "jq"]`)
}
