package stdenv

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"clawd/build/system"
	"clawd/generations/tree"
	"clawd/schema"
)

// PackageJSON is what a build reads from package.json.
type PackageJSON struct {
	Name                 string
	Bin                  any // a path, or paths by command
	Engines              any
	Workspaces           any
	Dependencies         map[string]any
	OptionalDependencies map[string]any
	PeerDependencies     map[string]any
	DevDependencies      map[string]any
}

// ReadPackageJSON reads dir/package.json, which must lie in dir.
func ReadPackageJSON(dir string) (pkg PackageJSON, err error) {
	file, err := tree.Resolve(dir, "package.json")
	if err != nil {
		return pkg, schema.Errorf("cannot read package.json: %w", err)
	}
	data, err := schema.ReadFile(file)
	if err != nil {
		return pkg, err
	}
	// npm passes over a field of the wrong type, such as an empty list of dependencies.
	if err := json.Unmarshal(schema.Text(data), &pkg); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return pkg, schema.Errorf("package.json is not valid JSON: %w", err)
	}
	return pkg, nil
}

// NodeCommands puts the commands of the package in dir into bin. Those written
// in JavaScript run with the given node, or the one on PATH once that is gone.
func NodeCommands(dir, bin, node string) error {
	pkg, err := ReadPackageJSON(dir)
	if err != nil {
		return err
	}
	commands, _ := pkg.Bin.(map[string]any)
	if file, ok := pkg.Bin.(string); ok {
		commands = map[string]any{pkg.Name: file}
	}
	for name, value := range commands {
		rel, _ := value.(string)
		name = path.Base(name)
		if err := schema.CheckName("command", name); err != nil {
			return err
		}
		file, err := tree.Resolve(dir, path.Clean(rel))
		if err != nil {
			return schema.Errorf("package.json gives the command %q as %q, which is not a file in the package", name, rel).
				Fixf("If a script builds that file, the package needs a \"build\" script that does.")
		}
		if err := os.Chmod(file, 0o755); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(bin, name), []byte(launcher(file, node)), 0o755); err != nil {
			return err
		}
	}
	return nil
}

func launcher(file, node string) string {
	interpreter, ext := filepath.Base(system.Interpreter(file)), filepath.Ext(file)
	if interpreter != "node" && (interpreter != "." || ext != ".js" && ext != ".mjs" && ext != ".cjs") {
		return fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", schema.ShellQuote(file))
	}
	var words string
	for _, word := range append(nodeOptions(file), file) {
		words += " " + schema.ShellQuote(word)
	}
	return fmt.Sprintf("#!/bin/sh\n[ -x %[1]s ] || exec node%[2]s \"$@\"\nexec %[1]s%[2]s \"$@\"\n", schema.ShellQuote(node), words)
}

// nodeOptions returns the options in a first line such as "#!/usr/bin/env -S node --no-warnings".
func nodeOptions(file string) []string {
	words := strings.Fields(system.FirstLine(file))
	for i, word := range words {
		if strings.HasPrefix(words[0], "#!") && filepath.Base(word) == "node" {
			return words[i+1:]
		}
	}
	return nil
}
