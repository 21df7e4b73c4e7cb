package schema

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	maxProblems  = 100 // reported for one file
	maxNesting   = 64
	maxOperators = 20_000
)

// hclFile reads values out of a config, and gathers every problem on the way.
type hclFile struct {
	path     string
	text     []byte
	vars     *hcl.EvalContext
	private  map[int]bool // lines that may hold a secret, and so are never quoted
	problems []*Error
}

func (f *hclFile) pos(r hcl.Range) Pos {
	pos := linePos(f.path, f.text, r.Start.Line, r.Start.Byte)
	if f.private[pos.Line] {
		pos.Text = ""
	}
	return pos
}

func (f *hclFile) fail(r hcl.Range, err error) {
	if len(f.problems) < maxProblems {
		f.problems = append(f.problems, Problems(err)[0].At(f.pos(r)))
	}
}

// check records err, if there is one, and reports whether all is well.
func (f *hclFile) check(r hcl.Range, err error) bool {
	if err != nil {
		f.fail(r, err)
	}
	return err == nil
}

func (f *hclFile) diagnose(diags hcl.Diagnostics) bool {
	for _, d := range diags {
		r := hcl.Range{Start: hcl.InitialPos}
		if d.Subject != nil {
			r = *d.Subject
		}
		problem := &Error{Summary: strings.ToLower(d.Summary[:1]) + d.Summary[1:], Fix: d.Detail}
		if d.Summary == "Unknown variable" { // its name may be a secret that lacks its quotes
			problem.Fix = "Put text in double quotes. The only variables are os and arch."
		}
		if char, _ := utf8.DecodeRune(r.SliceBytes(f.text)); d.Summary == "Invalid character" && !unicode.IsPrint(char) {
			// It cannot be seen in the quoted line, and the errors that follow from it would hide it.
			f.fail(r, Errorf("the config has the invisible character %U in column %d", char, r.Start.Column).
				Fixf("Replace it with a plain space. Text copied from a web page or a terminal often has these."))
			break
		}
		f.fail(r, problem)
	}
	return len(diags) == 0
}

func (f *hclFile) parse() *hclsyntax.Body {
	if !f.checkNesting() {
		return nil
	}
	file, diags := hclsyntax.ParseConfig(f.text, f.path, hcl.InitialPos)
	if f.diagnose(diags) {
		return file.Body.(*hclsyntax.Body)
	}
	for _, problem := range f.problems { // with no syntax tree, only its words tell what a line holds
		if line := strings.ToLower(problem.Pos.Text); soundsSecret(line) || strings.Contains(line, "env") {
			problem.Pos.Text = ""
		}
	}
	return nil
}

// checkNesting keeps the recursive parser within its stack. A short file whose
// brackets look shallow cannot exhaust it, and is spared the second lexing.
func (f *hclFile) checkNesting() bool {
	depth, deepest := 0, 0
	for _, c := range f.text {
		switch c {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth = max(0, depth-1)
		}
	}
	if deepest <= maxNesting && len(f.text) <= maxOperators {
		return true
	}
	tokens, _ := hclsyntax.LexConfig(f.text, f.path, hcl.InitialPos)
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl:
			operators++ // a chain of indexes or directives nests too
			depth++
		case hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenDot,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			operators++
		}
		if depth > maxNesting || operators > maxOperators {
			f.fail(token.Range, Errorf("the config nests more than %d deep, or has more than %d operators", maxNesting, maxOperators).
				Fixf("Write it more simply."))
			return false
		}
	}
	return true
}

// attributes returns the values of a body's attributes. Those that are null are
// left out, and those that are unknown or do not evaluate are reported.
func (f *hclFile) attributes(body *hclsyntax.Body, where string, known, blocks []string) []attribute {
	var attrs []attribute
	for _, a := range body.Attributes {
		switch {
		case slices.Contains(blocks, a.Name):
			f.fail(a.NameRange, Errorf("%s is a block, not an attribute", a.Name).Fixf(`Write it as: %s "name" { … }`, a.Name))
		case !slices.Contains(known, a.Name):
			f.fail(a.NameRange, Errorf("%s has no attribute %q", where, a.Name).Fixf("%s", didYouMean(a.Name, slices.Concat(known, blocks))))
		case f.diagnose(hclsyntax.VisitAll(a.Expr, checkExpression)):
			if value, diags := a.Expr.Value(f.vars); f.diagnose(diags) && !value.IsNull() {
				attrs = append(attrs, attribute{a, value})
			}
		}
	}
	slices.SortFunc(attrs, func(a, b attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
	for _, b := range body.Blocks {
		switch {
		case slices.Contains(blocks, b.Type):
		case slices.Contains(known, b.Type):
			f.fail(b.TypeRange, Errorf("%s is an attribute, not a block", b.Type).Fixf("Write it as: %s = { … }", b.Type))
		default:
			f.fail(b.TypeRange, Errorf("%s has no block %q", where, b.Type).Fixf("%s", didYouMean(b.Type, slices.Concat(blocks, known))))
		}
	}
	return attrs
}

// checkExpression refuses what could cost far more than its length, and a key
// given twice, of which HCL would silently keep the last.
func checkExpression(node hclsyntax.Node) (diags hcl.Diagnostics) {
	refuse := func(r hcl.Range, summary, fix string) {
		diags = append(diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fix, Subject: &r})
	}
	switch e := node.(type) {
	case *hclsyntax.ForExpr:
		refuse(e.OpenRange, "a config cannot have a for expression", "Write the items out.")
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.Number && e.Val.IsKnown() {
			if exp := e.Val.AsBigFloat().MantExp(nil); exp > 1024 || exp < -1024 || e.Val.AsBigFloat().IsInf() {
				refuse(e.SrcRange, "the number is out of range", "Put it in quotes if it is text.")
			}
		}
	case *hclsyntax.ObjectConsExpr:
		seen := map[string]bool{}
		for _, item := range e.Items {
			key := hcl.ExprAsKeyword(item.KeyExpr)
			if wrapped, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr); ok {
				if quoted, ok := wrapped.Wrapped.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
					if literal := quoted.Parts[0].(*hclsyntax.LiteralValueExpr).Val; literal.Type() == cty.String {
						key = literal.AsString()
					}
				}
			}
			if key != "" && seen[key] {
				refuse(item.KeyExpr.Range(), `key "`+key+`" is set twice`, "Keep one of them.")
			}
			seen[key] = true
		}
	}
	return diags
}
