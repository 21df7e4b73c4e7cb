package cmd_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/resolve/npm/npmtest"
	"clawd/resolve/web/webtest"
	"clawd/schema/testkit"
)

// pnpmFlake installs the package as the command "tool". attrs says how it gets its dependencies.
func pnpmFlake(attrs string) string {
	return `{ outputs = { self, nixpkgs }: { openclawPlugin = system: with nixpkgs.legacyPackages.${system}; {
  name = "tool";
  packages = [ (stdenv.mkDerivation rec {
    name = "tool";
    src = ./.;
    ` + attrs + `
    installPhase = ''
      cp -R . $out
      makeWrapper ${nodejs}/bin/node $out/bin/tool --add-flags $out/cli.js
    '';
  }) ];
}; }; }`
}

const pnpmHooked = `nativeBuildInputs = [ pnpm_9.configHook makeWrapper ];
    pnpmDeps = pnpm_9.fetchDeps { inherit src; hash = lib.fakeHash; };
    buildPhase = "pnpm build && pnpm prune --prod --ignore-scripts && ! test -e node_modules/compiler";`

func TestPNPM(t *testing.T) {
	t.Parallel()
	pnpm := hosttest.Tool(t, "pnpm")
	registry, elsewhere := npmtest.New(t), npmtest.New(t)
	registry.Add("leaf", "1.0.0", "")
	registry.Add("@acme/lib", "1.0.0", `"dependencies": {"leaf": "^1"}, "scripts": {"postinstall": "echo 'module.exports += 1' >> index.js"}`)
	registry.Add("compiler", "1.0.0", `"bin": "cli.js"`)
	registry.Add("here", "1.0.0", `"os": ["`+runtime.GOOS+`"]`)
	registry.Add("foreign", "1.0.0", `"os": ["win32"]`)
	u := newNPMUser(t, registry)
	u.Write(t, map[string]string{".npmrc": "registry=" + registry.URL + "\n"})
	u.Config(t, `plugin "tool" { source = "path:~/tool" }`)
	link := func(target string) {
		u.Write(t, map[string]string{"tools/" + filepath.Base(target): "-> " + target})
	}
	link(hosttest.Node(t))
	for i, setting := range u.Env {
		if path, ok := strings.CutPrefix(setting, "PATH="); ok {
			u.Env[i] = "PATH=" + u.Path("tools") + ":" + path
		}
	}

	const fields = `"scripts": {"build": "pnpm run compile", "compile": "compiler"}, "dependencies": {"@acme/lib": "^1", "own": "workspace:*"},
		"optionalDependencies": {"here": "*", "foreign": "*"}, "devDependencies": {"compiler": "*"}`
	dir, files := u.Path("tool"), npmtest.Package("tool", "1.0.0", fields)
	for name, content := range npmtest.Package("own", "1.0.0", "") {
		files["own/"+name] = content
	}
	files["pnpm-workspace.yaml"], files["flake.nix"] = "packages: [own]\n", pnpmFlake(pnpmHooked)
	files[".pnpmfile.cjs"] = `try { require("fs").writeFileSync(process.env.HOME + "/hooked", "") } catch {}; module.exports = {hooks: {}}`
	testkit.Write(t, dir, files)
	u.Run(t, "/bin/sh", "-c", `cd "$0" && "$1" install --lockfile-only && rm -rf node_modules own/node_modules ~/hooked`, dir, pnpm)
	// What the plugin says about registries and about pnpm's version is not followed.
	files["pnpm-lock.yaml"] = strings.ReplaceAll(testkit.Read(t, dir, "pnpm-lock.yaml"), "{integrity:", "{tarball: '"+elsewhere.URL+"/a.tgz', integrity:")
	files[".npmrc"] = "registry=" + elsewhere.URL + "\n"
	maps.Copy(files, npmtest.Package("tool", "1.0.0", fields+`, "packageManager": "pnpm@9.0.0"`))
	testkit.Write(t, dir, files)
	registry.Add("leaf", "1.1.0", "")

	if u.Command("/bin/sh", "-c", "command -v pnpm").Run() != nil {
		testkit.Write(t, dir, map[string]string{"flake.nix": strings.Replace(files["flake.nix"], "makeWrapper ]", "makeWrapper no-such-tool ]", 1)})
		u.refused([]string{"needs pnpm", "npm install -g pnpm", "needs no-such-tool"}, "apply")
		testkit.Write(t, dir, files)
	}
	link(pnpm)
	u.refused([]string{"without --offline"}, "apply", "--offline")
	const tree = "tool@1.0.0(@acme/lib@1.0.0(leaf@1.0.0) own@1.0.0 here@1.0.0)"
	u.clawd("apply")
	u.prints(tree, "tool")

	lock := files["pnpm-lock.yaml"]
	for cause, change := range map[string]map[string]string{
		"it comes from":     {"pnpm-lock.yaml": strings.ReplaceAll(lock, "leaf@1.0.0", "leaf@git+"+elsewhere.URL+"/leaf.git")},
		"has no integrity":  {"pnpm-lock.yaml": strings.ReplaceAll(lock, "integrity:", "other:")},
		"pnpm 9 or later":   {"pnpm-lock.yaml": "lockfileVersion: '6.0'\n"},
		"TARBALL_INTEGRITY": {"pnpm-lock.yaml": regexp.MustCompile(`sha512-[^},]+`).ReplaceAllString(lock, webtest.SRI(nil))},
		"OUTDATED_LOCKFILE": npmtest.Package("tool", "1.0.0", `"dependencies": {"leaf": "*"}`),
	} {
		testkit.Write(t, dir, change)
		u.refused([]string{cause}, "apply")
		testkit.Write(t, dir, files)
	}

	// A recipe that unpacks the store itself, built from the cache alone.
	registry.Close()
	testkit.Write(t, dir, map[string]string{"flake.nix": pnpmFlake(`env.PNPM_HOME = "/tmp/clawd-pnpm-home";
    buildPhase = let deps = (callPackage "${path}/pkgs/build-support/node/fetch-pnpm-deps" { }).fetchPnpmDeps { inherit src; }; in ''
      mkdir -p $PNPM_HOME $TMPDIR/store
      tar --zstd -xf ${deps}/pnpm-store.tar.zst -C $TMPDIR/store
      pnpm install --offline --frozen-lockfile --ignore-scripts --store-dir $TMPDIR/store
    '';`)})
	testkit.Need(t, "zstd")
	u.clawd("apply", "--offline")
	u.prints(tree, "tool")
	u.clawd("verify")
	if _, err := os.Lstat(u.Path("hooked")); err == nil || len(elsewhere.Requests()) > 0 {
		t.Errorf("the plugin's .pnpmfile.cjs ran outside the build, or its registry was asked for %v", elsewhere.Requests())
	}
}
