package contract

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"clawd/schema"
)

var exportsRegister = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bexports(\.register|\[["']register["']\])\s*=|\bmodule\.exports\s*=\s*\{(?s:.*)\bregister\b|` +
		`\b(module\.exports|exports\.default)\s*=\s*(register\b|(async\s+)?(function\s*\w*\s*)?\(?\s*registry\b|(async\s+)?function\s+register\b)|` +
		`\bexport\s+(function\s+|const\s+|\{[^}]*\b)register\b`)
})

// toolFiles returns the ClusterSpace tool files at the top of a folder: those that export register and use a registry.
func (r *reader) toolFiles(dir string) (files []string) {
	for _, entry := range r.list(dir) {
		name := entry.Name()
		if !isJavaScript(name) || name[0] == '.' || slices.Contains([]string{".test", ".spec", ".config", ".min"}, path.Ext(strings.TrimSuffix(name, path.Ext(name)))) {
			continue
		}
		data, err := r.text(join(dir, name))
		text := string(schema.Text(data))
		if err != nil && r.holeAt(join(dir, name)) != nil ||
			(strings.Contains(text, ".register(") || strings.Contains(text, "registry")) && exportsRegister().MatchString(text) {
			files = append(files, join(dir, name))
		}
	}
	return files
}

// addTools adds a tool file, or those in a folder.
func (r *reader) addTools(rel string) error {
	files := []string{rel}
	if r.is(isDir, rel) {
		if files = r.toolFiles(rel); files == nil {
			return schema.Errorf("%s has no JavaScript file that exports register", rel).Fixf("Name the tool files one by one.")
		}
	}
	for _, file := range files {
		real, err := r.file(file)
		if err != nil {
			return err
		}
		if !isJavaScript(real) {
			return schema.Errorf("tool file %s is not JavaScript", file).Fixf("Name a .js file that exports register(registry).")
		}
		tool, err := r.withModules(real)
		if err != nil {
			return err
		}
		if !slices.Contains(r.c.Tools, tool) {
			r.c.Tools = append(r.c.Tools, tool)
		}
	}
	return nil
}
