package flake

import (
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

const lockFile = `{"root": "root", "version": 7, "nodes": {
  "root": {"inputs": {"kit": "kit", "data": "data", "secrets": "secrets", "pkgs": "nixpkgs", "alias": ["kit", "extra"]}},
  "nixpkgs": {"original": {"type": "github", "owner": "NixOS", "repo": "nixpkgs"}, "locked": {"type": "github", "owner": "NixOS", "repo": "nixpkgs", "rev": "c0ffee"}},
  "kit": {"inputs": {"extra": ["data"]}, "original": {"type": "github", "owner": "a", "repo": "kit"},
    "locked": {"type": "github", "owner": "a", "repo": "kit", "rev": "` + commitA + `", "narHash": "` + someSRI + `", "lastModified": 86400}},
  "data": {"flake": false, "original": {"type": "git", "url": "https://example.org/data"},
    "locked": {"type": "git", "url": "https://example.org/data", "ref": "refs/heads/main", "rev": "` + commitB + `"}},
  "secrets": {"flake": false, "original": {"type": "git", "url": "ssh://git@example.org/secrets"},
    "locked": {"type": "git", "url": "ssh://git@example.org/secrets", "rev": "cccccccccccccccccccccccccccccccccccccccc"}}}}`

func TestLockedInputs(t *testing.T) {
	w := newWorld(t)
	w.remotes[commitA] = fileMap{"flake.nix": `{ inputs.extra = { url = "github:a/extra"; flake = false; };
		outputs = { self, extra }: { word = builtins.readFile "${extra}/word"; broken = { }.nothing; }; }`}
	w.remotes[commitB] = fileMap{"word": "hello"}
	flake := func(name string) fileMap {
		return fileMap{"flake.lock": lockFile, "flake.nix": `{ inputs = {
			pkgs.url = "github:nixos/nixpkgs"; kit.url = "github:a/kit"; alias.follows = "kit/extra";
			data = { url = "git+https://example.org/data"; flake = false; };
			secrets = { url = "git+ssh://git@example.org/secrets"; flake = false; };
			fresh.url = "github:a/fresh"; pinned.url = "github:a/kit/` + commitA + `"; pinned.inputs.extra.follows = "data";
		}; outputs = inputs: with inputs; { openclawPlugin.name = ` + name + `; }; }`}
	}
	for _, c := range []struct {
		expr, want string
		fetches    int
	}{
		{`if secrets == null then "" else secrets.shortRev`, "ccccccc", 0},
		{`pkgs.lib.toUpper pkgs.rev`, "C0FFEE", 0},
		{`builtins.readFile (data + "/word")`, "hello", 1},
		{`kit.word + kit.lastModifiedDate`, "hello19700102000000", 2},
		{`alias.rev`, commitB, 1},
		{`pinned.word`, "hello", 2},
		{`builtins.readFile "${fetchGit { url = "https://example.org/data"; rev = data.rev; }}/word"`, "hello", 1},
	} {
		result, err := w.in(t).read(linux, flake(c.expr))
		testkit.Must(t, err)
		if result.Name != c.want || len(w.fetched) != c.fetches {
			t.Errorf("%s is %q after fetching %v; want %q after %d", c.expr, result.Name, w.fetched, c.want, c.fetches)
		}
	}

	_, err := w.in(t).read(linux, flake(`kit.broken`))
	testkit.WantError(t, err, "<kit>/flake.nix line 2")
	if got := w.fetched[0]; got.Kind != schema.GitSource || !strings.HasPrefix(got.URL, "https://github.com/a/kit") || got.NarHash != someSRI {
		t.Errorf("fetched %+v", got)
	}
	_, err = w.read(linux, flake(`fresh.word`))
	testkit.WantError(t, err, `the input "fresh" (github:a/fresh) is not locked`, "flake.nix line 5", "nix flake lock")
	_, err = w.read(linux, flake(`secrets.outPath`))
	testkit.WantError(t, err, "input secrets", "was not found", "flake.nix line 4")

	stale := flake(`kit.word`)
	stale["flake.nix"] = strings.Replace(stale["flake.nix"], `"github:a/kit"`, `"github:a/kit/v2"`, 1)
	_, err = w.read(linux, stale)
	testkit.WantError(t, err, `"kit" (github:a/kit) is not locked`)

	stale["flake.lock"] = "<<<<<<< ours"
	_, err = w.read(linux, stale)
	testkit.WantError(t, err, "flake.lock is not valid")
}

func TestRelativeInputs(t *testing.T) {
	w := newWorld(t)
	read := func(url string) (*Result, error) {
		root := w.tree("plugin", fileMap{
			"flake.nix": `{ outputs = { self, nixpkgs }: { tool = nixpkgs.legacyPackages.x86_64-linux.writeText self.shortRev "${self}"; }; }`,
			"tools/a/flake.nix": `{ inputs.root.url = "` + url + `"; inputs.nixpkgs.follows = "root/nixpkgs";
				outputs = { self, root, nixpkgs }: { openclawPlugin = { name = nixpkgs.lib.id "a"; packages = [ root.tool ]; skills = [ self ]; }; }; }`,
		})
		return Read(t.Context(), root.Join("tools/a"), commitB, w.options(linux))
	}
	for _, url := range []string{"../..", "path:../..", "./../../"} {
		result, err := read(url)
		testkit.Must(t, err)
		wantJSON(t, result, []any{result.Skills, firstRecipe(result)}, `[["<plugin>/tools/a"], {"name": "bbbbbbb", "text": {"text": "<plugin>"}}]`)
	}
	for _, url := range []string{"../../..", "path:/tmp"} {
		_, err := read(url)
		testkit.WantError(t, err, "outside the plugin's source", "tools/a/flake.nix line 1")
	}
	_, err := read(".")
	testkit.WantError(t, err, "cycle")
}

func TestSelf(t *testing.T) {
	w := newWorld(t)
	dir := w.tree("plugin", plugin(`name = "${self.shortRev or self.dirtyShortRev} ${self.rev or "none"} ${builtins.substring 0 8 self.lastModifiedDate}";`))
	for rev, want := range map[string]string{commitA: "aaaaaaa " + commitA + " 19700101", "": "0000000-dirty none 19700101"} {
		result, err := Read(t.Context(), dir, rev, w.options(linux))
		testkit.Must(t, err)
		if result.Name != want {
			t.Errorf("got %q, want %q", result.Name, want)
		}
	}
}

func TestModelledReferences(t *testing.T) {
	for url, want := range map[string]string{
		"nixpkgs": "nixpkgs", "flake:nixpkgs/nixos-25.05": "nixpkgs", "github:NixOS/nixpkgs?ref=x": "nixpkgs",
		"git+https://github.com/NixOS/nixpkgs.git?shallow=1": "nixpkgs", "https://flakehub.com/f/NixOS/nixpkgs/0.1": "nixpkgs",
		"https://api.flakehub.com/f/pinned/NixOS/nixpkgs/0.1/x/source.tar.gz": "nixpkgs", "github:numtide/flake-utils": "flake-utils",
		"github:nix-systems/default-linux": "systems-linux", "path:./nixpkgs": "", "github:nixpkgs/tool": "", "https://example.org/a.tgz": "",
	} {
		if got := parseRef(url).modelled(); got != want {
			t.Errorf("%s is modelled as %q, want %q", url, got, want)
		}
	}
}

func TestModelledInputs(t *testing.T) {
	const crate = `{"name": "crate", "version": "0.3", "phases": {"src": "<plugin>", "env": {"pname": "crate", "version": "0.3"}, "cargo": {}}}`
	w := newWorld(t)
	for name, c := range map[string]struct{ expr, want string }{
		"rust-overlay": {
			`let pkgs = import nixpkgs { inherit system; overlays = [ (import rust-overlay) fenix.overlays.default ]; };
				rust = pkgs.rust-bin.stable."1.80.0".default.override { extensions = [ ]; };
			in (pkgs.makeRustPlatform { cargo = rust; }).buildRustPackage { name = "a"; nativeBuildInputs = [ rust pkgs.fenix.stable.toolchain ]; }`,
			`{"name": "a", "phases": {"env": {"name": "a"}, "buildTools": ["<cargo>", "<cargo>"], "cargo": {}}}`,
		},
		"crane": {
			`let c = (crane.mkLib pkgs).overrideToolchain null; in c.buildPackage { src = c.cleanCargoSource ./.; cargoArtifacts = c.buildDepsOnly { }; }`,
			strings.Replace(crate, `"env"`, `"keep": ["Cargo.toml"], "env"`, 1),
		},
		"naersk":    {`(pkgs.callPackage naersk { }).buildPackage ./.`, crate},
		"gomod2nix": {`gomod2nix.legacyPackages.${system}.buildGoApplication { name = "a"; modules = ./none.toml; }`, `{"name": "a", "phases": {"env": {"name": "a"}, "go": {}}}`},
		"flake-parts": {
			`(flake-parts.lib.mkFlake { inherit inputs; } { systems = [ system ]; imports = [ ./module.nix treefmt-nix.flakeModule ];
				perSystem = { self', config, ... }: { packages.default = self'.packages.b or config.packages.a; words = [ "one" ]; on = true; treefmt.x = 1; };
			}).packages.${system}.default`,
			`{"name": "forced", "text": {"text": "one two <ripgrep> <jq>"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := w.in(t).read(linux, fileMap{
				"Cargo.toml": "[package]\nname = \"crate\"\nversion.workspace = true\n[workspace.package]\nversion = \"0.3\"\n",
				"module.nix": `{ inputs, lib, flake-parts-lib, ... }: {
					options.perSystem = flake-parts-lib.mkPerSystemOption { options.label = lib.mkOption { type = lib.types.nullOr lib.types.str; default = "a"; }; };
					config.perSystem = { pkgs, system, config, inputs', ... }: lib.mkMerge [
						{ _module.args.pkgs = import inputs.nixpkgs { inherit system; overlays = [ (_: prev: { search = prev.ripgrep; }) ]; }; words = [ "two" ]; }
						(lib.mkIf config.on { label = lib.mkForce "forced"; })
						{ label = "plain"; packages.a = pkgs.writeText config.label "${toString config.words} ${pkgs.search} ${inputs'.nixpkgs.legacyPackages.jq}"; }
					]; }`,
				"flake.nix": `{ outputs = { self, nixpkgs, rust-overlay, fenix, crane, naersk, gomod2nix, flake-parts, treefmt-nix }@inputs: {
					openclawPlugin = system: let pkgs = nixpkgs.legacyPackages.${system}; in { packages = [ (` + c.expr + `) ]; }; }; }`,
			})
			testkit.Must(t, err)
			wantJSON(t, result, firstRecipe(result), c.want)
		})
	}
}
