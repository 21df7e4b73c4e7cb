package nix_test

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"clawd/resolve/nix"
	"clawd/schema"
	"clawd/schema/testkit"
)

const runawayPrelude = `with builtins; let
  times = n: f: x: foldl' (x: _: f x) x (genList (i: i) n);
  double = n: times n (s: s + s);
  dag = times 60 (x: [ x x ]);
  forever = f: let go = n: if n == 0 then f n else seq (go (n - 1)) (go (n - 1)); in go 60;
  big = double 24 "a";
in `

func TestRunawaysEnd(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(128 << 20))
	deep := func(open, leaf, closer string) string {
		return strings.Repeat(open, 50_000) + leaf + strings.Repeat(closer, 50_000)
	}
	for name, src := range map[string]string{
		"recursion":        `let f = x: 1 + f x; in f 0`,
		"self application": `(x: x x) (x: x x)`,
		"functor":          `{ __functor = self: self; } 1`,
		"toString":         `toString { __toString = self: self; }`,
		"outPath":          `let a = { outPath = a; }; in "${a}"`,
		"through sort":     `let f = a: b: sort f [ 1 2 ]; in f 1 2`,
		"through tryEval":  `let f = x: tryEval (f x); in f 1`,
		"through a thunk":  `let f = x: head (map f [ x ]); in f 1`,
		"endless value":    `let f = x: { a = f x; }; in f 0`,
		"endless deepSeq":  `let f = x: [ (f x) ]; in deepSeq (f 0) 0`,
		"endless equality": `let f = x: [ (f x) ]; in f 0 == f 0`,
		"endless closure":  `genericClosure { startSet = [ { key = 0; } ]; operator = x: [ { key = x.key + 1; } ]; }`,
		"exponential time": `forever (x: x)`,
		"many throws":      `forever (_: tryEval (throw "x"))`,
		"string doubling":  `double 60 "a"`,
		"interpolation":    `times 60 (s: "${s}${s}") "a"`,
		"list doubling":    `times 60 (l: l ++ l) [ 1 ]`,
		"huge genList":     `genList (x: x) 9223372036854775807`,
		"large genList":    `genList (x: x) 10000000`,
		"replaceStrings":   `times 9 (s: replaceStrings [ "a" ] [ s ] s) "aa"`,
		"separator":        `concatStringsSep big (genList toString 1000)`,
		"toJSON of a DAG":  `toJSON (dag 1)`,
		"toJSON escapes":   `times 60 toJSON "\\"`,
		"toString of DAG":  `toString (dag [ ])`,
		"equal DAGs":       `dag 1 == dag 1`,
		"long comparisons": `let other = double 24 "a"; in forever (_: big == other)`,
		"long hashes":      `forever (_: hashString "sha512" big)`,
		"slow regex":       `match "(a*){500}b" big`,
		"quadratic split":  `split "a*b|a" big`,
		"huge regex":       `match (double 10 "a{1000}") ""`,
		"wide JSON":        `fromJSON "[${double 23 "{},"}1]"`,
		"deep TOML":        `fromTOML "a = ${double 18 "["}"`,
		"dotted TOML":      `fromTOML "${double 16 "a."}a = 1"`,
		"dense file":       "[" + strings.Repeat("{}", 4_000_000) + "]",
		"parentheses":      deep("(", "1", ")"),
		"lists":            deep("[", "", "]"),
		"sets":             deep("{a=", "1", ";}"),
		"functions":        deep("a: ", "1", ""),
		"strings":          deep(`"${`, "1", `}"`),
		"negations":        deep("!", "true", ""),
		"sums":             deep("1+", "1", ""),
		"updates":          deep("{}//", "{}", ""),
		"defaults":         deep("{}.a or ", "1", ""),
		"attribute paths":  "{" + deep("a.", "a", "") + "=1;}",
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := evalJSON(nix.New(t.Context(), nix.Options{}), runawayPrelude+src, "/f.nix")
			runtime.ReadMemStats(&after)
			if !errors.Is(err, nix.ErrLimit) {
				t.Fatalf("got %v, want a limit", err)
			}
			if mib := (after.TotalAlloc - before.TotalAlloc) >> 20; mib > 400 {
				t.Errorf("allocated %d MiB", mib)
			}
		})
	}
}

func TestFileSizeLimit(t *testing.T) {
	padding := strings.Repeat(" ", schema.MaxTextBytes-1)
	_, err := nix.New(t.Context(), nix.Options{}).Eval(padding+"1", "/f.nix")
	testkit.Must(t, err)
	_, err = nix.Parse(padding+"12", "/f.nix")
	testkit.WantError(t, err, "limit of 8 MiB", "/f.nix")
}

func TestStopsWhenContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := nix.Lazy(func() (nix.Value, error) { cancel(); return nil, nil })
	e := nix.New(ctx, nix.Options{Builtins: map[string]nix.Value{"stop": stop}})
	if _, err := e.Eval(runawayPrelude+"tryEval (forever (_: stop))", "/f.nix"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// FuzzEval checks that any text ends in a value, or in an error that says where.
func FuzzEval(f *testing.F) {
	for _, ex := range examples(f, "syntax", "builtins", "own") {
		f.Add(ex.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		if _, err := nix.New(t.Context(), nix.Options{}).Eval(src, "/f.nix"); err != nil {
			if problem, ok := errors.AsType[*schema.Error](err); !ok || problem.Pos.File != "/f.nix" || problem.Pos.Line < 1 {
				t.Fatalf("the error has no position: %v", err)
			}
			return
		}
		_, _ = evalJSON(nix.New(t.Context(), nix.Options{}), src, "/f.nix") // must not panic
	})
}
