package git

import (
	"context"
	"errors"
	"io"
	"slices"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/git/pack"
	"clawd/schema"
)

// Entry names a commit's tree. It is the same whichever remote supplied it, as its content is verified.
func Entry(rev string) store.Entry { return store.Name("source", "git", rev) }

// Fetch brings the tree of commit rev into the store, unless it is there. ref
// says where to look first on a server that hands out only the tips of its branches.
func (c *Client) Fetch(ctx context.Context, url, rev, ref string) (store.Entry, store.Info, error) {
	if !schema.IsRev(rev) {
		return "", store.Info{}, notACommitID(rev)
	}
	entry := Entry(rev)
	if info, err := c.store.Info(entry); err == nil {
		return entry, info, nil
	}
	verb := "fetch commit " + rev[:7] + " from"
	r, err := c.remote(url, verb)
	if err != nil {
		return "", store.Info{}, err
	}
	info, err := r.fetches.get(rev, func() (store.Info, error) {
		return c.store.Write(ctx, entry, func(w *tree.Writer) (store.Info, error) {
			objects, err := c.find(ctx, r, rev, ref)
			if err != nil {
				return store.Info{}, err
			}
			defer objects.Close()
			holes, err := objects.Checkout(ctx, rev, w)
			return store.Info{Holes: holes}, err
		})
	})
	if err != nil {
		return "", store.Info{}, r.explain(verb, err)
	}
	return entry, info, nil
}

// find returns a pack that holds the commit.
func (c *Client) find(ctx context.Context, r *remote, rev, hint string) (*pack.Pack, error) {
	objects, _, err := c.download(ctx, r, []string{rev}, 1)
	if errors.As(err, new(unwanted)) {
		objects, err = c.searchHistory(ctx, r, rev, hint)
	}
	if errors.Is(err, errNoCommit) {
		return nil, schema.Errorf("the repository has no commit %s", rev).
			Fixf("Its history may have been rewritten. Correct the ?rev=, or move the pin with `clawd lock update`.")
	}
	return objects, err
}

// searchHistory looks ever deeper behind the hinted ref, and then behind every branch and tag.
func (c *Client) searchHistory(ctx context.Context, r *remote, rev, hint string) (*pack.Pack, error) {
	for _, prefixes := range [][]string{prefixesFor(hint), allRefs()} {
		refs, err := r.list(ctx, prefixes)
		if err != nil {
			return nil, err
		}
		var tips []string
		for _, ref := range refs {
			tips = append(tips, ref.tip)
		}
		slices.Sort(tips)
		if tips = slices.Compact(tips); len(tips) == 0 || len(tips[0]) != len(rev) {
			continue
		}
		for _, depth := range []int{16, 256, 4096, 0} {
			objects, cut, err := c.download(ctx, r, tips, depth)
			if err != nil || objects.Has(rev) {
				return objects, err
			}
			objects.Close()
			if !cut {
				break
			}
		}
	}
	return nil, errNoCommit
}

func (c *Client) download(ctx context.Context, r *remote, commits []string, depth int) (objects *pack.Pack, cut bool, err error) {
	err = r.transport.exchange(ctx, func(s *session) (err error) {
		objects = nil
		cut, err = s.fetch(commits, depth, func(packfile io.Reader) (err error) {
			objects, err = pack.Read(ctx, packfile, algorithm(commits[0]), c.store.TempDir)
			return err
		})
		if err != nil && objects != nil {
			objects.Close()
		}
		return err
	})
	return objects, cut, err
}
