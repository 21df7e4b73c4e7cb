package flake

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func TestModelParses(t *testing.T) {
	for name, parse := range modelFiles() {
		if parse() == nil {
			t.Errorf("%s does not parse", name)
		}
	}
}

func TestLib(t *testing.T) {
	var claims strings.Builder
	for line := range strings.Lines(testkit.Read(t, "testdata/lib.txt")) {
		if strings.HasPrefix(line, "(") {
			fmt.Fprintf(&claims, "assert %s;\n", strings.TrimSpace(line))
		}
	}
	result, err := newWorld(t).read(mac, plugin("name = with lib;\n"+claims.String()+`"true";`, fileMap{"data.json": `{"a": 1}`, "data.toml": "a = 1\n"}))
	if err != nil {
		t.Fatal(err, "\n", schema.Problems(err)[0].Pos.Text)
	}
	wantJSON(t, result, result.Name, `"true"`)
}

// A file set, once turned into Keep, must cover exactly the files that set algebra gives.
func TestFileSetsAgreeWithSets(t *testing.T) {
	all := []string{"a/a/x", "a/a/y", "a/a.b", "a/x", "a-b/x", "b/a/x", "x"}
	places := append([]string{"a", "a/a", "a-b", "b"}, all...)
	covers := func(place, file string) bool { return file == place || strings.HasPrefix(file, place+"/") }
	random := rand.New(rand.NewPCG(1, 2))
	var generate func(depth int) (string, func(string) bool)
	generate = func(depth int) (string, func(string) bool) {
		if depth == 0 {
			place := places[random.IntN(len(places))]
			return "./" + place, func(file string) bool { return covers(place, file) }
		}
		x, inX := generate(depth - 1)
		y, inY := generate(random.IntN(depth))
		op := []string{"union", "union", "intersection", "difference"}[random.IntN(4)]
		return "(" + op + " " + x + " " + y + ")", func(file string) bool {
			return map[string]bool{"union": inX(file) || inY(file), "intersection": inX(file) && inY(file), "difference": inX(file) && !inY(file)}[op]
		}
	}

	files, sets := fileMap{}, []func(string) bool{}
	for _, name := range all {
		files[name] = ""
	}
	var packages []string
	for i := range 200 {
		expr, in := generate(3)
		sets = append(sets, in)
		packages = append(packages, fmt.Sprintf(`(pkgs.runCommand "p%d" { src = toSource { root = ./.; fileset = %s; }; } "")`, i, expr))
	}
	result, err := newWorld(t).read(linux, plugin("packages = with lib.fileset; [ "+strings.Join(packages, "\n")+" ];", files))
	testkit.Must(t, err)
	for i, in := range sets {
		id, _, _ := result.Packages[i].Out()
		keep := result.Recipes[id].Phases.Keep
		for _, file := range all {
			if slices.ContainsFunc(keep, func(place string) bool { return covers(place, file) }) != in(file) {
				t.Fatalf("%s keeps %q, which is wrong about %s", packages[i], keep, file)
			}
		}
	}
}
