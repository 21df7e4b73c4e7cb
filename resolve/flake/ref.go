package flake

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"clawd/resolve/web"
	"clawd/schema"
)

// A ref is a flake reference, with the fields that flake.lock gives it.
type ref struct {
	Type, ID, Host, Owner, Repo, URL, Path string
	Ref, Rev, Dir, NarHash                 string
	LastModified, RevCount                 int64
}

// ref reads a reference written as a url, as attributes, or both. kind is the type if the set names none.
func (f *fields) ref(kind string) ref {
	r := ref{Type: cmp.Or(f.text("type"), kind), URL: f.text("url")}
	if r.Type == "" && r.URL != "" {
		r = parseRef(r.URL)
	}
	r.fill(f.text)
	return r
}

// fill takes the fields that are still empty from attributes or from a query.
func (r *ref) fill(get func(name string) string) {
	for name, field := range map[string]*string{
		"id": &r.ID, "host": &r.Host, "owner": &r.Owner, "repo": &r.Repo, "path": &r.Path,
		"ref": &r.Ref, "rev": &r.Rev, "dir": &r.Dir, "narHash": &r.NarHash,
	} {
		*field = cmp.Or(*field, get(name))
	}
}

func parseRef(text string) ref {
	base, query, _ := strings.Cut(text, "?")
	scheme, rest, hasScheme := strings.Cut(base, ":")
	var r ref
	switch {
	case strings.HasPrefix(base, ".") || strings.HasPrefix(base, "/"):
		r = ref{Type: "path", Path: base}
	case !hasScheme || scheme == "flake":
		r.Type = "indirect"
		r.ID, r.Ref, _ = strings.Cut(strings.TrimPrefix(base, "flake:"), "/")
	case scheme == "path" || scheme == "git+file" && strings.HasPrefix(rest, "."):
		r = ref{Type: "path", Path: rest}
	case scheme == "github" || scheme == "gitlab" || scheme == "sourcehut":
		r.Type = scheme
		r.Owner, rest, _ = strings.Cut(rest, "/")
		r.Repo, r.Ref, _ = strings.Cut(rest, "/")
	case scheme == "git" || strings.HasPrefix(scheme, "git+"):
		r = ref{Type: "git", URL: strings.TrimPrefix(base, "git+")}
	default:
		r = ref{Type: "tarball", URL: strings.TrimPrefix(base, "tarball+")}
	}
	if schema.IsRev(r.Ref) {
		r.Ref, r.Rev = "", r.Ref
	}
	// A narHash is base64, where + is not a space. A pair that cannot be read pins nothing.
	values, _ := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	r.fill(values.Get)
	return r
}

// String returns where a reference points, without its revision.
func (r ref) String() string {
	switch r.Type {
	case "indirect":
		return r.ID
	case "path":
		return "path:" + r.Path
	case "github", "gitlab", "sourcehut":
		return r.Type + ":" + r.Owner + "/" + r.Repo
	}
	address, _, _ := strings.Cut(r.URL, "?")
	return web.Redact(address)
}

// lockedBy reports whether a lock entry was made for this reference, and not for an earlier one.
func (r ref) lockedBy(n *lockNode) bool {
	return strings.EqualFold(r.String(), n.Original.String()) && r.Ref == n.Original.Ref && r.Dir == n.Original.Dir &&
		(r.Rev == "" || r.Rev == n.Locked.Rev)
}

// modelled returns the name under which the model has this flake, or "".
func (r ref) modelled() string {
	owner, repo := r.Owner, cmp.Or(r.Repo, r.ID)
	if u, err := url.Parse(r.URL); err == nil && r.URL != "" {
		if strings.HasSuffix("."+u.Host, ".nixos.org") {
			return "nixpkgs"
		}
		// A forge has /owner/repo/…, and FlakeHub puts /f or /f/pinned before that.
		owner, repo, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path.Clean(u.Path), "/f/pinned"), "/f/"), "/")
		if owner == "" {
			owner, repo, _ = strings.Cut(repo, "/")
		}
		repo, _, _ = strings.Cut(repo, "/")
	}
	owner, repo = strings.ToLower(owner), strings.TrimSuffix(strings.ToLower(repo), ".git")
	switch {
	case owner == "nix-systems" && strings.HasSuffix(repo, "linux"):
		return "systems-linux"
	case owner == "nix-systems" && strings.HasSuffix(repo, "darwin"):
		return "systems-darwin"
	case owner == "nix-systems" || r.ID == "systems":
		return "systems"
	}
	switch repo {
	case "nixpkgs", "nixpkgs.lib", "nixpkgs-channels", "nixpkgs-weekly", "devenv-nixpkgs", "nixpkgs-unfree":
		return "nixpkgs"
	case "flake-utils", "flake-parts", "rust-overlay", "fenix", "crane", "naersk", "gomod2nix":
		return repo
	case "gitignore.nix":
		return "gitignore"
	case "treefmt-nix", "git-hooks.nix", "pre-commit-hooks.nix", "devshell", "devenv", "flake-root", "just-flake":
		return "tooling"
	}
	return ""
}

// source returns the git source of a pinned reference, or false for any other type.
func (r ref) source() (schema.Source, bool, error) {
	var address string
	switch r.Type {
	case "github", "gitlab":
		if address = r.String(); r.Host != "" {
			address = "git+https://" + r.Host + "/" + strings.ReplaceAll(r.Owner, "%2F", "/") + "/" + r.Repo
		}
	case "sourcehut":
		address = "git+https://" + cmp.Or(r.Host, "git.sr.ht") + "/" + r.Owner + "/" + r.Repo
	case "git":
		address, _, _ = strings.Cut(r.URL, "?")
		if strings.Contains(address, "://") {
			address = "git+" + address
		}
	default:
		return schema.Source{}, false, nil
	}
	query := url.Values{}
	for name, value := range map[string]string{"ref": r.Ref, "rev": r.Rev, "narHash": r.NarHash} {
		if value != "" {
			query.Set(name, value)
		}
	}
	src, err := schema.ParseSource(address+"?"+query.Encode(), "/", "/")
	return src, true, err
}
