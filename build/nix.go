package build

import (
	"context"

	"clawd/generations/store"
	"clawd/resolve/nixcli"
)

func (p *plan) nix(ctx context.Context, n *node) error {
	_, err := p.opt.Store.Build(ctx, n.entry, func(dir string) (store.Info, error) {
		log, err := p.openLog(n)
		if err != nil {
			return store.Info{}, err
		}
		defer log.Close()
		return store.Info{}, log.explain(ctx, nixcli.Build(ctx, p.opt.Store, *n.Nix, dir, p.opt.Offline, log))
	})
	return err
}
