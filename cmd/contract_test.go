package cmd_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clawd/cmd/clawdtest"
	"clawd/resolve/nix/nixtest"
	"clawd/schema/testkit"
)

func TestContracts(t *testing.T) { testscript.Run(t, clawdtest.Scripts(t, "testdata/contract")) }

func TestPythonFlakes(t *testing.T) {
	if exec.Command("/usr/bin/python3", "-c", "import setuptools, wheel, pip").Run() != nil {
		testkit.Missing(t, "the system's Python, with pip, setuptools and wheel")
	}
	testscript.Run(t, clawdtest.Scripts(t, "testdata/contract/python"))
}

// nixPlugin is a flake that only Nix can build: it calls derivation itself, and one of its skills is in the output.
func nixPlugin(version string) map[string]string {
	return map[string]string{
		"skills/greet/SKILL.md": "---\nname: greet\ndescription: Greet " + version + ".\n---\n",
		"greet.sh":              "#!/bin/sh\necho greet " + version + " \"$GREETING\"\n",
		"flake.nix": `{ outputs = { self }: { openclawPlugin = system:
  let greet = derivation {
    name = "greet-` + version + `"; inherit system; builder = "/bin/sh"; PATH = "/usr/bin:/bin";
    args = [ "-ec" "install -D ${./greet.sh} $out/bin/greet; mkdir $out/made; echo Made ` + version + ` >$out/made/SKILL.md" ];
  };
  in { name = "greet"; packages = [ greet ]; skills = [ ./skills/greet "${greet}/made" ]; needs.requiredEnv = [ "GREETING" ]; };
}; }`,
	}
}

func TestNixBuilder(t *testing.T) {
	nix, u := nixtest.New(t), clawdtest.NewUser(t)
	testkit.Must(t, os.MkdirAll(u.Path(".local/bin"), 0o755))
	tools := t.TempDir()
	for _, name := range []string{"nix", "nix-store"} {
		testkit.Must(t, os.Symlink(testkit.Need(t, name), filepath.Join(tools, name)))
	}
	withPath := func(dirs string) { u.Env = append(u.Env, "PATH="+u.Path(".local/bin")+":"+dirs) }
	u.Env = append(u.Env, nix.Env...)
	withPath(tools + ":/usr/bin:/bin")
	config := func(more string) {
		u.Config(t, "host \"claude\" {}\nplugin \"greet\" {\n source = \"github:acme/greet\"\n env = { GREETING = \"hi\" }\n"+more+"}\n")
	}
	refused := func(want ...string) {
		t.Helper()
		out, err := u.Command("clawd", "apply").CombinedOutput()
		if err == nil {
			t.Fatalf("apply succeeded:\n%s", out)
		}
		testkit.WantError(t, errors.New(string(out)), want...)
	}
	live := func(version string) {
		t.Helper()
		got := u.Run(t, "greet") + testkit.Read(t, u.Path(".claude/skills/greet/SKILL.md")) + testkit.Read(t, u.Path(".claude/skills/made/SKILL.md"))
		for _, want := range []string{"greet " + version + " hi", "Greet " + version, "Made " + version} {
			if !strings.Contains(got, want) {
				t.Fatalf("%q lacks %q", got, want)
			}
		}
	}
	// kept runs Nix's collector, and returns the versions that it spared.
	kept := func(want string) {
		t.Helper()
		if out, err := nix.Command(t.Context(), "nix-store", "--gc").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		got := ""
		for _, version := range []string{"1", "2"} {
			if found, _ := filepath.Glob(filepath.Join(nix.Dir, "store", "*-greet-"+version)); found != nil {
				got += version
			}
		}
		if got != want {
			t.Fatalf("Nix kept the versions %q, want %q", got, want)
		}
	}

	u.Publish(t, "greet", nixPlugin("1"))
	config("")
	refused("flake.nix line 2", `builder = "nix"`)
	config(`builder = "nix"` + "\n")
	withPath(t.TempDir())
	refused("nix", "Install")
	withPath(tools + ":/usr/bin:/bin")
	u.Run(t, "clawd", "apply")
	live("1")

	u.Publish(t, "greet", nixPlugin("2"))
	u.Run(t, "clawd", "apply")
	live("1")
	u.Run(t, "clawd", "lock", "update")
	u.Run(t, "clawd", "apply")
	kept("12")
	live("2")

	broken := nixPlugin("3")
	broken["flake.nix"] = strings.Replace(broken["flake.nix"], "install -D", "echo out of ink; false; install -D", 1)
	lock := testkit.Read(t, u.Path(".config/clawd/clawd.lock"))
	u.Publish(t, "greet", broken)
	u.Run(t, "clawd", "lock", "update")
	refused("out of ink", "Nothing was changed")
	live("2")
	u.Write(t, map[string]string{".config/clawd/clawd.lock": lock})

	// Neither an apply with nothing to do nor a rollback needs Nix or the server.
	u.Git.Close()
	withPath(t.TempDir())
	u.Run(t, "clawd", "apply")
	u.Run(t, "clawd", "rollback")
	live("1")
	u.Run(t, "clawd", "rollback", "2")
	u.Run(t, "clawd", "gc", "--keep", "1")
	kept("2")
	live("2")
	u.Run(t, "clawd", "verify")
	u.Run(t, "clawd", "uninstall", "--yes")
	kept("")
}
