package git

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"clawd/resolve/git/gittest"
	"clawd/schema/testkit"
)

func TestFaults(t *testing.T) {
	for name, fault := range map[string]struct {
		hook     gittest.Hook
		want     string
		requests int // until the client gives up
	}{
		"silence":   {gittest.Hang, "sent nothing", 2},
		"stall":     {gittest.Stall, "sent nothing", 2},
		"reset":     {gittest.Reset, "tried 2 times", 2},
		"truncated": {gittest.Truncate, "cut short", 2},
		"429":       {gittest.Status(http.StatusTooManyRequests, "Retry-After", "0"), "429", 2},
		"500":       {gittest.Status(http.StatusInternalServerError), "500", 4}, // also an old server's answer to a new request
		"503":       {gittest.Status(http.StatusServiceUnavailable), "503", 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if fault.want == "sent nothing" {
				w.options.Stall = 400 * time.Millisecond
			}
			w.options.Attempts = 2
			rev := w.commit()
			w.SetHook(fault.hook)
			w.wantRefusal(rev, fault.want)
			w.wantRequests(fault.requests)

			w.options.Attempts = 8
			w.SetHook(gittest.First(1, fault.hook))
			_, err := w.fetch(w.url(), rev)
			testkit.Must(t, err)
			w.wantTree(rev)

			w.SetHook(gittest.First(1, fault.hook))
			w.wantInstall(w.url())
		})
	}
}

func TestAnswerCutAtAnyByteIsNeverInstalled(t *testing.T) {
	w := newWorld(t)
	w.options.Attempts = 1
	rev := w.commit()
	var whole []byte
	w.SetHook(gittest.Rewrite(func(body []byte) []byte {
		whole = body
		return body
	}))
	_, err := w.fetch(w.url(), rev)
	testkit.Must(t, err)
	w.emptyStore()
	for length := range whole {
		w.SetHook(func(rw http.ResponseWriter, _ *http.Request, _ http.Handler) { rw.Write(whole[:length]) }) //nolint:errcheck // the client reports it
		w.wantRefusal(rev)
	}
}

func TestServerThatOnlyKeepsAlive(t *testing.T) {
	w := newWorld(t)
	w.SetHook(func(rw http.ResponseWriter, r *http.Request, _ http.Handler) {
		for packet := "000dpackfile\n"; r.Context().Err() == nil; packet = "0005\x01" {
			if _, err := io.WriteString(rw, packet); err != nil {
				return
			}
		}
	})
	w.wantRefusal(w.commit(), "sent nothing but signs of life")
}

func TestLongRetryAfterIsReported(t *testing.T) {
	w := newWorld(t)
	w.SetHook(gittest.Status(http.StatusTooManyRequests, "Retry-After", "3600"))
	w.wantRefusal(w.commit(), "429", "1h")
	w.wantRequests(1)
}

func TestRedirects(t *testing.T) {
	w := newWorld(t)
	moved := gittest.New(t)
	moved.SetHook(gittest.Redirect(w.URL))
	w.wantInstall(moved.URL + "/o/r")

	moved.SetHook(gittest.Redirect(moved.URL))
	_, err := w.install(moved.URL + "/o/r")
	testkit.WantError(t, err, "redirects more than 10 times")
}

func TestCancel(t *testing.T) {
	w := newWorld(t)
	ctx, cancel := context.WithCancel(t.Context())
	w.SetHook(func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		gittest.Truncate(rw, r, git)
		cancel()
		<-r.Context().Done()
	})
	if _, _, err := w.client().Fetch(ctx, w.url(), w.commit(), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
