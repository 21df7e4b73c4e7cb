package git

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"clawd/generations/store"
	"clawd/resolve/git/gittest"
	"clawd/resolve/web"
	"clawd/schema"
	"clawd/schema/testkit"
)

type files = map[string]string

// world is a server, an empty home and an empty store.
type world struct {
	*testing.T
	*gittest.Server
	home    string
	store   *store.Store
	options web.Options
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, Server: gittest.New(t), home: t.TempDir(), options: web.Options{Backoff: time.Millisecond}}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT") || name == "GH_TOKEN" || name == "NETRC" || strings.EqualFold(name, "NO_PROXY") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", w.home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	w.emptyStore()
	return w
}

func (w *world) emptyStore() {
	st, err := store.Open(w.Context(), filepath.Join(w.TempDir(), "clawd"), store.Options{})
	testkit.Must(w, err)
	w.Cleanup(func() { st.Close() })
	w.store = st
}

// client starts a new run.
func (w *world) client() *Client { return New(w.store, web.New(w.options)) }

func (w *world) must(out string, err error) string {
	w.Helper()
	testkit.Must(w, err)
	return out
}

func (w *world) git(args ...string) string {
	w.Helper()
	return w.must(w.Git("o/r", args...))
}

// commit adds to the repository o/r, with content that no other commit has.
func (w *world) commit() string { return w.must(w.Commit("o/r", files{"file": rand.Text()})) }

func (w *world) url() string { return w.URL + "/o/r" }

func (w *world) gitconfig(text string) { testkit.Write(w, w.home, files{".gitconfig": text}) }

// install pins the default branch and fetches it, in a new run.
func (w *world) install(url string) (rev string, err error) {
	c := w.client()
	resolved, err := c.Resolve(w.Context(), schema.Source{URL: url})
	if err == nil {
		_, _, err = c.Fetch(w.Context(), url, resolved.Rev, "")
	}
	return resolved.Rev, err
}

// wantInstall checks that url leads to a new commit of o/r.
func (w *world) wantInstall(url string) {
	w.Helper()
	want := w.commit()
	if got := w.must(w.install(url)); got != want {
		w.Fatalf("pinned %s, want %s", got, want)
	}
	w.wantTree(want)
}

func (w *world) wantTree(rev string) {
	w.Helper()
	if got, want := testkit.Read(w, w.store.Path(Entry(rev)), "file"), w.git("show", rev+":file"); got != want {
		w.Fatalf("the store has %q, want %q", got, want)
	}
}

func (w *world) fetch(url, rev string) (store.Info, error) {
	_, info, err := w.client().Fetch(w.Context(), url, rev, "")
	return info, err
}

// wantRefusal checks that fetching fails and leaves nothing.
func (w *world) wantRefusal(rev string, parts ...string) {
	w.Helper()
	_, err := w.fetch(w.url(), rev)
	testkit.WantError(w, err, append(parts, w.url())...)
	if _, err := os.Lstat(w.store.Path(Entry(rev))); err == nil || w.store.Has(Entry(rev)) {
		w.Error("the failed fetch left an entry")
	}
}

func (w *world) wantRequests(want int) {
	w.Helper()
	if got := w.Requests(); got != want {
		w.Errorf("%d requests, want %d", got, want)
	}
}

func (w *world) serve(handler http.HandlerFunc) *httptest.Server {
	s := httptest.NewServer(handler)
	w.Cleanup(s.Close)
	return s
}

// standInForSSH runs the remote command here, and returns the file that logs its arguments.
func (w *world) standInForSSH() string {
	testkit.Write(w, w.home, files{"bin/ssh": `#!/bin/sh
echo "$@" >>"$HOME/ssh.log"
for command; do :; done
exec sh -c "git ${command#git-}"
`})
	w.Setenv("GIT_SSH_COMMAND", schema.ShellQuote(w.home+"/bin/ssh"))
	return w.home + "/ssh.log"
}
