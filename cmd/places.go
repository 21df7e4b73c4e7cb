package cmd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"clawd/activate/hosts"
	"clawd/schema"
)

// errNoConfig is the cause of the error for a config that does not exist.
var errNoConfig = errors.New("no config")

func (a *app) checkHome() error {
	if !filepath.IsAbs(a.home) {
		return schema.Errorf("HOME is not set to an absolute path").Fixf("Set it to your home directory.")
	}
	a.home = filepath.Clean(a.home)
	return nil
}

// abs returns a path from the command line or the environment as an absolute one.
func (a *app) abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || rest[0] == '/') {
		return filepath.Join(a.home, rest)
	}
	abs, _ := filepath.Abs(path) // with no working directory, opening the path reports it
	return abs
}

func (a *app) xdg(variable, fallback string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "clawd")
	}
	return filepath.Join(a.home, fallback, "clawd")
}

func (a *app) clawdHome() string {
	if dir := os.Getenv("CLAWD_HOME"); dir != "" {
		return a.abs(dir)
	}
	return a.xdg("XDG_DATA_HOME", ".local/share")
}

func (a *app) hostEnv(system schema.System, current string) hosts.Env {
	return hosts.Env{Home: a.home, Getenv: os.Getenv, System: system, Current: current, ClawdHome: a.clawdHome()}
}

// namedConfig returns the config that the user named, or "".
func (a *app) namedConfig() string {
	path := a.configFlag
	if path == "" {
		path = os.Getenv("CLAWD_CONFIG")
	}
	if path == "" {
		return ""
	}
	path = a.abs(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, schema.ConfigName)
	}
	return path
}

// configLink returns where the config is, or would be made, before links are resolved.
func (a *app) configLink() string {
	if path := a.namedConfig(); path != "" {
		return path
	}
	if _, err := os.Lstat(schema.ConfigName); err == nil {
		return a.abs(schema.ConfigName)
	}
	return filepath.Join(a.xdg("XDG_CONFIG_HOME", ".config"), schema.ConfigName)
}

// configPath is configLink with links resolved, as far as the path exists.
func (a *app) configPath() string { return realPath(a.configLink()) }

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return real
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// readConfig returns the config's text. Where there is none, the error wraps errNoConfig.
func (a *app) readConfig(path string) ([]byte, error) {
	text, err := schema.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if target, err := os.Readlink(path); err == nil {
		return nil, schema.Errorf("the config %s is a link to %s, which does not exist", a.ui.Path(path), target).Fixf("Mend or remove the link.")
	}
	problem := schema.Errorf("there is no config at %s", a.ui.Path(path)).Fixf("Check the path, or create it with `clawd init`.")
	if a.namedConfig() == "" {
		problem = schema.Errorf("there is no %s here or in %s", schema.ConfigName, a.ui.Path(filepath.Dir(path))).
			Fixf("Start one with `clawd add <plugin>` or `clawd init`, or name yours with --config.")
	}
	problem.Err = errNoConfig
	return nil, problem
}

func (a *app) parseConfig(path string, text []byte, system schema.System) (*schema.Config, error) {
	return schema.ParseConfig(path, text, schema.ConfigOptions{Home: a.home, System: system})
}

// loadConfig reads the config for this machine.
func (a *app) loadConfig() (*schema.Config, error) {
	path := a.configPath()
	text, err := a.readConfig(path)
	if err != nil {
		return nil, err
	}
	return a.parseConfig(path, text, schema.ThisSystem())
}

// readLock returns a lockfile and its text, which is nil if there is none.
func readLock(path string) (*schema.Lock, []byte, error) {
	text, err := schema.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &schema.Lock{Version: schema.LockVersion}, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	lock, err := schema.ParseLock(path, text)
	return lock, text, err
}

// findPlugin returns the block of a plugin that the user named.
func findPlugin(cfg *schema.Config, name string) (*schema.PluginConfig, error) {
	var names []string
	for i, p := range cfg.Plugins {
		if p.Name == name {
			return &cfg.Plugins[i], nil
		}
		names = append(names, p.Name)
	}
	err := schema.Errorf("the config has no plugin %q", name).At(schema.Pos{File: cfg.Path})
	if near := schema.Nearest(name, names); near != "" {
		return nil, err.Fixf("Did you mean %q?", near)
	}
	return nil, err.Fixf("`clawd list` shows those that it has.")
}
