// Package web is clawd's HTTP client. No request can hang, failures that may
// pass are tried again a few times, and credentials stay with their server.
package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"clawd/schema"
)

// ErrOffline is what every request of an offline Client fails with.
var ErrOffline = errors.New("the network is not used with --offline")

// Options configure a Client. The zero value has the defaults.
type Options struct {
	Mirrors map[string]string // URL prefix → URL prefix
	Offline bool
	Proxy   string // replaces the environment's
	CAFile  string // PEM certificates to trust besides the system's

	Stall    time.Duration // how long a server may stay silent; 30 s
	Attempts int           // tries in all; 4
	Backoff  time.Duration // the first pause, which then doubles; 250 ms
	MaxWait  time.Duration // the longest Retry-After to sit out; 30 s
	MaxBytes int64         // the largest download; schema.MaxTreeBytes
}

// Client costs nothing until its first request, and is safe for concurrent use.
type Client struct {
	opt  Options
	http *http.Client
}

// New returns a Client.
func New(opt Options) *Client {
	opt.Stall = cmp.Or(opt.Stall, 30*time.Second)
	opt.Attempts = cmp.Or(opt.Attempts, 4)
	opt.Backoff = cmp.Or(opt.Backoff, 250*time.Millisecond)
	opt.MaxWait = cmp.Or(opt.MaxWait, 30*time.Second)
	opt.MaxBytes = cmp.Or(opt.MaxBytes, schema.MaxTreeBytes)
	c := &Client{opt: opt}
	c.http = &http.Client{Transport: &transport{client: c, base: sync.OnceValues(c.baseTransport)}}
	return c
}

// Options returns the settings in use, defaults filled in.
func (c *Client) Options() Options { return c.opt }

// HTTP returns a client whose transport keeps the package's promises, whatever
// CheckRedirect a copy of it is given. A failure before the headers is tried
// again if the request's body can be replayed. One in mid-body is [Transient].
func (c *Client) HTTP() *http.Client { return c.http }

// Mirror rewrites address by the longest prefix that has a mirror.
func (c *Client) Mirror(address string) string {
	longest := ""
	for prefix := range c.opt.Mirrors {
		if len(prefix) > len(longest) && strings.HasPrefix(address, prefix) {
			longest = prefix
		}
	}
	if longest == "" {
		return address
	}
	return c.opt.Mirrors[longest] + address[len(longest):]
}

func (c *Client) baseTransport() (*http.Transport, error) {
	const connections = 64
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: connections,
		IdleConnTimeout:     30 * time.Second,
		TLSHandshakeTimeout: c.opt.Stall,
		// Without pings, every retry would wait on the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: c.opt.Stall / 2, PingTimeout: c.opt.Stall / 2},
	}
	if address := c.opt.Proxy; address != "" {
		if !strings.Contains(address, "://") {
			address = "http://" + address
		}
		proxy, err := url.Parse(address)
		if err != nil {
			return nil, schema.Errorf("the proxy %q is not a URL", Redact(address)).Fixf("Write it as http://host:port.")
		}
		base.Proxy = http.ProxyURL(proxy)
	}
	if c.opt.CAFile != "" {
		pem, err := schema.ReadFile(c.opt.CAFile)
		if err != nil {
			return nil, schema.Errorf("cannot read the certificates to trust: %w", err)
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM(schema.Text(pem)) {
			return nil, schema.Errorf("%s holds no PEM certificate", c.opt.CAFile)
		}
		base.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return base, nil
}

var credentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(https?://|socks5h?://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@|([?&][\w.-]*(?:token|key|secret|password|sig|signature|credential)=)[^&\s"']*`)
})

// Redact takes user names, passwords and tokens out of the URLs in text.
func Redact(text string) string {
	return credentials().ReplaceAllString(text, "$1$2$3")
}
