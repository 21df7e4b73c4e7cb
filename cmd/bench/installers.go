package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"clawd/resolve/nix/nixtest"
	"clawd/schema"
)

// installer is clawd or Nix, with a list of plugins and a machine of its own.
type installer interface {
	// reset gives it a new, empty machine. The list stays, and so does the lockfile if keepLock is set.
	reset(keepLock bool)
	lock() *exec.Cmd
	update(names ...string) *exec.Cmd
	apply() *exec.Cmd
	rollback() *exec.Cmd
	// live returns the folders in which an agent finds the commands and the skills.
	live() (bin, skills string)
}

// machine is a folder with the list in "config", and a new home for each reset.
// The old homes stay: ext4 is slow to hand out inodes that were freed moments ago.
type machine struct {
	dir, home string
}

func (m *machine) renew(lockfile string, keepLock bool) {
	m.home = get(os.MkdirTemp(m.dir, "home-"))
	if !keepLock {
		must(os.RemoveAll(filepath.Join(m.dir, "config", lockfile)))
	}
	settle()
}

type clawd struct {
	machine
	binary string
	env    []string
}

func (b *bench) newClawd(sources []source, more string) *clawd {
	c := &clawd{machine: machine{dir: get(os.MkdirTemp(b.dir, "clawd-"))}, binary: b.clawd}
	var config strings.Builder
	for _, s := range sources {
		fmt.Fprintf(&config, "plugin %q {\n  source = %q\n%s}\n\n", s.name, s.url, s.extra)
	}
	write(c.dir, map[string]string{"config/clawd.hcl": config.String() + more})
	c.reset(false)
	return c
}

func (c *clawd) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.binary, args...)
	cmd.Dir = filepath.Join(c.dir, "config")
	cmd.Env = append([]string{"HOME=" + c.home, "PATH=" + c.home + "/.local/bin:/usr/local/bin:/usr/bin:/bin"}, c.env...)
	return cmd
}

func (c *clawd) reset(keepLock bool) { c.renew(schema.LockName, keepLock) }
func (c *clawd) lock() *exec.Cmd     { return c.command("lock") }
func (c *clawd) apply() *exec.Cmd    { return c.command("apply") }
func (c *clawd) rollback() *exec.Cmd { return c.command("rollback") }

func (c *clawd) update(names ...string) *exec.Cmd {
	return c.command(append([]string{"lock", "update"}, names...)...)
}

func (c *clawd) live() (bin, skills string) { return c.home + "/.local/bin", c.home + "/clawd/skills" }

// nix installs the plugins as the inputs of a flake, with the least work that
// Nix can be asked for: no nixpkgs, and one derivation that runs three programs.
type nix struct {
	machine
	*nixtest.Nix
}

func (b *bench) newNix(sources []source) *nix {
	n := &nix{machine: machine{dir: get(os.MkdirTemp(b.dir, "nix-"))}}
	var inputs strings.Builder
	for _, s := range sources {
		fmt.Fprintf(&inputs, "  inputs.%s = { url = %q; flake = false; };\n", s.name, s.url)
	}
	write(n.dir, map[string]string{"config/flake.nix": fmt.Sprintf(`{
%s  outputs = inputs: let
    all = dir: toString (map (name: "${inputs.${name}}/${dir}/${name}") (builtins.attrNames (removeAttrs inputs [ "self" ])));
  in {
    packages.%s.default = derivation {
      name = "plugins";
      system = "%[2]s";
      builder = "/bin/sh";
      PATH = "/usr/bin:/bin";
      passAsFile = [ "script" ];
      script = "mkdir -p $out/bin $out/skills; ln -s ${all "bin"} $out/bin; ln -s ${all "skills"} $out/skills";
      args = [ "-c" ". $scriptPath" ];
    };
  };
}`, &inputs, schema.ThisSystem())})
	n.reset(false)
	return n
}

func (n *nix) command(args ...string) *exec.Cmd {
	cmd := n.Command(context.Background(), "nix", args...)
	cmd.Dir = filepath.Join(n.dir, "config")
	return cmd
}

func (n *nix) reset(keepLock bool) {
	n.renew("flake.lock", keepLock)
	n.Nix = get(nixtest.Setup(n.home))
}

func (n *nix) lock() *exec.Cmd { return n.command("flake", "lock") }

func (n *nix) update(names ...string) *exec.Cmd {
	if len(names) == 0 {
		return n.command("flake", "update", "--refresh")
	}
	return n.command("flake", "lock", "--refresh", "--update-input", names[0])
}

func (n *nix) apply() *exec.Cmd {
	return n.command("build", "--no-link", "--profile", n.home+"/profile")
}

func (n *nix) rollback() *exec.Cmd {
	return n.command("profile", "rollback", "--profile", n.home+"/profile")
}

func (n *nix) live() (bin, skills string) { return n.home + "/profile/bin", n.home + "/profile/skills" }

// checkSame stops the run unless each installer has every plugin's command and
// skill, byte for byte as published: version 1, but for the first plugin.
func checkSame(sources []source, firstVersion int, installers ...installer) {
	for _, in := range installers {
		bin, skills := in.live()
		for i, s := range sources {
			version := 1
			if i == 0 {
				version = firstVersion
			}
			said := output(exec.Command(filepath.Join(bin, s.name)))
			skill := string(get(os.ReadFile(filepath.Join(skills, s.name, "SKILL.md"))))
			if said != fmt.Sprint(s.name, " ", version) || skill != skillText(s.name, version) {
				must(fmt.Errorf("%T did not install version %d of %s: its command says %q", in, version, s.name, said))
			}
		}
	}
}
