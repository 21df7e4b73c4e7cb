package nix_test

import (
	"path/filepath"
	"strings"
	"testing"

	"clawd/resolve/nix"
	"clawd/schema/testkit"
)

// example is a case from testdata/*.txt. There, an expression is followed by
// " ==> " and the rest of the line: JSON, or "error: " and a part of the message.
type example struct{ src, want string }

func examples(t testing.TB, names ...string) []example {
	var all []example
	for _, name := range names {
		for rest := testkit.Read(t, "testdata", name+".txt"); strings.Contains(rest, "==> "); {
			var ex example
			ex.src, rest, _ = strings.Cut(rest, "==> ")
			ex.want, rest, _ = strings.Cut(rest, "\n")
			all = append(all, ex)
		}
	}
	return all
}

func exampleDir(t *testing.T) string {
	dir := realTempDir(t)
	testkit.Write(t, dir, map[string]string{
		"lib/default.nix": "{ double = x: 2 * x; note = builtins.readFile ./note.txt; }",
		"lib/note.txt":    "hello\r\n",
		"lib/sub/x.nix":   "x + 1",
		"lib/alias":       "-> note.txt",
		"linked.nix":      "-> lib/default.nix",
		"linked":          "-> lib",
		"loop.nix":        "import ./loop.nix",
	})
	return dir
}

func TestExamples(t *testing.T) {
	file := filepath.Join(exampleDir(t), "case.nix")
	for _, ex := range examples(t, "syntax", "builtins", "own") {
		got, err := evalJSON(nix.New(t.Context(), nix.Options{FS: diskFS{}, System: "aarch64-darwin"}), ex.src, file)
		if part, fails := strings.CutPrefix(ex.want, "error: "); fails {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s\ngot %s, %v\nwant an error with %q", ex.src, got, err, part)
			}
		} else if err != nil || !sameJSON(got, ex.want) {
			t.Errorf("%s\ngot %s, %v\nwant %s", ex.src, got, err, ex.want)
		}
	}
}

func TestNixAgreesWithExamples(t *testing.T) {
	all := examples(t, "syntax", "builtins")
	var sources []string
	for _, ex := range all {
		sources = append(sources, ex.src)
	}
	for i, answer := range askNix(t, exampleDir(t), sources) {
		if fails := strings.HasPrefix(all[i].want, "error: "); fails != (answer == "") || !fails && !sameJSON(answer, all[i].want) {
			t.Errorf("%s\nNix gives %q\nwant %s", all[i].src, answer, all[i].want)
		}
	}
}
