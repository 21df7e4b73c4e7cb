package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"clawd/build/system"
	"clawd/generations/store"
	"clawd/resolve/npm"
	"clawd/schema"
)

// pnpmVars keep the sandboxed pnpm to its own version and to the store that was fetched.
// pnpm 11 changed the prefix of its variables.
func (j *job) pnpmVars() error {
	b, deps := j.n.Phases.PNPM, filepath.Join(j.work, "pnpm-deps")
	for name, value := range j.vars {
		j.vars[name] = strings.ReplaceAll(value, schema.PNPMDeps, deps)
	}
	var rc strings.Builder
	for name, value := range map[string]string{
		"manage_package_manager_versions": "false", "package_manager_strict": "false", "pm_on_fail": "ignore",
		"offline": "true", "update_notifier": "false", "verify_deps_before_run": "false",
		"trust_lockfile": "true", "minimum_release_age": "0", // either would ask the registry
		"store_dir": deps, "package_import_method": "clone-or-copy", "side_effects_cache": "false",
		"extend_node_path": "false", // or commands would go on looking for modules in the build folder, which anyone can make again
	} {
		j.vars["npm_config_"+name], j.vars["pnpm_config_"+name] = value, value
		fmt.Fprintf(&rc, "%s=%s\n", strings.ReplaceAll(name, "_", "-"), value)
	}
	maps.Copy(j.vars, map[string]string{
		"_pnpmDeps": deps, "_pnpmHook": switchValue(b.Hook), "_pnpmArchive": switchValue(b.Archive), "npm_config_nodedir": j.nodeDir(),
		"CI":              "true",           // it asks no question
		"XDG_RUNTIME_DIR": j.vars["TMPDIR"], // pnpm 12 would keep its locks in /tmp
	})
	if strings.Contains(system.Real(j.tool("pnpm").path), "/corepack/") { // a stand-in, which runs the user's default from its cache
		cache := cmp.Or(os.Getenv("COREPACK_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home(), ".cache")), "node", "corepack"))
		j.read = append(j.read, cache)
		maps.Copy(j.vars, map[string]string{"COREPACK_HOME": cache, "COREPACK_ENABLE_PROJECT_SPEC": "0", "COREPACK_DEFAULT_TO_LATEST": "0"})
	}
	// pnpm 10 drops a variable that is false before it runs a script, which may call pnpm again.
	config := filepath.Join(j.vars["HOME"], ".config")
	j.vars["XDG_CONFIG_HOME"] = config
	return errors.Join(os.MkdirAll(filepath.Join(config, "pnpm"), 0o755), os.WriteFile(filepath.Join(config, "pnpm", "rc"), []byte(rc.String()), 0o644))
}

// pnpmFetch gives the build a pnpm store with what the source's lockfile pins.
// It is a copy, so that no build can change what the next one gets.
func (j *job) pnpmFetch(ctx context.Context, root string) error {
	dir, err := j.confined(filepath.Join(root, j.n.env["pnpmRoot"]))
	if err != nil {
		return err
	}
	j.vars["_pnpmRoot"] = dir
	scratch := filepath.Join(j.temp, "pnpm")
	if err := npm.PNPMProject(dir, scratch); err != nil {
		return err
	}
	cache := j.opt.Store.CacheDir(filepath.Join("pnpm", string(store.Name(j.req.Plugin, j.req.Origin))))
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return err
	}
	lock, err := os.Open(cache)
	if err != nil {
		return err
	}
	defer lock.Close()
	_ = unix.Flock(int(lock.Fd()), unix.LOCK_EX) // where the file system has locks, no other fetch disturbs the copy

	args := []string{"--reporter=append-only", "--store-dir=" + cache,
		"--config.cache-dir=" + filepath.Join(scratch, "cache"), "--config.state-dir=" + filepath.Join(scratch, "state"),
		"--config.enable-global-virtual-store=false", "--config.fetch-retry-mintimeout=1000", "--config.fetch-retry-maxtimeout=2000"}
	env := []string{"CI=true"}
	if j.opt.Offline {
		args, env = append(args, "--offline"), append(env, "pnpm_config_trust_lockfile=true")
	}
	if err := j.fetch(ctx, scratch, env, nil, "pnpm", "install --frozen-lockfile --ignore-scripts --ignore-pnpmfile", args...); err != nil {
		return err
	}
	// pnpm lists there the projects that use a store, and each scratch project would stay listed.
	lists, _ := filepath.Glob(filepath.Join(cache, "*", "projects"))
	for _, list := range lists {
		_ = os.RemoveAll(list)
	}
	return os.CopyFS(j.vars["_pnpmDeps"], os.DirFS(cache))
}
