package proof

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"clawd/resolve/git/gittest"
)

const password = "hunter2-xyzzy"

func basicAuth() string { return base64.StdEncoding.EncodeToString([]byte("me:" + password)) }

// signIns are the ways to give clawd a password for the user's server.
func signIns(server string) map[string]files {
	return map[string]files{
		"netrc":  {".netrc": "machine 127.0.0.1 login me password " + password},
		"helper": {".gitconfig": "[credential]\nhelper = \"!f() { echo username=me; echo password=" + password + "; }; f\"\n"},
		"header": {".gitconfig": fmt.Sprintf("[http %q]\nextraHeader = Authorization: Basic %s\n", server, basicAuth())},
		"insteadOf": {".gitconfig": fmt.Sprintf("[url %q]\ninsteadOf = https://github.com/acme/\n",
			strings.Replace(server, "://", "://me:"+password+"@", 1)+"/acme/")},
	}
}

// keepsQuiet fails if the password is in the output, the lockfile or clawd's folder.
func (u user) keepsQuiet(t *testing.T, out string) {
	t.Helper()
	for _, secret := range []string{password, basicAuth()} {
		if strings.Contains(out, secret) {
			t.Errorf("the output has the password:\n%s", out)
		}
		for _, path := range holders(t, u.Home, secret) {
			if path != "./.netrc" && path != "./.gitconfig" {
				t.Errorf("%s has the password", path)
			}
		}
	}
}

// stranger fails the test if a request brings credentials, and otherwise asks for some.
func stranger(t *testing.T) gittest.Hook {
	return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if r.Header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(r.URL, r.Header), password) {
			t.Errorf("credentials came with %s: %v", r.URL, r.Header)
		}
		gittest.Auth("nobody", "nothing")(w, r, git)
	}
}

func TestCredentialsStayWithTheirServer(t *testing.T) {
	t.Parallel()
	for way := range signIns("") {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			u, other := newUser(t), gittest.New(t)
			u.release(t, "alpha", "v1")
			u.Config(t, plugins("alpha"))
			u.Write(t, signIns(u.Git.URL)[way])
			signedIn := func(then gittest.Hook) gittest.Hook {
				return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
					gittest.Auth("me", password)(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { then(w, r, git) }))
				}
			}

			u.Git.SetHook(gittest.Auth("me", password))
			u.keepsQuiet(t, u.clawd(t, "apply", "--verbose")+u.clawd(t, "info", "alpha")+u.clawd(t, "list", "--json"))

			other.SetHook(stranger(t))
			u.Git.SetHook(signedIn(gittest.Redirect(other.URL)))
			out := u.refused(t, "lock", "update", "--verbose")
			says(t, out, "Credentials do not follow a redirect")
			u.keepsQuiet(t, out)

			echo := "ERR " + password + " is wrong, in Basic " + basicAuth()
			for _, hook := range []gittest.Hook{
				gittest.Auth("me", "another"),
				signedIn(answer("application/x-git-upload-pack-advertisement", fmt.Sprintf("%04x%s", 4+len(echo), echo))),
				signedIn(gittest.Status(http.StatusTeapot)),
			} {
				u.Git.SetHook(hook)
				u.keepsQuiet(t, u.refused(t, "lock", "update", "--verbose"))
			}
			u.Git.Close()
			u.keepsQuiet(t, u.refused(t, "lock", "update", "--verbose"))
		})
	}
}

func TestGitHubsTokenDoesNotGoToAMirror(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("GITHUB_TOKEN="+password, "GH_TOKEN="+password)
	u.Config(t, plugins("alpha"))
	u.Git.SetHook(stranger(t))
	out := u.refused(t, "apply")
	says(t, out, "private or does not exist")
	u.keepsQuiet(t, out)
}

func TestAPasswordInASourceIsRefused(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("GITHUB_ACTIONS=true")
	source := "git+" + strings.Replace(u.Git.URL, "://", "://me:"+password+"@", 1) + "/acme/alpha"
	u.keepsQuiet(t, u.refused(t, "add", source))
	u.Config(t, fmt.Sprintf(`plugin "alpha" { source = %q }`, source))
	out := u.refused(t, "apply")
	says(t, out, "password")
	u.Config(t, "")
	u.keepsQuiet(t, out)
	if n := u.Git.Requests(); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}
