package build

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/archive"
	"clawd/resolve/web"
	"clawd/schema"
)

// downloadName keeps a file's extension, by which scripts tell what it is.
func downloadName(n *node) string {
	if n.Name == "" && len(n.Download.URLs) > 0 {
		if address, err := url.Parse(n.Download.URLs[0]); err == nil {
			return fileName(path.Base(address.Path))
		}
	}
	return fileName(n.Name)
}

func (p *plan) download(ctx context.Context, n *node) error {
	d := n.Download
	if d.Hash == "" || len(d.URLs) == 0 {
		return schema.Errorf("the download of %s needs an address and a checksum", n.label()).Fixf("Add both to the plugin's recipe.")
	}
	p.report("downloading", n)
	_, err := p.opt.Store.Write(ctx, n.entry, func(w *tree.Writer) (store.Info, error) {
		temp, err := p.opt.Store.TempDir()
		if err != nil {
			return store.Info{}, err
		}
		defer os.RemoveAll(temp)
		file := filepath.Join(temp, downloadName(n))
		if err := p.fetchFile(ctx, d, file); err != nil {
			return store.Info{}, err
		}
		if d.Unpack {
			err = archive.Unpack(ctx, file, w, archive.Options{StripRoot: d.StripRoot, RestoreExec: !d.HashTree, Name: web.Show(d.URLs[0])})
		} else {
			_, err = w.Copy(n.root(), temp, n.root(), tree.CopyOptions{})
		}
		if err != nil || !d.HashTree {
			return store.Info{}, err
		}
		got, err := tree.Hash(filepath.Join(p.opt.Store.Path(n.entry), n.root()))
		if err == nil && got != d.Hash {
			err = mismatch(web.Show(d.URLs[0]), d.Hash, got)
		}
		return store.Info{}, err
	})
	return err
}

func (p *plan) fetchFile(ctx context.Context, d *schema.Download, file string) error {
	mode, hash := os.FileMode(0o600), d.Hash
	if d.Exec {
		mode = 0o700
	}
	if d.HashTree {
		hash = ""
	}
	f, err := os.OpenFile(file, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := p.opt.Web.Download(ctx, d.URLs, hash, f); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

func mismatch(what, want, got string) *schema.Error {
	return schema.Errorf("checksum mismatch for %s", what).
		Detailf("recipe:  %s\nfetched: %s", want, got).
		Fixf("The content has changed since the recipe was written. Tell the plugin's author, or run `clawd lock update` for a newer recipe.")
}
