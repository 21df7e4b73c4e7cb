package git

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"clawd/resolve/git/gittest"
	"clawd/schema"
	"clawd/schema/testkit"
)

const secret = "s3cr3t"

const helperConfig = `[credential]
	helper = "!f() { echo $1 >>\"$HOME/helper.log\"; echo username=me; echo password=` + secret + `; }; f"
`

// credentialSources each give the user "me" and the secret to the server at url.
var credentialSources = map[string]func(w *world, url string){
	"helper": func(w *world, _ string) { w.gitconfig(helperConfig) },
	"netrc": func(w *world, _ string) {
		testkit.Write(w, w.home, files{".netrc": "# machine 127.0.0.1\r\nmachine other login x password default\r\n" +
			"machine 127.0.0.1\r\n  login me\r\n  password " + secret + "\r\ndefault login y password z\r\n"})
	},
	"insteadOf": func(w *world, url string) {
		w.gitconfig(fmt.Sprintf("[url %q]\ninsteadOf = %s\n", strings.Replace(url, "//", "//me:"+secret+"@", 1), url))
	},
	"extraHeader": func(w *world, url string) {
		w.gitconfig(fmt.Sprintf("[http %q]\nextraHeader = AUTHORIZATION: basic bWU6czNjcjN0\n", url))
	},
}

func TestCredentials(t *testing.T) {
	for name, provide := range credentialSources {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			provide(w, w.URL)
			w.SetHook(gittest.Auth("me", secret))
			w.wantInstall(w.url())

			w.SetHook(gittest.Auth("me", "another"))
			_, err := w.install(w.url())
			testkit.WantError(t, err, w.url(), "401", "~/.netrc")
			if strings.Contains(err.Error(), secret) {
				t.Errorf("the error has the password: %v", err)
			}
		})
	}
}

func TestCredentialsStayWithTheirServer(t *testing.T) {
	for name, provide := range credentialSources {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			first := gittest.New(t)
			provide(w, first.URL)
			first.SetHook(func(rw http.ResponseWriter, r *http.Request, _ http.Handler) {
				gittest.Auth("me", secret)(rw, r, http.RedirectHandler(w.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect))
			})
			w.SetHook(func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
				if got := r.Header.Get("Authorization"); got != "" {
					t.Errorf("the second server got %q", got)
				}
				git.ServeHTTP(rw, r)
			})
			w.wantInstall(first.URL + "/o/r")

			w.SetHook(gittest.Auth("me", secret))
			_, err := w.install(first.URL + "/o/r")
			testkit.WantError(t, err, "redirects to "+w.URL, "do not follow")
		})
	}
}

func TestHelperIsAskedOnceAndOnlyWhenNeeded(t *testing.T) {
	w := newWorld(t)
	w.gitconfig(helperConfig)
	w.wantInstall(w.url())
	if _, err := os.Stat(w.home + "/helper.log"); err == nil {
		t.Error("the helper ran for a public repository")
	}

	w.SetHook(gittest.Auth("me", secret))
	c := w.client()
	for _, repo := range []string{"o/a", "o/b"} {
		w.must(w.Commit(repo, files{"a": "1"}))
		_, err := c.Resolve(t.Context(), schema.Source{URL: w.URL + "/" + repo})
		testkit.Must(t, err)
	}
	if got := testkit.Read(t, w.home, "helper.log"); got != "get\n" {
		t.Errorf("the helper's calls: %q", got)
	}
}

func TestUserNameInTheAddress(t *testing.T) {
	w := newWorld(t)
	url := strings.Replace(w.url(), "//", "//me@", 1)
	w.SetHook(func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a public repository was sent a name with no password")
		}
		git.ServeHTTP(rw, r)
	})
	w.wantInstall(url)
	w.SetHook(gittest.Auth("me", ""))
	w.wantInstall(url)
	w.gitconfig(helperConfig)
	w.SetHook(gittest.Auth("me", secret))
	w.wantInstall(url)
}

