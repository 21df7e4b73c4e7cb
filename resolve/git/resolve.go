package git

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// Resolved is what a source means today.
type Resolved struct {
	Rev, Ref, Dir string
}

// Resolve pins a source to a commit. One that names its commit needs no request.
func (c *Client) Resolve(ctx context.Context, src schema.Source) (Resolved, error) {
	got := Resolved{Rev: strings.ToLower(src.Rev), Ref: src.Ref, Dir: src.Dir}
	if got.Rev == "" && schema.IsRev(strings.ToLower(src.Ref)) {
		got.Rev = strings.ToLower(src.Ref)
	}
	if first, rest, _ := strings.Cut(src.RefAndDir, "/"); schema.IsRev(strings.ToLower(first)) {
		return Resolved{Rev: cmp.Or(got.Rev, strings.ToLower(first)), Dir: path.Join(rest, src.Dir)}, nil
	}
	switch {
	case got.Rev != "" && !schema.IsRev(got.Rev):
		return Resolved{}, notACommitID(src.Rev)
	case got.Rev != "" && src.RefAndDir == "":
		return got, nil
	}

	r, err := c.remote(src.URL, "read")
	if err != nil {
		return Resolved{}, err
	}
	wanted := cmp.Or(src.RefAndDir, src.Ref, "HEAD")
	refs, err := r.list(ctx, prefixesFor(wanted))
	if err != nil {
		return Resolved{}, r.explain("read", err)
	}
	// The longest name that is a ref wins, and the rest is the folder.
	names := []string{wanted}
	for i := len(src.RefAndDir) - 1; i > 0; i-- {
		if wanted[i] == '/' {
			names = append(names, wanted[:i])
		}
	}
	for _, name := range names {
		commit, err := r.lookUp(refs, name)
		if err != nil {
			return Resolved{}, err
		}
		if commit == "" {
			continue
		}
		if got.Rev = cmp.Or(got.Rev, commit); src.RefAndDir != "" {
			got.Ref, got.Dir = name, path.Join(strings.TrimPrefix(wanted[len(name):], "/"), src.Dir)
		}
		return got, nil
	}
	return Resolved{}, r.unknownRef(ctx, names)
}

// prefixesFor goes by a name's first element, so that all folders of one branch share a listing.
func prefixesFor(name string) []string {
	elements := strings.Split(name, "/")
	switch first := elements[0]; first {
	case "", "HEAD":
		return []string{"HEAD"}
	case "refs":
		return []string{strings.Join(elements[:min(3, len(elements))], "/")}
	default:
		return []string{"refs/heads/" + first, "refs/tags/" + first}
	}
}

func allRefs() []string { return []string{"refs/heads/", "refs/tags/"} }

func (r *remote) list(ctx context.Context, prefixes []string) ([]ref, error) {
	return r.listings.get(strings.Join(prefixes, " "), func() (refs []ref, err error) {
		err = r.transport.exchange(ctx, func(s *session) (err error) {
			refs, err = s.list(prefixes)
			return err
		})
		return refs, err
	})
}

// lookUp returns "" if there is no such ref.
func (r *remote) lookUp(refs []ref, name string) (commit string, err error) {
	spellings := []string{name, "refs/heads/" + name, "refs/tags/" + name}
	for _, ref := range refs {
		if !slices.Contains(spellings, ref.name) {
			continue
		}
		if commit != "" && commit != ref.commit {
			return "", schema.Errorf("%s has both a branch and a tag %q, at different commits", r.name, name).
				Fixf("Say which: ?ref=refs/heads/%s or ?ref=refs/tags/%s", name, name)
		}
		commit = ref.commit
	}
	return commit, nil
}

// unknownRef explains why none of the names, longest first, is a ref.
func (r *remote) unknownRef(ctx context.Context, names []string) error {
	refs, err := r.list(ctx, allRefs())
	if err != nil {
		return r.explain("read", err)
	}
	if len(refs) == 0 {
		return schema.Errorf("%s is empty", r.name).Fixf("Push a commit to it first.")
	}
	var known []string
	for _, ref := range refs {
		known = append(known, strings.SplitN(ref.name, "/", 3)[2])
	}
	const shown = 8
	some := strings.Join(known[:min(shown, len(known))], ", ")
	if len(known) > shown {
		some += ", …"
	}
	shortest := names[len(names)-1]
	if shortest == "HEAD" {
		return schema.Errorf("%s has no default branch", r.name).Fixf("Choose one with ?ref=. It has: %s", some)
	}
	problem := schema.Errorf("%s has no branch or tag %q", r.name, shortest)
	if len(names) > 1 {
		problem = schema.Errorf("%s has no branch or tag that %q starts with", r.name, names[0])
	}
	if id := strings.ToLower(shortest); len(id) >= 7 && strings.Trim(id, "0123456789abcdef") == "" {
		if i := slices.IndexFunc(refs, func(r ref) bool { return strings.HasPrefix(r.commit, id) }); i >= 0 {
			return problem.Fixf("A commit needs its full id: ?rev=%s", refs[i].commit)
		}
		return problem.Fixf("If that is a commit, give its full id as ?rev=. `git rev-parse %s` in a clone prints it.", id)
	}
	for _, name := range names {
		if near := schema.Nearest(name, known); near != "" {
			return problem.Fixf("Did you mean %q?", near)
		}
	}
	return problem.Fixf("Choose one that it has: %s", some)
}

func notACommitID(rev string) error {
	return schema.Errorf("%q is not a full commit id", rev).Fixf("Give all 40 digits. `git rev-parse` in a clone prints them.")
}
