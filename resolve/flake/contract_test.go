package flake

import (
	"errors"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func TestShapes(t *testing.T) {
	const body = `{ name = "demo"; skills = [ ./skill ]; packages = [ pkgs.jq ]; }`
	const each = `nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-darwin" ]`
	const parts = `flake-parts.lib.mkFlake { inherit inputs; } `
	w := newWorld(t)
	for name, outputs := range map[string]string{
		"plain":           `{ openclawPlugin = BODY; }`,
		"moltbot":         `{ moltbotPlugin = BODY; }`,
		"clawdbot":        `{ clawdbotPlugin = BODY; }`,
		"clawdis":         `{ clawdisPlugin = BODY; }`,
		"newest name":     `{ openclawPlugin = BODY; clawdbotPlugin = throw "old"; }`,
		"function":        `{ openclawPlugin = system: assert system == "x86_64-linux"; BODY; }`,
		"set pattern":     `{ openclawPlugin = { pkgs, system, ... }: assert system == pkgs.system; BODY; }`,
		"keyed":           `{ openclawPlugin.x86_64-linux = BODY; openclawPlugin.aarch64-darwin = throw "no"; }`,
		"flake-utils":     `flake-utils.lib.eachDefaultSystem (system: { openclawPlugin = BODY; })`,
		"keyed function":  `flake-utils.lib.eachSystem [ flake-utils.lib.system.x86_64-linux ] (_: { openclawPlugin = _: BODY; })`,
		"pass-through":    `flake-utils.lib.eachDefaultSystemPassThrough (s: { openclawPlugin = if s == "x86_64-linux" then BODY else null; })`,
		"nix-systems":     `{ openclawPlugin = nixpkgs.lib.genAttrs (import systems) (_: BODY); }`,
		"one skill":       `{ openclawPlugin = BODY // { skills = ./skill; packages = pkgs.jq; }; }`,
		"keyed packages":  `{ openclawPlugin = BODY // { packages = ` + each + ` (_: [ pkgs.jq ]); }; }`,
		"named packages":  `{ openclawPlugin = BODY // { packages = _: { default = pkgs.jq; jq = pkgs.jq; }; }; }`,
		"nested and null": `{ openclawPlugin = BODY // { packages = [ [ pkgs.jq ] null ]; skills = [ "${self}/skill" (self + "/skill/") ]; }; }`,
		"joined tools":    `{ openclawPlugin = BODY // { packages = [ (pkgs.buildEnv { name = "e"; paths = [ pkgs.jq ]; }) ]; }; }`,
		"readDir": `{ openclawPlugin = BODY // { skills = map (n: ./. + "/${n}")
			(builtins.filter (n: builtins.pathExists (./. + "/${n}/SKILL.md")) (builtins.attrNames (builtins.readDir ./.))); }; }`,
		"filtered source": `{ openclawPlugin = BODY // { skills = [ "${builtins.filterSource (p: _: baseNameOf p != "flake.nix") ./.}/skill" ]; }; }`,
		"flake-parts": parts + `({ withSystem, ... }: { systems = import systems; perSystem = { pkgs, ... }: { packages.tool = pkgs.jq; };
			flake.openclawPlugin = system: withSystem system ({ config, ... }: BODY // { packages = [ config.packages.tool ]; }); })`,
		"in perSystem": parts + `{ systems = [ "x86_64-linux" ]; perSystem = { pkgs, ... }: { openclawPlugin = BODY; }; }`,
	} {
		t.Run(name, func(t *testing.T) {
			result, err := w.in(t).read(linux, fileMap{"skill/SKILL.md": "", "flake.nix": `{ description = "A demo";
				outputs = { self, nixpkgs, flake-utils, flake-parts, systems }@inputs:
				let pkgs = import nixpkgs { system = builtins.currentSystem; }; in ` + strings.ReplaceAll(outputs, "BODY", body) + `; }`})
			testkit.Must(t, err)
			wantJSON(t, result, []any{result.Name, result.Description, result.Skills, result.Packages, recipeNames(result), result.Pos.File},
				`["demo", "A demo", ["<plugin>/skill"], ["<jq>"], ["jq"], "flake.nix"]`)
		})
	}
}

func TestContractFields(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ fields, want string }{
		{`needs = { stateDirs = [ ".config/a" ]; requiredEnv = [ "A" "A" ]; env = [ "B" ]; commands = [ "git" ]; };`,
			`[{"stateDirs": [".config/a"], "requiredEnv": ["A", "B"], "commands": ["git"]}, null, null, null]`},
		{`needs = [ "nodejs_24" pkgs.jq "TOKEN" ];`,
			`[{"stateDirs": null, "requiredEnv": ["TOKEN"], "commands": null}, ["<nodejs_24>", "<jq>"], null, null]`},
		{`skills = [ "${pkgs.runCommand "made" { } "mkdir $out"}/share/skill" ]; packages = [ (pkgs.python3.withPackages (p: [ p.requests ])) ];`,
			`[{"stateDirs": null, "requiredEnv": null, "commands": null}, ["<python3>", "<python3Packages.requests>"], ["<made>/share/skill"], null]`},
		{`plugins = [ { id = "a"; path = "${self}/a"; } { id = "off"; path = ./b; enabled = false; } ];`,
			`[{"stateDirs": null, "requiredEnv": null, "commands": null}, null, null, [{"ID": "a", "Dir": "<plugin>/a"}]]`},
	} {
		result, err := w.read(linux, plugin(c.fields))
		testkit.Must(t, err)
		wantJSON(t, result, []any{result.Needs, result.Packages, result.Skills, result.Native}, c.want)
	}
}