func TestErrorsHideThePassword(t *testing.T) {
	w := newWorld(t)
	w.SetHook(gittest.Rewrite(func([]byte) []byte {
		answer, _ := encode("ERR " + secret + " has expired")
		return answer
	}))
	for password, want := range (files{secret: "has expired", "a/" + secret: "not a URL"}) {
		w.gitconfig(fmt.Sprintf("[url %q]\ninsteadOf = %s\n", strings.Replace(w.URL, "//", "//me:"+password+"@", 1), w.URL))
		_, err := w.fetch(w.url(), w.commit())
		if testkit.WantError(t, err, want); strings.Contains(err.Error(), secret) {
			t.Errorf("the error has the password: %v", err)
		}
	}
}

func TestNoProxy(t *testing.T) {
	w := newWorld(t)
	proxy := w.serve(func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusProxyAuthRequired) })
	w.gitconfig("[http]\nproxy = " + proxy.URL + "\n")
	w.wantRefusal(w.commit(), "407")
	t.Setenv("NO_PROXY", "127.0.0.1")
	w.wantInstall(w.url())
}

func TestNothingPrompts(t *testing.T) {
	w := newWorld(t)
	testkit.Write(t, w.home, files{"ask": "#!/bin/sh\necho me\n"})
	w.gitconfig("[core]\naskPass = " + w.home + "/ask\n")
	t.Setenv("GIT_ASKPASS", w.home+"/ask")
	w.SetHook(gittest.Auth("me", "me"))
	w.wantRefusal(w.commit(), "401")
}

// standInForGitHub serves the world's repositories over TLS behind a loopback
// proxy, which takes every request there whatever its host.
func (w *world) standInForGitHub() {
	public, private, err := ed25519.GenerateKey(nil)
	testkit.Must(w, err)
	template := &x509.Certificate{DNSNames: []string{"github.com", "github.com.test"}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	testkit.Must(w, err)
	secure := httptest.NewUnstartedServer(w.Server)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	w.Cleanup(secure.Close)

	proxy := w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			w.ServeHTTP(rw, r)
			return
		}
		server, err1 := net.Dial("tcp", secure.Listener.Addr().String())
		client, _, err2 := rw.(http.Hijacker).Hijack()
		if err1 != nil || err2 != nil {
			w.Error(err1, err2)
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(server, client) //nolint:errcheck // ends with the connection
		io.Copy(client, server)    //nolint:errcheck // ends with the connection
	})
	testkit.Write(w, w.home, files{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))})
	w.gitconfig(fmt.Sprintf("[http]\nproxy = %s\nsslCAInfo = ~/ca.pem\n", proxy.URL))
}

func TestGitHubToken(t *testing.T) {
	const github = "https://github.com/o/r"
	w := newWorld(t)
	w.standInForGitHub()
	var sent atomic.Bool
	w.SetHook(func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.Header.Get("Authorization") != "" {
			sent.Store(true)
		}
		gittest.Auth("x-access-token", secret)(rw, r, git)
	})
	_, err := w.install(github)
	testkit.WantError(t, err, github, "set GITHUB_TOKEN")

	t.Setenv("GH_TOKEN", "stale")
	t.Setenv("GITHUB_TOKEN", secret)
	w.options.Mirrors = files{"https://github.com/mirrored/": w.URL + "/o/"}
	for _, url := range []string{"http://github.com/o/r", "https://github.com.test/o/r", "https://github.com:8443/o/r", "https://github.com/mirrored/r"} {
		_, err := w.install(url)
		testkit.WantError(t, err, "401")
		if sent.Load() {
			t.Fatalf("the token went to %s", url)
		}
	}
	w.wantInstall(github)

	w.SetHook(gittest.Redirect("http://github.com"))
	_, err = w.install(github)
	testkit.WantError(t, err, "redirects from https")

	t.Setenv("GIT_SSL_CAINFO", w.home+"/missing.pem")
	_, err = w.install(github)
	testkit.WantError(t, err, github, "missing.pem")
}
