package web_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clawd/resolve/archive/archivetest"
	"clawd/resolve/git/gittest"
	"clawd/resolve/web"
	"clawd/resolve/web/webtest"
	"clawd/schema/testkit"
)

var content = []byte(strings.Repeat("payload ", 100))

// download also checks that the file is whole, or after an error empty.
func download(ctx context.Context, t *testing.T, opt web.Options, urls ...string) error {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	testkit.Must(t, err)
	defer f.Close()
	opt.Backoff = time.Millisecond
	failure := web.New(opt).Download(ctx, urls, webtest.SRI(content), f)
	got, err := io.ReadAll(f)
	testkit.Must(t, err)
	if failure == nil && string(got) != string(content) || failure != nil && len(got) > 0 {
		t.Errorf("the file has %d bytes after %v", len(got), failure)
	}
	return failure
}

func shortOfLength(w http.ResponseWriter, r *http.Request, files http.Handler) {
	w.Header().Set("Content-Length", "800")
	gittest.Truncate(w, r, files)
}

func hangUp(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

func TestFaultsThatMayPass(t *testing.T) {
	for name, c := range map[string]struct {
		hook  gittest.Hook
		cause string
		stall time.Duration
	}{
		"408":                 {hook: gittest.Status(408), cause: "408"},
		"429":                 {hook: gittest.Status(429, "Retry-After", "0"), cause: "429"},
		"429 with a date":     {hook: gittest.Status(429, "Retry-After", "Mon, 01 Jan 2001 00:00:00 GMT"), cause: "429"},
		"500":                 {hook: gittest.Status(500), cause: "500"},
		"502":                 {hook: gittest.Status(502), cause: "502"},
		"503":                 {hook: gittest.Status(503, "Retry-After", "soon"), cause: "503"},
		"hang-up":             {hook: hangUp, cause: "EOF"},
		"reset":               {hook: gittest.Reset, cause: "broke off"},
		"short of its length": {hook: shortOfLength, cause: "broke off"},
		"no answer":           {gittest.Hang, "sent nothing", 300 * time.Millisecond},
		"stall":               {gittest.Stall, "sent nothing", 300 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := webtest.New(t)
			address, opt := s.Put("/file", content), web.Options{Stall: c.stall}
			s.SetHook(c.hook)
			testkit.WantError(t, download(t.Context(), t, opt, address), address, c.cause, "tried 4 times")
			if n := len(s.Requests()); n > 4 {
				t.Errorf("%d requests", n)
			}
			s.SetHook(gittest.First(1, c.hook))
			testkit.Must(t, download(t.Context(), t, opt, address))
		})
	}
}

func TestFaultsThatStay(t *testing.T) {
	endless := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		for r.Context().Err() == nil {
			w.Write(content) //nolint:errcheck // until the client leaves
		}
	}
	for name, c := range map[string]struct {
		hook     gittest.Hook
		cause    string
		requests int
	}{
		"401":                  {hook: gittest.Status(401), cause: "401"},
		"403":                  {hook: gittest.Status(403), cause: "403"},
		"404":                  {hook: gittest.Status(404), cause: "404"},
		"206":                  {hook: gittest.Status(206), cause: "206"},
		"429 for an hour":      {hook: gittest.Status(429, "Retry-After", "3600"), cause: "asks to wait 1h"},
		"half, as if whole":    {hook: gittest.Truncate, cause: "checksum mismatch"},
		"announced too large":  {hook: gittest.Status(200, "Content-Length", "9000000000"), cause: "limit of 1 MiB"},
		"endless":              {hook: endless, cause: "limit of 1 MiB"},
		"redirect to a file":   {hook: gittest.Status(302, "Location", "file:///nowhere"), cause: "unsupported protocol"},
		"redirect to no place": {hook: gittest.Status(302), cause: "302"},
		"loop of redirects":    {gittest.Redirect(""), "redirects", 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := webtest.New(t)
			s.SetHook(c.hook)
			testkit.WantError(t, download(t.Context(), t, web.Options{MaxBytes: 1 << 20}, s.Put("/file", content)), c.cause)
			if n := len(s.Requests()); n != cmp.Or(c.requests, 1) {
				t.Errorf("%d requests", n)
			}
		})
	}
}

