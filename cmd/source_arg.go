package cmd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"clawd/schema"
	"clawd/schema/catalog"
)

// parsePluginArg reads a plugin as people name one on a command line: a source,
// a first-party name, a folder, owner/repo, or @scope/package. Its Name is a stand-in.
func (a *app) parsePluginArg(arg string) (schema.PluginConfig, error) {
	arg = strings.TrimSpace(arg)
	plugin := schema.PluginConfig{Enable: true}
	info, err := os.Stat(arg)
	isFolder := err == nil && info.IsDir()
	switch {
	case strings.Contains(arg, ":"):
	case arg == "" || !strings.ContainsAny(arg, "/~.") && !isFolder, isFirstParty(arg):
		entry, err := catalog.Find(arg)
		plugin.Name, plugin.FirstParty = entry.Name, true
		return plugin, err
	case isFolder || strings.ContainsAny(arg[:1], "./~"):
		arg = "path:" + arg
	case arg[0] == '@':
		arg = "npm:" + arg
	case strings.Contains(strings.Split(arg, "/")[0], "."):
		arg = "https://" + arg
	default:
		arg = "github:" + arg
	}
	if plugin.Source, err = schema.ParseSource(arg, a.abs("."), a.home); err != nil {
		return plugin, err
	}
	src := plugin.Source
	if _, err := os.Stat(src.Path); src.Kind == schema.PathSource && errors.Is(err, fs.ErrNotExist) {
		return plugin, schema.Errorf("the folder %s does not exist", a.ui.Path(src.Path)).Fixf("Correct the path, or start a plugin with `clawd new <name>`.")
	}
	plugin.Name = src.Name()
	return plugin, nil
}

func isFirstParty(name string) bool {
	_, err := catalog.Find(name)
	return err == nil
}

// spell returns a path as a config should have it: relative where the two lie
// together, so that they can move together, and else from the home directory.
func (a *app) spell(file, config string) string {
	dir := filepath.Dir(config)
	if rel, err := filepath.Rel(dir, realPath(file)); err == nil && filepath.IsLocal(rel) {
		return strings.TrimSuffix("./"+rel, "/.")
	}
	return schema.Tilde(file, a.home)
}

// fromConfig undoes spell.
func (a *app) fromConfig(spelled string) string {
	if strings.HasPrefix(spelled, ".") {
		return filepath.Join(filepath.Dir(a.configPath()), spelled)
	}
	return a.abs(spelled)
}
