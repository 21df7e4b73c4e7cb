package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"clawd/resolve/web"
	"clawd/schema"
)

func (h *httpRemote) follow(ctx context.Context, target *url.URL) (*http.Response, error) {
	for range maxRedirects {
		resp, err := h.do(ctx, target, nil, true)
		if err != nil {
			return nil, err
		}
		next, err := resp.Location()
		if err != nil || resp.StatusCode/100 != 3 {
			return resp, nil
		}
		resp.Body.Close()
		if next.User = nil; target.Scheme == "https" && next.Scheme != "https" {
			return nil, schema.Errorf("the server redirects from https to %s://%s", next.Scheme, next.Host).
				Fixf("If you trust that address, make it the source.")
		}
		target = next
	}
	return nil, fmt.Errorf("the server redirects more than %d times", maxRedirects)
}

// do posts body, or gets if it is nil. It follows no redirect, and tries the
// user's credentials in turn for as long as the server turns them down.
func (h *httpRemote) do(ctx context.Context, target *url.URL, body []byte, v2 bool) (*http.Response, error) {
	for attempt := h.access.current(); ; {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		// Some hosts serve the smart protocol only to an agent whose name starts so.
		req.Header.Set("User-Agent", "git/2.0 (clawd)")
		if body != nil {
			req.Method = http.MethodPost
			req.Header.Set("Content-Type", "application/x-"+service+"-request")
			req.Header.Set("Accept", "application/x-"+service+"-result")
		}
		if v2 {
			req.Header.Set("Git-Protocol", "version=2")
		}
		if h.isHome(target) {
			h.authorize(req, attempt)
		}
		resp, err := h.web.HTTP().Transport.RoundTrip(req)
		if err != nil {
			return nil, unreachable(err)
		}
		// A POST also gets 403 or 404 from a server that would redirect a GET.
		denied := resp.StatusCode == http.StatusUnauthorized || body == nil && isDenial(resp.StatusCode)
		if !denied || !h.isHome(target) {
			return resp, nil
		}
		if attempt = h.access.after(ctx, attempt, resp.StatusCode); attempt == nil {
			return resp, nil
		}
		resp.Body.Close()
	}
}

func (h *httpRemote) authorize(req *http.Request, l *login) {
	for _, header := range h.headers {
		if name, value, ok := strings.Cut(header, ":"); ok {
			req.Header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	if l.user != "" || l.password != "" {
		req.SetBasicAuth(l.user, l.password)
	}
}

// isHome reports whether credentials and extra headers may go to target.
func (h *httpRemote) isHome(target *url.URL) bool {
	return target.Scheme == h.address.Scheme && strings.EqualFold(target.Host, h.address.Host)
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound
}

func (h *httpRemote) statusError(resp *http.Response) error {
	status := fmt.Sprintf("%d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	switch at := resp.Request.URL; {
	case !isDenial(resp.StatusCode):
		return web.StatusError(resp.StatusCode)
	case !h.isHome(at):
		return schema.Errorf("it redirects to %s://%s, which answered %s", at.Scheme, at.Host, status).
			Fixf("Credentials do not follow a redirect. If you trust that server, use its address in the source.")
	}
	return h.access.denied(status)
}

func unreachable(err error) error {
	if errors.Is(err, context.Canceled) || errors.As(err, new(*schema.Error)) {
		return err
	}
	return schema.Errorf("%w", err).Fixf("Check the address and the network, and try again. A proxy or a private certificate authority " +
		"is set as for git, with http.proxy or http.sslCAInfo.")
}
