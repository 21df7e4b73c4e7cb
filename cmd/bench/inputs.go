package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// source is a plugin in a config.
type source struct{ name, url, extra string }

func skillText(name string, version int) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Use %[1]s, version %d.\n---\n\n%s", name, version, strings.Repeat("Run the command and read what it prints.\n", 40))
}

// pluginFiles returns a small plugin with a command and a skill, under dir.
func pluginFiles(dir, name string, version int) map[string]string {
	return map[string]string{
		dir + "plugin.json":                  fmt.Sprintf(`{"name": %q, "skills": ["./skills/%[1]s"], "bin": {%[1]q: "./bin/%[1]s"}}`, name),
		dir + "bin/" + name:                  fmt.Sprintf("#!/bin/sh\necho %s %d\n", name, version),
		dir + "skills/" + name + "/SKILL.md": skillText(name, version),
		dir + "README.md":                    "# " + name + "\n",
	}
}

// flakeFiles returns the same plugin with a flake for its contract.
func flakeFiles(_, name string, version int) map[string]string {
	return map[string]string{
		"flake.nix": strings.ReplaceAll(fmt.Sprintf(`{
  inputs.nixpkgs.url = "github:NixOS/nixpkgs";
  inputs.flake-utils.url = "github:numtide/flake-utils";
  outputs = { self, nixpkgs, flake-utils }:
    flake-utils.lib.eachDefaultSystem (system:
      let pkgs = import nixpkgs { inherit system; };
      in { packages.default = pkgs.writeShellScriptBin "NAME" "echo NAME %d"; })
    // { openclawPlugin = system: {
      name = "NAME";
      skills = [ ./skills/NAME ];
      packages = [ self.packages.${system}.default ];
      needs = { stateDirs = [ ]; requiredEnv = [ ]; };
    }; };
}`, version), "NAME", name),
		"skills/" + name + "/SKILL.md": skillText(name, version),
	}
}

// publish makes n repositories, named after prefix.
func (b *bench) publish(prefix string, n int, files func(dir, name string, version int) map[string]string) []source {
	sources := make([]source, n)
	var group errgroup.Group
	group.SetLimit(4)
	for i := range sources {
		name := fmt.Sprintf("%s%04d", prefix, i)
		sources[i] = b.source(name)
		group.Go(func() error {
			_, err := b.server.Commit(name, files("", name, 1))
			return err
		})
	}
	must(group.Wait())
	return sources
}

func (b *bench) source(repo string) source {
	return source{name: repo, url: "git+" + b.server.URL + "/" + repo + "?ref=main"}
}

// publishLarge makes a plugin whose repository also has files of half-compressible text, packed as a server keeps it.
func (b *bench) publishLarge(name string, files, size int) source {
	dir := filepath.Join(b.dir, name+"-files")
	write(dir, pluginFiles("", name, 1))
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, size)
	for i := range files {
		for j := range data {
			data[j] = "etaoin shrdlu\ncm"[random.IntN(16)]
		}
		write(dir, map[string]string{fmt.Sprintf("data/%02d/%05d.txt", i%50, i): string(data)})
	}
	get(b.server.CommitDir(name, dir))
	get(b.server.Git(name, "repack", "-adq", "--window=0"))
	must(os.RemoveAll(dir))
	return b.source(name)
}

func write(dir string, files map[string]string) {
	for name, text := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), mode))
	}
}

// counter returns 2, 3, 4 and so on: the next version of something.
func counter() func() int {
	var mu sync.Mutex
	n := 1
	return func() int {
		mu.Lock()
		defer mu.Unlock()
		n++
		return n
	}
}
