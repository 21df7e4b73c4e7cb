package build

import (
	"cmp"
	"context"
	"strings"

	"clawd/generations/store"
	"clawd/generations/tree"
)

func (p *plan) text(ctx context.Context, n *node) error {
	if err := p.refuseHoles(n, n.paths); err != nil {
		return err
	}
	const standIn = "/clawd/real-store"
	text := p.fixShebang(ctx, p.expand(n, n.Text.Text, standIn), standIn)
	data, err := relocate([]byte(text), n.Text.Path, standIn, p.opt.Store.Dir())
	if err != nil {
		return err
	}
	_, err = p.opt.Store.Write(ctx, n.entry, func(w *tree.Writer) (store.Info, error) {
		return store.Info{Refs: p.entries(n.paths)}, w.Bytes(cmp.Or(strings.TrimLeft(n.Text.Path, "/"), n.root()), n.Text.Exec, data)
	})
	return err
}
