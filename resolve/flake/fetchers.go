package flake

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"clawd/resolve/nix"
	"clawd/resolve/web"
	"clawd/schema"
)

// hash returns a fetcher's hash in SRI form, or "" if it has none.
func (f *fields) hash() string {
	for _, name := range []string{"hash", "sha256", "sha512"} {
		if text := f.text(name); text != "" {
			sri, err := web.ParseHash(text, strings.TrimSuffix(name, "hash"))
			if err != nil {
				f.fail(schema.Errorf("%s is not a hash: %s", name, schema.Problems(err)[0].Summary).At(f.pos(name)).
					Fixf("Give the hash that Nix reports for the download."))
			}
			return sri
		}
	}
	return ""
}

// download is fetchurl, or with unpack, fetchzip.
func (r *reader) download(unpack bool, args nix.Value) (nix.Value, error) {
	f := r.fields(args, "a fetcher's argument")
	d := &schema.Download{URLs: append(f.texts("url"), f.texts("urls")...), Hash: f.hash(), Unpack: unpack, HashTree: unpack}
	d.StripRoot = unpack && f.get("stripRoot") != false
	for _, name := range []string{"executable", "recursiveHash"} {
		if !unpack && f.flag(name) {
			d.HashTree, d.Exec = true, d.Exec || name == "executable"
		}
	}
	name := f.text("name")
	switch {
	case f.err != nil:
		return nil, f.err
	case len(d.URLs) == 0:
		return nil, schema.Errorf("a download has no url").At(f.anyPos()).Fixf("Give it one.")
	case d.Hash == "":
		return nil, schema.Errorf("the download of %s has no hash", web.Redact(d.URLs[0])).At(f.anyPos()).
			Fixf(`Pin it with hash = "sha256-…".`)
	}
	for _, url := range d.URLs {
		if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
			return nil, unmodelled("the address " + web.Redact(url)).At(f.anyPos())
		}
	}
	if unpack {
		name = cmp.Or(name, "source")
	}
	file, _, _ := strings.Cut(d.URLs[0], "?")
	return string(r.recipes.Add(schema.Recipe{Name: cmp.Or(name, path.Base(file)), Download: d})), nil
}

// checkout is fetchgit, and the fetchers for each forge.
func (r *reader) checkout(url string, args nix.Value) (nix.Value, error) {
	f := r.fields(args, "a fetcher's argument")
	c := &schema.Checkout{URL: url, Rev: strings.TrimPrefix(cmp.Or(f.text("rev"), f.text("tag")), "refs/tags/"), Hash: f.hash()}
	name := cmp.Or(f.text("name"), "source")
	switch {
	case f.err != nil:
		return nil, f.err
	case !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://"):
		return nil, unmodelled("the address " + web.Redact(url)).At(f.anyPos())
	case c.Rev == "" || c.Hash == "" && !schema.IsRev(c.Rev):
		return nil, schema.Errorf("the checkout of %s is not pinned", web.Redact(url)).At(f.anyPos()).
			Fixf("Give it a rev and a hash.")
	}
	return string(r.recipes.Add(schema.Recipe{Name: name, Checkout: c})), nil
}

// textFile is writeTextFile.
func (r *reader) textFile(args nix.Value) (nix.Value, error) {
	f := r.fields(args, "writeTextFile's argument")
	file := &schema.TextFile{Path: strings.TrimLeft(f.text("destination"), "/"), Text: f.text("text"), Exec: f.flag("executable")}
	name := f.text("name")
	if file.Path != "" {
		if !filepath.IsLocal(file.Path) {
			f.fail(schema.Errorf("the file %q would lie outside its package", file.Path).At(r.eval.Pos()).Fixf("Remove the .. from its name."))
		}
		file.Path = path.Clean(file.Path)
	}
	if f.err != nil {
		return nil, f.err
	}
	return string(r.recipes.Add(schema.Recipe{Name: name, Text: file})), nil
}