// The second request can come only after the wait, so cancelling first shows that there is one.
func TestRetryAfterIsObeyed(t *testing.T) {
	s := webtest.New(t)
	s.SetHook(gittest.Status(429, "Retry-After", "25"))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if err := download(ctx, t, web.Options{}, s.Put("/file", content)); !errors.Is(err, context.DeadlineExceeded) || len(s.Requests()) > 1 {
		t.Errorf("%v after %d requests", err, len(s.Requests()))
	}
}

func TestAddressesAreTriedInTurn(t *testing.T) {
	s := webtest.New(t)
	urls := []string{s.URL + "/gone", s.Put("/other", []byte("other")), s.Put("/file", content)}
	testkit.Must(t, download(t.Context(), t, web.Options{}, urls...))
	testkit.WantError(t, download(t.Context(), t, web.Options{}, urls[:2]...), "404", "checksum mismatch")
	testkit.WantError(t, download(t.Context(), t, web.Options{}, "file:///nowhere"), "not an http or https URL")

	before := len(s.Requests())
	if err := download(t.Context(), t, web.Options{Offline: true}, urls[2]); !errors.Is(err, web.ErrOffline) || len(s.Requests()) > before {
		t.Errorf("offline: %v", err)
	}
	mirrors := map[string]string{s.URL + "/": s.URL + "/wrong/", s.URL + "/far/": s.URL + "/"}
	testkit.Must(t, download(t.Context(), t, web.Options{Mirrors: mirrors}, s.URL+"/far/file"))
}

func TestUnknownCertificateIsRefused(t *testing.T) {
	s := httptest.NewUnstartedServer(http.NotFoundHandler())
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	testkit.WantError(t, download(t.Context(), t, web.Options{}, s.URL), "certificate")
}

func TestContentEncodingIsLeftAlone(t *testing.T) {
	s, packed := webtest.New(t), archivetest.Gzip(content)
	s.SetHook(func(w http.ResponseWriter, r *http.Request, files http.Handler) {
		w.Header().Set("Content-Encoding", "gzip")
		files.ServeHTTP(w, r)
	})
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	testkit.Must(t, err)
	defer f.Close()
	testkit.Must(t, web.New(web.Options{}).Download(t.Context(), []string{s.Put("/a.gz", packed)}, webtest.SRI(packed), f))
}

func TestCredentialsStayWithTheirServer(t *testing.T) {
	home, other := webtest.New(t), webtest.New(t)
	other.Put("/file", content)
	address := strings.Replace(home.URL, "://", "://me:hunter2@", 1) + "/file?token=hunter2"
	for _, base := range []string{other.URL, other.AsOtherHost()} {
		home.SetHook(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			gittest.Auth("me", "hunter2")(w, r, http.RedirectHandler(base+"/file", http.StatusFound))
		})
		testkit.Must(t, download(t.Context(), t, web.Options{}, address))
	}
	for _, r := range other.Requests() {
		if r.Header.Get("Authorization")+r.Referer() != "" {
			t.Errorf("the other server got %v", r.Header)
		}
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	s := webtest.New(t)
	host := strings.TrimPrefix(s.URL, "http://")
	for _, mirror := range []string{
		"http://me:hunter2@" + host + "/", "http://hunter2@" + host + "/", s.URL + "/?token=hunter2&path=", s.URL + "/?auth=hunter2&path=",
		"http://me:hunter2 x@" + host + "/", "http://me:hunter2/x@" + host + "/", "ftp://hunter2@" + host + "/",
	} {
		err := download(t.Context(), t, web.Options{Mirrors: map[string]string{s.URL + "/": mirror}}, s.URL+"/file")
		if testkit.WantError(t, err, "cannot download"); strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestParseHash(t *testing.T) {
	const empty = "sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
	const hex = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	for _, text := range []string{empty, " " + empty + "\n", empty[7:], hex, "SHA256:" + strings.ToUpper(hex), "0mdqa9w1p6cmli6976v4wi0sw9r4p5prkj7lzfd1877wk11c9c73"} {
		if got, err := web.ParseHash(text, ""); got != empty {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "sha256-", hex[1:], "md5:" + hex[:32], "sha512:" + hex, strings.Repeat("z", 52), strings.Repeat("e", 52)} {
		if got, err := web.ParseHash(text, ""); err == nil {
			t.Errorf("%q: %q", text, got)
		}
	}
}
