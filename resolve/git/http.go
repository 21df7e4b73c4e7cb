package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"clawd/resolve/git/gitconfig"
	"clawd/resolve/web"
	"clawd/schema"
)

const (
	service      = "git-upload-pack"
	maxRedirects = 10
)

// route is the part of git's settings that takes a connection pool of its own.
type route struct{ proxy, caFile string }

// httpRemote speaks git's smart HTTP.
type httpRemote struct {
	client  *Client
	web     *web.Client
	address *url.URL // as configured, less any user and password
	headers []string
	access  *access

	mu       sync.Mutex
	base     *url.URL // where redirects led
	greeting *greeting
}

func (c *Client) httpTransport(address string, config gitconfig.Config) (transport, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil {
		return nil, schema.Errorf("that is not a URL").Fixf("Check the source, `mirrors` and git's insteadOf settings.")
	}
	h := &httpRemote{client: c, web: c.web, headers: config.ForURL("http", "extraheader", u), access: c.newAccess(*u, config)}
	way := route{
		proxy:  config.LastForURL("http", "proxy", u),
		caFile: cmp.Or(os.Getenv("GIT_SSL_CAINFO"), gitconfig.ExpandPath(config.LastForURL("http", "sslcainfo", u))),
	}
	u.User = nil
	h.address, h.base = u, u
	if way != (route{}) {
		h.web, err = c.routes.get(way, func() (*web.Client, error) {
			options := c.web.Options()
			options.Proxy, options.CAFile = cmp.Or(way.proxy, options.Proxy), cmp.Or(way.caFile, options.CAFile)
			return web.New(options), nil
		})
	}
	return h, err
}

// exchange first assumes a present-day server and skips its greeting, which
// halves the requests. The greeting is fetched only if that gets no answer in
// git's protocol: the server is old, has moved, or uses SHA-256.
func (h *httpRemote) exchange(ctx context.Context, talk func(*session) error) error {
	return h.web.Retry(ctx, func() error {
		h.mu.Lock()
		known := h.greeting != nil
		h.mu.Unlock()
		if _, old := h.client.oldHosts.Load(h.address.Host); !known && !old {
			assumed := &greeting{v2: true, capabilities: []string{"fetch=shallow"}}
			if understood, err := h.run(ctx, h.address, assumed, talk); understood {
				return err
			}
		}
		base, greeting, err := h.discover(ctx)
		if err == nil {
			_, err = h.run(ctx, base, greeting, talk)
		}
		return err
	})
}

// run reports whether its outcome stands even if the greeting was only assumed.
func (h *httpRemote) run(ctx context.Context, base *url.URL, g *greeting, talk func(*session) error) (understood bool, err error) {
	var resp *http.Response
	var answer *packets
	err = talk(&session{g, func(request []byte) (_ *packets, err error) {
		if resp, err = h.do(ctx, base.JoinPath(service), request, g.v2); err != nil { //nolint:bodyclose // below
			return nil, err
		}
		if resp.StatusCode != http.StatusOK {
			return nil, h.statusError(resp)
		}
		answer = newPackets(resp.Body)
		return answer, nil
	}})
	if resp == nil {
		return true, err
	}
	if err == nil {
		io.CopyN(io.Discard, resp.Body, 512) //nolint:errcheck // only a body read to its end frees the connection
	}
	resp.Body.Close()
	return err == nil || errors.Is(err, errNoCommit) || errors.Is(err, web.ErrStalled) || answer != nil && answer.count > 0, err
}

func (h *httpRemote) discover(ctx context.Context) (*url.URL, *greeting, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.greeting != nil {
		return h.base, h.greeting, nil
	}
	target := h.address.JoinPath("info/refs")
	target.RawQuery = "service=" + service
	resp, err := h.follow(ctx, target)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	base := *resp.Request.URL
	path, ok := strings.CutSuffix(base.Path, "/info/refs")
	base.Path, base.RawPath, base.RawQuery = path, "", ""
	if resp.StatusCode != http.StatusOK {
		return nil, nil, h.statusError(resp)
	}
	if !ok || !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-"+service) {
		return nil, nil, schema.Errorf("the server answered with a web page or a plain file, not git's smart protocol").
			Fixf("Use the address that the site gives for `git clone`. A sign-in page or a proxy may also be in the way.")
	}
	g, err := readGreeting(newPackets(resp.Body))
	if err != nil {
		return nil, nil, err
	}
	if !g.v2 {
		h.client.oldHosts.Store(h.address.Host, true)
	}
	h.base, h.greeting = &base, g
	return h.base, g, nil
}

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
		return fmt.Errorf("the server answered %s", status)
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
	return schema.Errorf("%w", err).Fixf("Check the address and the network, and try again. A proxy or a private certificate authority\n" +
		"is set as for git, with http.proxy or http.sslCAInfo.")
}
