package build

import (
	"context"
	"strings"

	"clawd/generations/store"
	"clawd/resolve/git"
	"clawd/resolve/web"
	"clawd/schema"
)

func isCommit(rev string) bool { return len(rev) == 40 && strings.Trim(rev, "0123456789abcdef") == "" }

// lookupCheckout finds a checkout, which shares its entry with any source at the same commit.
func (p *plan) lookupCheckout(n *node) (store.Entry, bool) {
	if rev := strings.ToLower(n.Checkout.Rev); isCommit(rev) {
		return git.Entry(rev), p.opt.Store.Has(git.Entry(rev))
	}
	return p.opt.Store.Alias(string(n.key))
}

// checkout verifies a tree by its commit if the recipe names one. Nix's hash is
// of the forge's archive, which export-ignore makes differ, so it decides only for a tag.
func (p *plan) checkout(ctx context.Context, n *node) (err error) {
	c := n.Checkout
	p.report("fetching", n)
	if rev := strings.ToLower(c.Rev); isCommit(rev) {
		n.entry, _, err = p.opt.Git.Fetch(ctx, c.URL, rev, "")
		return err
	}
	what := web.Redact(c.URL) + " at " + c.Rev
	if c.Hash == "" {
		return schema.Errorf("the recipe fetches %s, which is not pinned", what).Fixf("Give it a full commit or a hash.")
	}
	resolved, err := p.opt.Git.Resolve(ctx, schema.Source{Kind: schema.GitSource, URL: c.URL, Ref: c.Rev})
	if err != nil {
		return err
	}
	entry, info, err := p.opt.Git.Fetch(ctx, c.URL, resolved.Rev, c.Rev)
	if err != nil {
		return err
	}
	if info.Hash != c.Hash {
		return mismatch(what, c.Hash, info.Hash).Fixf("The tag has moved, or the hash is of an archive that leaves files out (export-ignore). "+
			"If you trust commit %s, have the recipe name it; or set builder = \"nix\".", resolved.Rev)
	}
	n.entry = entry
	return p.opt.Store.SetAlias(string(n.key), entry)
}
