package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"clawd/schema"
)

// ErrChecksum means that a download is not the file that was pinned.
var ErrChecksum = errors.New("checksum mismatch")

// Download fills dst from the first of urls that gives a whole file with the
// checksum sri, and rewinds it. With sri "" the caller must check the content.
// After an error dst is empty.
func (c *Client) Download(ctx context.Context, urls []string, sri string, dst *os.File) (err error) {
	if len(urls) == 0 {
		return schema.Errorf("a download has no URL").Fixf("Give the recipe a url.")
	}
	if sri != "" {
		if sri, err = ParseHash(sri, ""); err != nil {
			return err
		}
	}
	var failures []error
	for _, address := range urls {
		address = c.Mirror(address)
		err := c.Retry(ctx, func() error {
			err := c.get(ctx, address, sri, dst)
			if err != nil {
				if err := dst.Truncate(0); err != nil {
					return err
				}
			}
			_, seekErr := dst.Seek(0, io.SeekStart)
			return cmp.Or(err, seekErr)
		})
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, downloadError(Show(address), err))
	}
	return errors.Join(failures...)
}

func (c *Client) get(ctx context.Context, address, want string, dst *os.File) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return schema.Errorf("it is not an http or https URL").Fixf("Correct the URL in the plugin's recipe, or in mirrors.")
	}
	// Otherwise net/http unpacks a .tar.gz that is served with Content-Encoding: gzip.
	req.Header.Set("Accept-Encoding", "identity")
	req.Header.Set("User-Agent", "clawd")
	resp, err := c.http.Do(req)
	if err != nil {
		return errors.Unwrap(err) // a *url.Error repeats the address
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return schema.Errorf("%w", StatusError(resp.StatusCode)).
			Fixf("The file may have moved: run `clawd lock update`, or name a server that has it in mirrors.")
	}
	algo, _, _ := strings.Cut(cmp.Or(want, "sha256"), "-")
	sum := algorithm(algo).New()
	size := resp.ContentLength
	if size <= c.opt.MaxBytes {
		if size, err = io.Copy(io.MultiWriter(dst, sum), io.LimitReader(resp.Body, c.opt.MaxBytes+1)); err != nil {
			return err
		}
	}
	if size > c.opt.MaxBytes {
		return schema.Errorf("it is larger than the limit of %d MiB", c.opt.MaxBytes>>20).
			Fixf("Install the tool by other means, and have the plugin name it in needs.commands.")
	}
	if got := formatSRI(algo, sum.Sum(nil)); want != "" && got != want {
		return schema.Errorf("%w", ErrChecksum).Detailf("expected: %s\nreceived: %s", want, got).
			Fixf("The file was replaced, or changed on its way here. Check your mirrors and proxy; if the author has published a new checksum, run `clawd lock update`.")
	}
	return nil
}

// Show returns an address for a message, without the parts that may hold credentials.
func Show(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return "a malformed address" // in which a password cannot be told from the rest
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

func downloadError(address string, err error) error {
	problem := schema.Errorf("cannot download %s: %w", address, err)
	var known *schema.Error
	switch {
	case errors.As(err, &known):
		problem.Summary = "cannot download " + address + ": " + known.Summary
		problem.Detail, problem.Fix = known.Detail, known.Fix
	case errors.Is(err, ErrOffline):
		problem.Fix = "Run once without --offline."
	case errors.As(err, new(*fs.PathError)):
		problem.Fix = "Check that the disk has room; `clawd gc` frees some."
	default:
		problem.Fix = "Check the network and try again, or name another server in mirrors."
	}
	problem.Summary = Redact(problem.Summary)
	return problem
}
