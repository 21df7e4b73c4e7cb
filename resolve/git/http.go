package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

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
		proxy:  proxyFor(u, config),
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

// proxyFor returns http.proxy, unless NO_PROXY exempts the address, as it does in git.
func proxyFor(address *url.URL, config gitconfig.Config) string {
	proxy := config.LastForURL("http", "proxy", address)
	rules := httpproxy.Config{HTTPProxy: proxy, HTTPSProxy: proxy, NoProxy: cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))}
	if proxy != "" && rules.NoProxy != "" {
		if chosen, err := rules.ProxyFunc()(address); chosen == nil && err == nil {
			return ""
		}
	}
	return proxy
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
		return !errors.Is(err, web.StatusError(http.StatusInternalServerError)), err
	}
	if err == nil {
		io.CopyN(io.Discard, resp.Body, 512) //nolint:errcheck // only a body read to its end frees the connection
	}
	resp.Body.Close()
	err = h.conceal(err)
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
		return nil, nil, h.conceal(err)
	}
	if !g.v2 {
		h.client.oldHosts.Store(h.address.Host, true)
	}
	h.base, h.greeting = &base, g
	return h.base, g, nil
}
