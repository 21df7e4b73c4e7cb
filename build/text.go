package build

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clawd/build/system"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

func (p *plan) text(ctx context.Context, n *node) error {
	if err := p.refuseHoles(n, n.paths); err != nil {
		return err
	}
	const standIn = "/clawd/real-store"
	text := p.fixShebang(ctx, p.expand(n, p.nameInterpreters(n.Text.Text, n.Text.Path), standIn), standIn)
	data, err := relocate([]byte(text), n.Text.Path, standIn, p.opt.Store.Dir())
	if err != nil {
		return err
	}
	_, err = p.opt.Store.Write(ctx, n.entry, func(w *tree.Writer) (store.Info, error) {
		return store.Info{Refs: p.entries(n.paths)}, w.Bytes(cmp.Or(strings.TrimLeft(n.Text.Path, "/"), n.root()), n.Text.Exec, data)
	})
	return err
}

// nameInterpreters lets a shell script run the plugin's scripts that were
// committed from Windows, without the executable bit or with a BOM or CRLF.
func (p *plan) nameInterpreters(text, name string) string {
	if !isShell(text, name) || !strings.Contains(text, schema.StoreRoot) {
		return text
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), name)
	if err != nil {
		return text // its own shell may know better
	}
	var commands []*syntax.Word
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && call.Args[0].Lit() == "exec" {
			commands = append(commands, call.Args[1])
		} else if ok && len(call.Args) > 0 {
			commands = append(commands, call.Args[0])
		}
	}
	slices.SortFunc(commands, func(a, b *syntax.Word) int { return cmp.Compare(b.Pos().Offset(), a.Pos().Offset()) })
	for _, word := range commands {
		at := word.Pos().Offset()
		text = text[:at] + p.interpreterFor(schema.Path(strings.Trim(text[at:word.End().Offset()], `"'`))) + text[at:]
	}
	return text
}

// interpreterFor returns the words to put before a file in a tree that the kernel would not run, or "".
func (p *plan) interpreterFor(script schema.Path) string {
	file, err := p.opt.Store.Real(script)
	if err != nil {
		return ""
	}
	raw := system.FirstLine(file)
	line, ok := strings.CutPrefix(string(schema.Text([]byte(raw))), "#!")
	if info, err := os.Stat(file); !ok || err != nil || info.Mode()&0o100 != 0 && raw == "#!"+line {
		return ""
	}
	var words string
	for word := range strings.FieldsSeq(line) {
		words += schema.ShellQuote(word) + " "
	}
	return words
}
