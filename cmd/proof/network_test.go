package proof

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"

	"clawd/resolve/git/gittest"
)

type networkFault struct {
	hook    gittest.Hook
	says    string
	passing bool // a retry gets past it
}

func answer(contentType, body string) gittest.Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) // the client may have left
	}
}

func networkFaults() map[string]networkFault {
	const refusal = "ERR go away\x1b[2J\n"
	return map[string]networkFault{
		"silence":         {gittest.Hang, "sent nothing for", true},
		"stall":           {gittest.Stall, "sent nothing for", true},
		"reset":           {gittest.Reset, "tried 4 times", true},
		"truncation":      {gittest.Truncate, "cut short", true},
		"429":             {gittest.Status(429, "Retry-After", "1"), "429 Too Many Requests (tried 4 times)", true},
		"429 for an hour": {gittest.Status(429, "Retry-After", "3600"), "asks to wait 1h", false},
		"500":             {gittest.Status(500), "500 Internal Server Error", true},
		"502":             {gittest.Status(502), "502 Bad Gateway", true},
		"503":             {gittest.Status(503), "503 Service Unavailable", true},
		"401":             {gittest.Status(401), "private or does not exist", false},
		"404":             {gittest.Status(404), "private or does not exist", false},
		"redirect loop":   {gittest.Redirect(""), "redirects more than 10 times", false},
		"sign-in page":    {answer("text/html", "<h1>Sign in</h1>"), "web page", false},
		"refusal":         {answer("application/x-git-upload-pack-advertisement", fmt.Sprintf("%04x%s", 4+len(refusal), refusal)), "the server says: go away", false},
	}
}

// Each fault meets both requests: the one for a branch's commit, and the one for its pack.
func TestNetworkFaults(t *testing.T) {
	t.Parallel()
	const mostRequests = 12
	var cases sync.WaitGroup // they mostly sleep, so all run at once
	for name, fault := range networkFaults() {
		for _, pinned := range []bool{false, true} {
			cases.Go(func() {
				t.Run(fmt.Sprint(name, " pinned=", pinned), func(t *testing.T) {
					u := newUser(t)
					source := "github:acme/alpha"
					if rev := u.release(t, "alpha", "v1"); pinned {
						source += "?rev=" + rev
					}
					u.Config(t, fmt.Sprintf(`plugin "alpha" { source = %q }`, source))
					impatient := u
					if fault.says == "sent nothing for" {
						impatient = u.with("CLAWD_NETWORK_TIMEOUT=1s")
					}
					u.Git.SetHook(fault.hook)
					out := impatient.refused(t, "apply")
					says(t, out, `plugin "alpha"`, "acme/alpha", fault.says, "Nothing was changed.")
					plainText(t, out)
					if n := u.Git.Requests(); n > mostRequests {
						t.Errorf("%d requests, want at most %d", n, mostRequests)
					}

					if u.Git.SetHook(nil); fault.passing {
						u.Git.SetHook(gittest.First(1, fault.hook))
					}
					u.with("CLAWD_NETWORK_TIMEOUT=5s").clawd(t, "apply")
					says(t, u.Run(t, "alpha"), "alpha v1")
				})
			})
		}
	}
	cases.Wait()
	count(t, len(networkFaults()), "kinds of network fault")
}

func TestADamagedPackIsNotInstalled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.release(t, "alpha", "v1")
	u.Config(t, plugins("alpha"))
	u.Git.SetHook(gittest.Rewrite(func(body []byte) []byte {
		if i := bytes.Index(body, []byte("PACK")); i >= 0 {
			body[(i+len(body))/2] ^= 1
		}
		return body
	}))
	says(t, u.refused(t, "apply"), "damaged data")
	u.Git.SetHook(nil)
	u.clawd(t, "apply")
	u.clawd(t, "verify")
}

func TestAMovedRepositoryInstalls(t *testing.T) {
	t.Parallel()
	u, old := newUser(t), gittest.New(t)
	u.release(t, "alpha", "v1")
	old.SetHook(gittest.Redirect(u.Git.URL))
	u.clawd(t, "add", "git+"+old.URL+"/acme/alpha")
	says(t, u.Run(t, "alpha"), "alpha v1")
}
