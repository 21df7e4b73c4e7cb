package flake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/schema"
	"clawd/schema/testkit"
)

const (
	linux   schema.System = "x86_64-linux"
	mac     schema.System = "aarch64-darwin"
	commitA               = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	commitB               = "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
	someSRI               = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
)

type fileMap = map[string]string

// world is a store, and the remote trees that a flake may ask for.
type world struct {
	t       *testing.T
	store   *store.Store
	trees   int
	remotes map[string]fileMap // by commit
	fetched []schema.Source
}

func newWorld(t *testing.T) *world {
	t.Helper()
	st, err := store.Open(t.Context(), t.TempDir(), store.Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = st.Close() })
	return &world{t: t, store: st, remotes: map[string]fileMap{}}
}

// in returns the same world for a subtest.
func (w *world) in(t *testing.T) *world {
	w.t, w.fetched = t, nil
	return w
}

func (w *world) tree(name string, files fileMap) schema.Path {
	w.t.Helper()
	w.trees++
	entry := store.Name(name, fmt.Sprint(w.trees))
	_, err := w.store.Build(w.t.Context(), entry, func(dir string) (store.Info, error) {
		testkit.Write(w.t, dir, files)
		return store.Info{}, nil
	})
	testkit.Must(w.t, err)
	return schema.TreePath(string(entry))
}

func (w *world) options(system schema.System) Options {
	return Options{Store: w.store, System: system, Fetch: func(_ context.Context, src schema.Source) (schema.Path, error) {
		w.fetched = append(w.fetched, src)
		files, ok := w.remotes[src.Rev]
		if !ok {
			return "", schema.Errorf("%s was not found", src.URL)
		}
		return w.tree("remote", files), nil
	}}
}

func (w *world) read(system schema.System, files fileMap) (*Result, error) {
	return Read(w.t.Context(), w.tree("plugin", files), commitA, w.options(system))
}

// plugin makes a flake whose contract has the given fields, which start on line 3.
func plugin(fields string, more ...fileMap) fileMap {
	files := fileMap{"flake.nix": `{ outputs = { self, nixpkgs }: {
  openclawPlugin = system: let pkgs = nixpkgs.legacyPackages.${system}; inherit (pkgs) lib; in {
` + fields + "\n}; }; }"}
	for _, m := range more {
		maps.Copy(files, m)
	}
	return files
}

// withPackage makes a flake with one package, on line 3.
func withPackage(expr string, more ...fileMap) fileMap {
	return plugin("packages = [ ("+expr+") ];", more...)
}

// readable returns a value as JSON, with <name> for the path of each tree and output.
func readable(result *Result, v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	text := regexp.MustCompile(schema.StoreRoot+`[0-9a-f]{32}-([a-z]+)`).ReplaceAllString(out.String(), "<$1>")
	for id, recipe := range result.Recipes {
		text = strings.ReplaceAll(text, string(schema.OutPath(id)), "<"+recipe.Name+">")
	}
	return strings.TrimSpace(strings.ReplaceAll(text, schema.SelfOut, "<self>"))
}

func wantJSON(t *testing.T, result *Result, got any, want string) {
	t.Helper()
	var gotValue, wantValue any
	text := readable(result, got)
	testkit.Must(t, json.Unmarshal([]byte(text), &gotValue))
	testkit.Must(t, json.Unmarshal([]byte(want), &wantValue))
	if !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func firstRecipe(result *Result) schema.Recipe {
	id, _, _ := result.Packages[0].Out()
	return result.Recipes[id]
}

func recipeNames(result *Result) []string {
	var names []string
	for _, recipe := range result.Recipes {
		names = append(names, recipe.Name)
	}
	slices.Sort(names)
	return names
}
