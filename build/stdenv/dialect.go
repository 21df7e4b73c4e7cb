package stdenv

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Recipes are written for bash. Where the interpreter would quietly read a
// script in another way, the script is rewritten or refused.

// translate returns a script that does in the interpreter what text does in bash.
func translate(text string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", fmt.Errorf("the script has a syntax error at line %w", err)
	}
	for node := range syntax.Preorder(file) {
		if unsupported(node) {
			return "", errUnsupported(text[node.Pos().Offset():node.End().Offset()])
		}
	}
	for _, node := range slices.Collect(syntax.Preorder(file)) {
		rewrite(node)
	}
	var out strings.Builder
	err = syntax.NewPrinter().Print(&out, file)
	return out.String(), err
}

func errUnsupported(what string) error {
	return fmt.Errorf("clawd's shell does not support `%s`; run that part with `bash -c`, or set builder = \"nix\"", what)
}

func unsupported(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.ParamExp: // ${!name:-default}, ${name/#start/…} and ${name/%end/…}
		if n.Repl != nil && !n.Repl.All && n.Repl.Orig != nil && len(n.Repl.Orig.Parts) > 0 {
			if lit, ok := n.Repl.Orig.Parts[0].(*syntax.Lit); ok && strings.IndexAny(lit.Value, "#%") == 0 {
				return true
			}
		}
		return n.Excl && (n.Exp != nil || n.Repl != nil || n.Slice != nil)
	case *syntax.Redirect:
		return n.N != nil && !slices.Contains([]string{"0", "1", "2"}, n.N.Value)
	case *syntax.CallExpr:
		return slices.ContainsFunc(n.Args, hasExtGlob)
	case *syntax.WordIter:
		return slices.ContainsFunc(n.Items, hasExtGlob)
	case *syntax.DeclClause:
		return n.Variant.Value == "export" && len(n.Args) > 0 && n.Args[0].Name == nil && n.Args[0].Value.Lit() == "-f"
	}
	return false
}

func hasExtGlob(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, ok := part.(*syntax.ExtGlob); return ok })
}

func rewrite(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.File:
		ignoreStatuses(n.Stmts)
	case *syntax.Block:
		ignoreStatuses(n.Stmts)
	case *syntax.Subshell:
		ignoreStatuses(n.Stmts)
	case *syntax.CmdSubst:
		ignoreStatuses(n.Stmts)
	case *syntax.CaseItem:
		ignoreStatuses(n.Stmts)
	case *syntax.IfClause:
		ignoreStatuses(n.Then)
		allowFailures(n.Cond...)
	case *syntax.ForClause:
		ignoreStatuses(append(slices.Clip(n.Do), command(":")))
	case *syntax.WhileClause:
		ignoreStatuses(append(slices.Clip(n.Do), command(":")))
		allowFailures(n.Cond...)
	case *syntax.BinaryCmd:
		if n.Op == syntax.AndStmt || n.Op == syntax.OrStmt {
			allowFailures(n.X)
		} else if len(bodies(n.Y)) > 0 { // the end of a pipeline keeps its variables and its folder to itself
			n.Y = &syntax.Stmt{Position: n.Y.Pos(), Cmd: &syntax.Subshell{Lparen: n.Y.Pos(), Rparen: n.Y.End(), Stmts: []*syntax.Stmt{n.Y}}}
		}
	case *syntax.Redirect:
		if n.Op == syntax.RdrClob {
			n.Op = syntax.RdrOut
		}
	case *syntax.Assign:
		if n.Value != nil {
			n.Value.Parts = quoteEscapes(n.Value.Parts)
		}
	}
}

func command(words ...string) *syntax.Stmt {
	call := &syntax.CallExpr{}
	for _, word := range words {
		call.Args = append(call.Args, &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: word}}})
	}
	return &syntax.Stmt{Cmd: call}
}

// bodies returns the lists of a compound command, one of which gives it its status.
func bodies(stmt *syntax.Stmt) (lists []*[]*syntax.Stmt) {
	switch c := stmt.Cmd.(type) {
	case *syntax.Block:
		lists = append(lists, &c.Stmts)
	case *syntax.ForClause:
		lists = append(lists, &c.Do)
	case *syntax.WhileClause:
		lists = append(lists, &c.Do)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			lists = append(lists, &c.Then)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			lists = append(lists, &item.Stmts)
		}
	}
	return lists
}

// ignoreStatuses keeps set -e from stopping after a compound command that ends in
// `test && action`, as bash does not. Each whose status nothing reads now ends in `:`.
func ignoreStatuses(list []*syntax.Stmt) {
	for i := 1; i < len(list); i++ {
		if readsStatus(list[i]) {
			continue
		}
		for _, body := range bodies(list[i-1]) {
			*body = append(*body, command(":"))
		}
	}
}

func readsStatus(stmt *syntax.Stmt) bool {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && slices.Contains([]string{"return", "exit"}, call.Args[0].Lit()) {
		return true
	}
	for node := range syntax.Preorder(stmt) {
		if param, ok := node.(*syntax.ParamExp); ok && param.Param != nil && param.Param.Value == "?" {
			return true
		}
	}
	return false
}

// allowFailures switches set -e off in the subshells whose status is tested.
func allowFailures(conditions ...*syntax.Stmt) {
	for _, stmt := range conditions {
		if subshell, ok := stmt.Cmd.(*syntax.Subshell); ok {
			subshell.Stmts = append([]*syntax.Stmt{command("set", "+e")}, subshell.Stmts...)
		}
	}
}

// quoteEscapes turns a\ b into a' 'b: in an assignment the interpreter would keep the backslash.
func quoteEscapes(parts []syntax.WordPart) (quoted []syntax.WordPart) {
	for _, part := range parts {
		lit, ok := part.(*syntax.Lit)
		for ok {
			before, after, _ := strings.Cut(lit.Value, `\`)
			if after == "" {
				break
			}
			var escaped syntax.WordPart = &syntax.SglQuoted{Value: after[:1]}
			if after[0] == '\'' {
				escaped = &syntax.DblQuoted{Parts: []syntax.WordPart{&syntax.Lit{Value: "'"}}}
			}
			quoted, lit.Value = append(quoted, &syntax.Lit{Value: before}, escaped), after[1:]
		}
		quoted = append(quoted, part)
	}
	return quoted
}
