package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ErrStalled means that a server sent nothing for Options.Stall.
var ErrStalled = errors.New("the server sent nothing")

type transport struct {
	client *Client
	base   func() (*http.Transport, error)
}

func (t *transport) RoundTrip(req *http.Request) (resp *http.Response, err error) {
	if t.client.opt.Offline {
		return nil, ErrOffline
	}
	base, err := t.base()
	if err != nil {
		return nil, err
	}
	req = withoutForeignCredentials(req)
	body, first := req.Body, true
	replayable := body == nil || body == http.NoBody || req.GetBody != nil
	err = t.client.Retry(req.Context(), func() (err error) {
		if !first && req.GetBody != nil {
			if body, err = req.GetBody(); err != nil {
				return err
			}
		}
		first = false
		resp, err = t.once(base, req, body) //nolint:bodyclose // the caller closes it
		if err != nil && !replayable {
			return final{err}
		}
		return err
	})
	return resp, err
}

func (t *transport) once(base *http.Transport, req *http.Request, body io.ReadCloser) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(req.Context())
	w := &watched{ctx: ctx, cancel: cancel, stall: t.client.opt.Stall}
	w.timer = time.AfterFunc(w.stall, func() { cancel(ErrStalled) })
	sent := req.WithContext(ctx)
	sent.Body = body
	resp, err := base.RoundTrip(sent)
	w.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, w.explain(err, mayPass(err))
	}
	w.body, resp.Body, resp.Request = resp.Body, w, req
	switch code := resp.StatusCode; {
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= 500 && code != http.StatusNotImplemented:
		w.Close()
		return nil, transient{StatusError(code), retryAfter(resp.Header.Get("Retry-After"))}
	}
	return resp, nil
}

// StatusError is an HTTP status. It leaves out the server's own words, which could be anything.
type StatusError int

func (code StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(code), http.StatusText(int(code)))
}

// mayPass is false for failures that waiting does not cure: an unknown name, a closed port, a bad certificate.
func mayPass(err error) bool {
	var network net.Error
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) ||
		errors.As(err, &network) && network.Timeout() ||
		// net/http exports none of these.
		strings.Contains(err.Error(), "http2:") || strings.Contains(err.Error(), "stream error") ||
		strings.Contains(err.Error(), "server closed idle connection")
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// withoutForeignCredentials keeps only harmless headers once a chain of
// redirects has left its first origin. net/http alone would send credentials on
// to another port, a subdomain or plain http.
func withoutForeignCredentials(req *http.Request) *http.Request {
	for hop := req; hop.Response != nil; {
		hop = hop.Response.Request
		if hop.URL.Scheme == req.URL.Scheme && strings.EqualFold(hop.URL.Host, req.URL.Host) {
			continue
		}
		bare := req.Clone(req.Context())
		for name := range bare.Header {
			switch name {
			case "Accept", "Accept-Encoding", "Content-Encoding", "Content-Type", "Git-Protocol", "Range", "User-Agent":
			default:
				delete(bare.Header, name)
			}
		}
		return bare
	}
	return req
}

// watched is a response body that gives up on a silent server. Its clock runs
// only during Read, so that a slow disk is not taken for a stall.
type watched struct {
	body   io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	stall  time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.stall)
	n, err := w.body.Read(p)
	w.timer.Stop()
	if err != nil && !errors.Is(err, io.EOF) {
		err = w.explain(fmt.Errorf("the transfer broke off: %w", err), true)
	}
	return n, err
}

func (w *watched) Close() error {
	defer w.cancel(nil)
	return w.body.Close()
}

func (w *watched) explain(err error, mayPass bool) error {
	switch {
	case errors.Is(context.Cause(w.ctx), ErrStalled):
		return Transient(fmt.Errorf("%w for %s", ErrStalled, w.stall))
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	case mayPass:
		return Transient(err)
	}
	return err
}
