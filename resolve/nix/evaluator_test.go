package nix_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"clawd/resolve/nix"
	"clawd/schema"
	"clawd/schema/testkit"
)

func wantJSON(t *testing.T, e *nix.Evaluator, src, want string) {
	t.Helper()
	if got, err := evalJSON(e, src, "/f.nix"); err != nil || got != want {
		t.Errorf("%s\ngot %s, %v\nwant %s", src, got, err, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	e := nix.New(t.Context(), nix.Options{})
	wantJSON(t, e, "\ufeff# note\r\n[ ''\r\n  a\r\n  b\r\n'' \"c\r\nd\" ]\r\n", `["a\nb\n","c\nd"]`)
	wantJSON(t, e, "builtins.fromJSON \"\ufeff[1]\"", `[1]`)
}

func TestErrorPositions(t *testing.T) {
	dir := realTempDir(t)
	testkit.Write(t, dir, map[string]string{
		"model.nix":  "{\n  get = set: set.wanted;\n  where = _: builtins.where 0;\n}",
		"broken.nix": "{\n  a = ;\n}",
	})
	var e *nix.Evaluator
	var where schema.Pos
	e = nix.New(t.Context(), nix.Options{
		FS:       diskFS{},
		Display:  func(path string) string { return strings.TrimPrefix(path, dir+"/") },
		Internal: func(file string) bool { return strings.HasSuffix(file, "/model.nix") },
		Builtins: map[string]nix.Value{"where": nix.Func("where", 1, func([]nix.Value) (nix.Value, error) {
			where = e.Pos()
			return nil, errors.New("refused")
		})},
	})
	at := func(line int, text string) schema.Pos { return schema.Pos{File: "flake.nix", Line: line, Text: text} }
	for src, want := range map[string]schema.Pos{
		"let\n  a = 1 / 0;\nin a":                    at(2, "  a = 1 / 0;"),
		"\ufeff[\r\n\r\n nope\r\n]":                  at(3, " nope"),
		"let f =\n{ a }: a;\nin f { }":               at(2, "{ a }: a;"),
		"with import ./model.nix;\nget { }":          at(2, "get { }"),
		"with import ./model.nix;\n\nwhere 1 + 2":    at(3, "where 1 + 2"),
		"import ./broken.nix":                        {File: "broken.nix", Line: 2, Text: "  a = ;"},
		"1 +\n" + strings.Repeat("é", 500) + "\n+ 2": at(2, strings.Repeat("é", 200)+"…"),
	} {
		_, err := e.Eval(src, dir+"/flake.nix")
		if problem, ok := errors.AsType[*schema.Error](err); !ok || problem.Pos != want {
			t.Errorf("%s\ngot %#v, want an error at %#v", src, err, want)
		}
	}
	if want := at(3, "where 1 + 2"); where != want {
		t.Errorf("Pos is %#v, want %#v", where, want)
	}

	v, err := e.Eval("import ./model.nix // {\n  own = 1;\n}", dir+"/flake.nix")
	testkit.Must(t, err)
	if set := v.(*nix.Attrs); set.PosOf("own") != at(2, "  own = 1;") || set.PosOf("get") != (schema.Pos{}) {
		t.Errorf("PosOf gives %#v and %#v", set.PosOf("own"), set.PosOf("get"))
	}
}

func TestOpenSets(t *testing.T) {
	pkgs := nix.NewAttrs(map[string]nix.Value{"real": "real"}).WithFallback(func(name string) (nix.Value, bool) {
		return "any " + name, name != "absent"
	})
	e := nix.New(t.Context(), nix.Options{Builtins: map[string]nix.Value{"pkgs": pkgs}})
	for src, want := range map[string]string{
		`[ pkgs.real pkgs.jq (pkgs.absent or 1) (pkgs ? jq) (pkgs ? absent) ]`:   `["real","any jq",1,true,false]`,
		`[ (pkgs // { a = 1; }).jq ({ } // pkgs).jq (removeAttrs pkgs [ ]).jq ]`: `["any jq","any jq","any jq"]`,
		`{ inherit (pkgs) jq; }`:                                 `{"jq":"any jq"}`,
		`with { a = 1; }; with pkgs; with { b = 2; }; [ a b c ]`: `[1,2,"any c"]`,
		`({ jq, flag ? 1, ... }: [ jq flag ]) pkgs`:              `["any jq",1]`,
		`builtins.attrNames pkgs`:                                `["real"]`,
	} {
		wantJSON(t, e, "let inherit (builtins) pkgs; in "+src, want)
	}
}

func TestHostValues(t *testing.T) {
	var e *nix.Evaluator
	computed := 0
	e = nix.New(t.Context(), nix.Options{Builtins: map[string]nix.Value{
		"once": nix.Lazy(func() (nix.Value, error) { computed++; return int64(2), nil }),
		"derivation": nix.Func("derivation", 3, func(args []nix.Value) (nix.Value, error) {
			return e.Call(args[0], args[1])
		}),
		"findFile": nix.Func("findFile", 2, func(args []nix.Value) (nix.Value, error) { return args[1], nil }),
	}})
	wantJSON(t, e, `[ (derivation (x: x * __once) builtins.once (abort "unused")) <nixpkgs> ]`, `[4,"nixpkgs"]`)
	wantJSON(t, e, `(builtins.tryEval (derivation throw "x" 0)).success`, `false`)
	if computed != 1 {
		t.Errorf("a lazy value was computed %d times", computed)
	}
	for src, kind := range map[string]error{`throw "x"`: nix.ErrThrown, `{ }.a`: nix.ErrMissing, `fetchGit 1`: nix.ErrUnsupported} {
		if _, err := e.Eval(src, "/f.nix"); !errors.Is(err, kind) {
			t.Errorf("%s gives %v, want %v", src, err, kind)
		}
	}
}

func TestFailedValueFailsTheSameWayAgain(t *testing.T) {
	e := nix.New(t.Context(), nix.Options{})
	v, err := e.Eval(`rec { a = b; b = 1 / 0; }`, "/f.nix")
	testkit.Must(t, err)
	for range 2 {
		_, err := e.ToGo(v)
		testkit.WantError(t, err, "division by zero")
	}
}

func TestFileIsSharedAmongEvaluators(t *testing.T) {
	file, err := nix.Parse(`rec { a = { inherit (builtins) currentSystem; }; b = a.currentSystem + toString __curPos.line; }.b`, "/f.nix")
	testkit.Must(t, err)
	var group sync.WaitGroup
	for _, system := range schema.Systems() {
		group.Go(func() {
			v, err := nix.New(t.Context(), nix.Options{System: string(system)}).Run(file)
			if err != nil || v != string(system)+"1" {
				t.Errorf("got %v, %v for %s", v, err, system)
			}
		})
	}
	group.Wait()
}