func TestByteOrderMarkAndCRLF(t *testing.T) {
	w := newWorld(t)
	files := withPackage("pkgs.writeText \"a\" ''\n  one\n  two\n''")
	files["flake.nix"] = "\ufeff" + strings.ReplaceAll(files["flake.nix"], "\n", "\r\n")
	result, err := w.read(linux, files)
	testkit.Must(t, err)
	wantJSON(t, result, firstRecipe(result).Text, `{"text": "one\ntwo\n"}`)
}

func TestOtherSystems(t *testing.T) {
	const download = `pkgs.fetchurl { url = "https://example.org/a"; hash = "` + someSRI + `"; }`
	w := newWorld(t)
	for name, outputs := range map[string]string{
		"null":           `{ openclawPlugin = s: if s == "aarch64-darwin" then { } else null; }`,
		"current system": `{ openclawPlugin = if builtins.currentSystem == "aarch64-darwin" then { } else null; }`,
		"keyed":          `{ openclawPlugin.aarch64-darwin = { }; }`,
		"no package":     `{ packages.aarch64-darwin.a = pkgs.jq; openclawPlugin = s: { packages = [ self.packages.${s}.a ]; }; }`,
		"meta.platforms": `{ openclawPlugin.packages = pkgs.runCommand "a" { meta.platforms = with nixpkgs.lib; intersectLists platforms.darwin platforms.aarch64; } ""; }`,
		"fixed system":   `{ openclawPlugin.packages = pkgs.runCommand "a" { src = ` + download + `; } ""; }`,
	} {
		t.Run(name, func(t *testing.T) {
			files := fileMap{"flake.nix": `{ outputs = { self, nixpkgs }: let pkgs = nixpkgs.legacyPackages.aarch64-darwin; in ` + outputs + `; }`}
			_, err := w.in(t).read(mac, files)
			testkit.Must(t, err)
			_, err = w.read(linux, files)
			testkit.WantError(t, err, "not available for x86_64-linux, only for aarch64-darwin\n", "flake.nix line 1")
		})
	}
}

func TestNoContract(t *testing.T) {
	w := newWorld(t)
	const unlocked = `{ inputs.kit.url = "github:a/kit"; outputs = { kit, ... }: kit.make ./.; }`
	for _, flake := range []string{`{ outputs = _: { packages = throw "unused"; }; }`, unlocked} {
		if _, err := w.read(linux, fileMap{"flake.nix": flake}); !errors.Is(err, ErrNoContract) {
			t.Errorf("%s: got %v", flake, err)
		}
	}
	_, err := w.read(linux, fileMap{"flake.nix": unlocked, "nix/plugin.nix": "{ openclawPlugin = { }; }"})
	testkit.WantError(t, err, "is not locked")
}

func TestDefaultPackage(t *testing.T) {
	w := newWorld(t)
	read := func(outputs string) (*Result, error) {
		dir := w.tree("plugin", fileMap{"flake.nix": `{ outputs = { nixpkgs, ... }:
			let tool = nixpkgs.legacyPackages.x86_64-linux.buildGoModule { pname = "tool"; version = "2"; src = ./.; }; in ` + outputs + `; }`})
		return DefaultPackage(t.Context(), dir, "", w.options(linux))
	}
	for _, outputs := range []string{`{ packages.x86_64-linux.default = tool; }`, `{ defaultPackage.x86_64-linux = tool; }`} {
		result, err := read(outputs)
		testkit.Must(t, err)
		wantJSON(t, result, []any{result.Name, result.Version, result.Packages}, `["tool", "2", ["<tool>"]]`)
	}
	for _, outputs := range []string{`{ }`, `{ packages.x86_64-linux.other = tool; }`, `{ packages.aarch64-darwin.default = tool; }`} {
		if _, err := read(outputs); !errors.Is(err, ErrNoPackage) {
			t.Errorf("%s: got %v", outputs, err)
		}
	}
}
