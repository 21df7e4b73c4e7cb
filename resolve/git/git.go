// Package git pins git sources to commits and brings their trees into the store.
//
// It speaks git's upload-pack protocol itself, over HTTP or over the standard
// streams of ssh or `git upload-pack`. Nothing is cloned: a pin costs one request
// for the refs that could match, and a tree one request for its commit.
package git

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"clawd/generations/store"
	"clawd/resolve/git/gitconfig"
	"clawd/resolve/web"
	"clawd/schema"
)

// maxSSH stays under the ten handshakes at which sshd starts to drop connections.
const maxSSH = 8

// Client remembers every answer, failures included, so it serves one run. It
// costs nothing until first used, and is safe for concurrent use.
type Client struct {
	store  *store.Store
	web    *web.Client
	config func() (gitconfig.Config, error)

	remotes  memo[string, *remote]
	routes   memo[route, *web.Client]
	logins   memo[string, *login]
	oldHosts sync.Map // those that turned out not to speak protocol version 2
	sshSlots chan struct{}
}

// New returns a Client.
func New(st *store.Store, w *web.Client) *Client {
	return &Client{
		store:    st,
		web:      w,
		config:   sync.OnceValues(func() (gitconfig.Config, error) { return gitconfig.Load() }),
		sshSlots: make(chan struct{}, maxSSH),
	}
}

// remote is a repository, and the way to it.
type remote struct {
	name      string // for messages: free of credentials
	transport transport
	listings  memo[string, []ref]
	fetches   memo[string, store.Info]
}

// transport runs talk against a server. It may run it again from the start.
type transport interface {
	exchange(ctx context.Context, talk func(*session) error) error
}

func (c *Client) remote(source, verb string) (*remote, error) {
	r, err := c.remotes.get(source, func() (*remote, error) {
		r := &remote{name: web.Redact(source)}
		config, err := c.config()
		if err != nil {
			return r, err
		}
		address := config.Rewrite(c.web.Mirror(source))
		// A password cannot be told from the rest of a malformed URL.
		if _, err := url.Parse(address); address != source && (err == nil || !strings.Contains(address, "://")) {
			r.name += " (at " + web.Redact(address) + ")"
		}
		r.transport, err = c.connect(address, config)
		return r, err
	})
	return r, r.explain(verb, err)
}

func (c *Client) connect(address string, config gitconfig.Config) (transport, error) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		scheme, rest = "file", address
		if host, _, ok := strings.Cut(address, ":"); ok && !strings.Contains(host, "/") {
			scheme = "scp"
		}
	}
	if scheme = strings.ToLower(scheme); scheme == "file" {
		return c.localTransport(rest, isURL), nil
	}
	if c.web.Options().Offline {
		return nil, schema.Errorf("%w", web.ErrOffline).Fixf("Run once without --offline. What is in the store then needs no network.")
	}
	switch scheme {
	case "http", "https":
		return c.httpTransport(address, config)
	case "scp", "ssh", "git+ssh", "ssh+git":
		return c.sshTransport(rest, isURL, config)
	}
	return nil, schema.Errorf("%s:// is not supported", scheme).Fixf("Use an https, http, ssh or file address.")
}

// explain puts the repository's name in front of err.
func (r *remote) explain(verb string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	problem := &schema.Error{Summary: err.Error()}
	errors.As(err, &problem)
	named := *problem
	named.Summary, named.Err = fmt.Sprintf("cannot %s %s: %s", verb, r.name, web.Redact(problem.Summary)), err
	return &named
}

// memo computes each key's result once, while others who want it wait.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}
