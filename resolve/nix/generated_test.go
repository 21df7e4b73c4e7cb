package nix_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"clawd/resolve/nix"
)

// grammar maps a letter to the forms that %letter expands to. The first form of
// each is a leaf. Operators come without parentheses, so precedence decides what
// an expression means, and whether it means anything.
type grammar map[byte][]string

func expressions() grammar {
	return grammar{
		'E': {"%I", "%B", "%S", "%L", "%A", "[ (%I) (%S) ]", "builtins.tryEval (%I)", "builtins.toJSON (%A)", "builtins.typeOf (%E)"},
		'i': {"0", "1", "2", "7", "x", "y"},
		'n': {"a", "b", "c", `"a"`, "a.b", "b.c"},
		'I': {
			"%i", "%I + %I", "%I - %I", "%I * %i", "%I / %I", "- %I", "(%I)", "%I -%i", "(if %B then %I else %I)",
			"(let x = %I; z = %I; in %I)", "(let inherit x; y = %I; in %I)", "(with { x = %I; w = %I; }; w + %I)", "(x: %I) (%I)",
			"({ x ? %I, ... }@s: %I) (%A)", "builtins.length (%L)", "builtins.stringLength (%S)", "(%A).%n or %i", "(assert %B; %I)",
			"builtins.foldl' (x: y: %I) %i (%L)", "builtins.compareVersions %V %V", "builtins.floor (1.5 * %i)", "(%L) == [ ] -> %i",
		},
		'B': {
			"true", "false", "%B && %B", "%B || %B", "%B -> %B", "!%B", "(%B)", "%I < %I", "%I >= %I", "%I == %I", "%B != %B",
			"%S <= %S", "%L < %L", "%A == %A", "%L == %L", "%A ? %n", "builtins.elem (%I) (%L)", "builtins.any (x: %B) (%L)",
		},
		's': {`""`, `"a"`, `"ab"`, `"b c"`, `"aab"`, `"$"`, `"\n"`},
		'S': {
			"%s", "%S + %S", `"<${%S}>"`, "toString (%I)", "toString [ (%L) %i (%B) (%L) ]", "builtins.substring %i %i (%S)",
			"builtins.replaceStrings [ %s %s ] [ %s %s ] (%S)", "builtins.concatStringsSep %s (builtins.attrNames (%A))", "''%T''", `"%Q"`,
		},
		'L': {
			"[ %i %i ]", "[ ]", "[ (%I) ]", "%L ++ %L", "map (x: %I) (%L)", "builtins.filter (y: %B) (%L)", "builtins.genList (x: %I) %i",
			"builtins.sort builtins.lessThan (%L)", "builtins.concatMap (x: %L) (%L)", "builtins.tail (%L)",
		},
		'A': {
			"{ a = %i; }", "{ }", "{ %D %D }", "rec { x = %I; %D %D }", "%A // %A", "removeAttrs (%A) [ %s ]", "builtins.intersectAttrs (%A) (%A)",
			"builtins.mapAttrs (n: v: [ n v ]) (%A)", "builtins.zipAttrsWith (_: v: v) [ (%A) (%A) ]", "builtins.groupBy toString (%L)",
		},
		'D': {"%n = %i;", "%n = %I;", "${%s + %s} = %I;", "d.${%S} = %i;", "inherit y;", "inherit ({ c = %I; }) c;", "e = %A;"},

		// The insides of strings, versions and regular expressions.
		't': {"a", " ", "  ", "\n", "\n  ", "\n    ", "\t", "$", "' ", "'''", "''$", `''\n`, `''\ `, "${%s}", `\`, "{"},
		'T': {"%t%t%t", "%T%T"},
		'q': {"a", "$", "$$", `\$`, `\\`, `\"`, "{", "${%s}", `\n`, "''", "\n"},
		'Q': {"%q%q", "%Q%Q"},
		'v': {"1", "2", "10", "01", ".", ".", "-", "pre", "a", "rc", "+", "20240101120000"},
		'V': {`"%v%v%v%v"`},
		'r': {"a", "b", ".", "[ab]", "[^a]", "[[:alpha:]]", "\\\\.", "c"},
		'R': {"%r", "%r*", "%r+", "%r?", "%r{1,2}", "%R%R", "%R%R", "(%r+)", "(%r)?", "(%r|%r)", "^%r", "%r$"},
		'w': {"a", "b", "ab", ".", "c", "", `\n`},
		'M': {`builtins.match "%R" "%w%w"`, `builtins.match "(.*)%R(.*)" "%w%w%w%w"`, `builtins.split "%r%R" "%w%w%w%w%w"`},
		'X': {"''%T''", "''\n%T''", `"%Q"`, "builtins.compareVersions %V %V", "builtins.splitVersion %V"},
	}
}

func (g grammar) expand(random *rand.Rand, form string, depth int) string {
	before, after, found := strings.Cut(form, "%")
	if !found {
		return form
	}
	forms := g[after[0]]
	if isWord := after[0] >= 'a'; depth <= 0 && !isWord {
		forms = forms[:1]
	}
	return before + g.expand(random, forms[random.IntN(len(forms))], depth-1) + g.expand(random, after[1:], depth)
}

func TestNixAgreesOnGeneratedExpressions(t *testing.T) {
	const count = 3000
	g, random := expressions(), rand.New(rand.NewPCG(1, 2))
	sources := make([]string, count)
	for i := range sources {
		sources[i] = g.expand(random, "let x = 3; y = -2; in "+[]string{"%E", "%E", "%E", "%X", "%M"}[i%5], 3+i%3)
	}
	dir, values := realTempDir(t), 0
	for i, answer := range askNix(t, dir, sources) {
		got, err := evalJSON(nix.New(t.Context(), nix.Options{}), sources[i], filepath.Join(dir, "case.nix"))
		if !sameJSON(got, answer) {
			t.Errorf("%s\ngot %s, %v\nNix gives %q", sources[i], got, err, answer)
		}
		if err == nil {
			values++
		}
	}
	if values < count/2 || values == count {
		t.Errorf("%d of %d expressions have a value; the generator should yield mostly values, and some errors", values, count)
	}
}
