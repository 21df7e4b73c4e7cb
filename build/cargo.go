package build

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/schema"
)

// probeRust asks rustc for its sysroot, which sees through rustup and every other version manager.
func probeRust(ctx context.Context, t *tool) bool {
	sysroot, err := system.Ask(ctx, []string{"RUSTUP_AUTO_INSTALL=0"}, t.path, "--print", "sysroot")
	if err != nil {
		return false
	}
	if path, ok := system.Find("rustc", []string{filepath.Join(sysroot, "bin")}); ok {
		t.path = path
	}
	t.version = system.Version(ctx, t.path)
	return true
}

// rustVersion returns the rust-version of dir's package or workspace.
func rustVersion(dir string) string {
	type pkg struct {
		RustVersion any `toml:"rust-version"`
	}
	var manifest struct {
		Package   pkg
		Workspace struct{ Package pkg }
	}
	_, _ = toml.Decode(readManifest(dir, "Cargo.toml"), &manifest) // Cargo reports a broken one
	own, _ := manifest.Package.RustVersion.(string)
	shared, _ := manifest.Workspace.Package.RustVersion.(string)
	return cmp.Or(own, shared)
}

// cargo builds from crates vendored into the build folder, so that a build.rs
// never sees the user's Cargo home with its tokens and shared cache.
func (j *job) cargo(ctx context.Context) error {
	b := j.n.Phases.Cargo
	flags := slices.Clone(b.Flags)
	if len(b.Features) > 0 {
		flags = append(flags, "--features="+strings.Join(b.Features, ","))
	}
	if b.NoDefaultFeatures {
		flags = append(flags, "--no-default-features")
	}
	profile := cmp.Or(j.n.env["cargoBuildType"], j.n.env["buildType"], "release")
	if profile == "debug" {
		profile = "dev"
	}
	maps.Copy(j.vars, map[string]string{
		"_builder": "cargo", "_cargoDir": cmp.Or(b.Subdir, b.Root), "_cargoProfile": profile,
		"_cargoFlags": j.expand(j.n, strings.Join(flags, " "), j.alias), "CARGO_HOME": filepath.Join(j.temp, "cargo"),
		"CARGO_NET_OFFLINE": "true", "CARGO_INCREMENTAL": "0",
	})
	root, err := j.unpack(ctx)
	if err != nil {
		return err
	}
	dir, err := j.confined(filepath.Join(root, j.n.manifestDir()))
	if err != nil {
		return err
	}
	if !hasFile(dir, "Cargo.lock") && b.Subdir != "" {
		if dir, err = j.confined(filepath.Join(root, b.Subdir)); err != nil {
			return err
		}
	}
	if !hasFile(dir, "Cargo.lock") {
		return schema.Errorf("%s has no Cargo.lock, so its dependencies are not pinned", j.n.label()).
			Fixf("Run `cargo generate-lockfile` in the plugin's source, and commit the result.")
	}
	if err := j.detach(dir, "Cargo.toml", "Cargo.lock"); err != nil {
		return err
	}
	if err := j.checkManifest(ctx, j.n, dir); err != nil {
		return err
	}
	if err := j.vendorCrates(ctx, dir); err != nil {
		return err
	}
	return j.shell(ctx, stdenv.Rest, root)
}

// vendorCrates runs Cargo from the root folder, where it does not read the
// plugin's .cargo/config.toml, which could name programs to run.
func (j *job) vendorCrates(ctx context.Context, dir string) error {
	own := j.vars["CARGO_HOME"]
	if err := os.Mkdir(own, 0o755); err != nil {
		return err
	}
	j.write = append(j.write, own)
	if !strings.Contains(readManifest(dir, "Cargo.lock"), "\nsource = ") || strings.Contains(readManifest(dir, ".cargo/config.toml"), "vendored-sources") {
		return nil // no dependency is elsewhere
	}
	cache, _ := j.userCache(os.Getenv("CARGO_HOME"), filepath.Join(home(), ".cargo"), "cargo")
	args := []string{"--locked", "--respect-source-config",
		"--manifest-path", filepath.Join(dir, "Cargo.toml"), filepath.Join(own, "vendor")}
	if j.opt.Offline {
		args = append(args, "--offline")
	}
	var config bytes.Buffer
	if err := j.fetch(ctx, "/", []string{"CARGO_HOME=" + cache, "RUSTC=" + j.tool("rustc").path}, &config, "cargo", "vendor", args...); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(own, "config.toml"), config.Bytes(), 0o644)
}
