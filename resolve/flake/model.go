package flake

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"clawd/resolve/nix"
)

//go:embed model
var model embed.FS

// The evaluator sees the embedded folder at modelRoot.
const (
	virtualRoot = "/clawd/"
	modelRoot   = virtualRoot + "model/"
)

func inModel(file string) bool { return strings.HasPrefix(file, modelRoot) }

// fromModel reads an embedded file. The rest of nixpkgs exists, though not here, so it is refused and not reported absent.
func fromModel[T any](name string, read func(fs.FS, string) (T, error)) (T, error) {
	v, err := read(model, strings.TrimPrefix(name, virtualRoot))
	if err != nil {
		err = unmodelled("the file " + strings.TrimPrefix(name, modelRoot))
	}
	return v, err
}

// modelFiles maps each path that can be imported to its file, which is parsed when first used.
var modelFiles = sync.OnceValue(func() map[string]func() *nix.File {
	all := map[string]func() *nix.File{}
	_ = fs.WalkDir(model, ".", func(name string, entry fs.DirEntry, _ error) error { // an embedded folder cannot fail
		if entry.IsDir() {
			return nil
		}
		file := virtualRoot + name
		all[file] = sync.OnceValue(func() *nix.File {
			src, _ := model.ReadFile(name)
			parsed, _ := nix.Parse(string(src), file) // on nil the evaluator parses it again, and reports why
			return parsed
		})
		if entry.Name() == "default.nix" {
			all[path.Dir(file)] = all[file]
		}
		return nil
	})
	return all
})

func parsedModel(name string) *nix.File {
	if inModel(name) {
		if parse, ok := modelFiles()[name]; ok {
			return parse()
		}
	}
	return nil
}
