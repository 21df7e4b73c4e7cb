package npm

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"clawd/resolve/proc"
	"clawd/schema"
)

var (
	variablePattern = lazy(`\$\{(\w+)\??\}`)
	cachePattern    = lazy(`(?m)^\s*cache\s*=\s*["']?(.*?)["']?\s*$`)
)

type userSettings struct {
	env   []string
	cache string // "" unless the user has one already
}

// readUserSettings reads the files itself, as `npm config` would create the cache that it is asked about.
func readUserSettings() userSettings {
	env := append(proc.NetworkEnv(), proc.Keep("PATH", "HOME", "TMPDIR", "PREFIX", "NPM_TOKEN", "NODE_AUTH_TOKEN",
		// What the shims of version managers need to find Node.
		"XDG_CONFIG_HOME", "XDG_DATA_HOME", "VOLTA_HOME", "NODENV_ROOT", "NODENV_VERSION",
		"ASDF_DIR", "ASDF_DATA_DIR", "ASDF_NODEJS_VERSION", "MISE_DATA_DIR", "MISE_NODE_VERSION")...)
	config := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok {
			env, config[key] = append(env, pair), value
		}
	}

	home := os.Getenv("HOME")
	cache := config["cache"]
	for _, file := range []string{cmp.Or(config["userconfig"], filepath.Join(home, ".npmrc")), config["globalconfig"]} {
		data, _ := schema.ReadFile(file) // most users have none
		text := string(schema.Text(data))
		for _, match := range variablePattern().FindAllStringSubmatch(text, -1) {
			env = append(env, proc.Keep(match[1])...)
		}
		if match := cachePattern().FindStringSubmatch(text); match != nil {
			cache = cmp.Or(cache, os.ExpandEnv(match[1]))
		}
	}
	cache = cmp.Or(cache, "~/.npm")
	if rest, ok := strings.CutPrefix(cache, "~/"); ok {
		cache = filepath.Join(home, rest)
	}
	if _, err := os.Stat(filepath.Join(cache, "_cacache")); err != nil || !filepath.IsAbs(cache) {
		cache = ""
	}
	return userSettings{env: env, cache: cache}
}
