package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"clawd/resolve/git/gitconfig"
	"clawd/schema"
)

// login is a user and password. The zero value is a visit with neither.
type login struct {
	from           string // for messages
	user, password string
}

// access steps through the credentials for one repository. None but a password
// in the address itself is sent before the server has refused a request, so a
// stale token cannot break a public source.
type access struct {
	client  *Client
	address url.URL // after mirrors and insteadOf
	config  gitconfig.Config

	mu         sync.Mutex
	tried      []*login // the last is the one in use
	challenged bool
}

func (c *Client) newAccess(address url.URL, config gitconfig.Config) *access {
	a := &access{client: c, address: address, config: config, tried: []*login{{}}}
	if _, complete := address.User.Password(); complete {
		a.tried[0] = a.inAddress()
	}
	return a
}

// inAddress may be a name alone, which is either a token or a hint for a helper.
func (a *access) inAddress() *login {
	if a.address.User == nil {
		return nil
	}
	password, _ := a.address.User.Password()
	return &login{"the credentials in the address", a.address.User.Username(), password}
}

func (a *access) current() *login {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.tried[len(a.tried)-1]
}

// after returns what to try now that failed got this status, or nil if nothing is left.
func (a *access) after(ctx context.Context, failed *login, status int) *login {
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := a.tried[len(a.tried)-1]; last != failed {
		return last
	}
	a.challenged = a.challenged || status == http.StatusUnauthorized
	for _, source := range []func() *login{a.inAddress, a.gitHubToken, a.netrc, func() *login { return a.helper(ctx) }} {
		next := source()
		if next != nil && !slices.ContainsFunc(a.tried, func(l *login) bool { return l.from == next.from }) {
			a.tried = append(a.tried, next)
			return next
		}
	}
	return nil
}

func (a *access) isGitHub() bool {
	return a.address.Scheme == "https" && strings.TrimSuffix(strings.ToLower(a.address.Host), ":443") == "github.com"
}

func (a *access) gitHubToken() *login {
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN"} {
		token := strings.TrimSpace(os.Getenv(name))
		if token != "" && a.isGitHub() && !slices.ContainsFunc(a.tried, func(l *login) bool { return l.password == token }) {
			return &login{name, "x-access-token", token}
		}
	}
	return nil
}

// netrc ignores a default entry, which would give its password to any server that asks.
func (a *access) netrc() *login {
	data, err := schema.ReadFile(cmp.Or(os.Getenv("NETRC"), gitconfig.ExpandPath("~/.netrc")))
	if err != nil {
		return nil
	}
	var words []string
	for line := range strings.Lines(string(schema.Text(data))) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	var found *login
	for i := 0; i+1 < len(words) && words[i] != "default"; i++ {
		switch word, value := words[i], strings.Trim(words[i+1], `"`); {
		case word == "machine" && found != nil:
			return found
		case word == "machine" && strings.EqualFold(value, a.address.Hostname()):
			found = &login{from: ".netrc"}
		case word == "login" && found != nil:
			found.user = value
		case word == "password" && found != nil:
			found.password = value
		case word != "machine" && word != "login" && word != "password":
			continue
		}
		i++
	}
	return found
}

// helper asks git's credential helpers, once for each server. They may not
// prompt, and are not told the outcome, so nothing stored is erased.
func (a *access) helper(ctx context.Context) *login {
	if !a.challenged {
		return nil
	}
	query := a.address
	if query.User != nil {
		query.User = url.User(query.User.Username())
	}
	key := query
	if !slices.ContainsFunc(a.config, dependsOnPath) {
		key.Path, key.RawPath = "", ""
	}
	found, _ := a.client.logins.get(key.String(), func() (*login, error) {
		ctx, cancel := context.WithTimeout(ctx, a.client.web.Options().Stall)
		defer cancel()
		cmd := command(ctx, "git", "credential", "fill")
		cmd.Dir = "/" // away from any repository's own settings
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("url=%s\n\n", &query))
		out, err := cmd.Output()
		if err != nil {
			return nil, err // no git, no helper, or none that knows the server
		}
		found := &login{from: "git's credential helper"}
		for line := range strings.Lines(string(out)) {
			switch name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "="); name {
			case "username":
				found.user = value
			case "password":
				found.password = value
			}
		}
		return found, nil
	})
	return found
}

func dependsOnPath(e gitconfig.Entry) bool {
	return e.Section == "credential" && (e.Name == "usehttppath" || strings.Count(strings.TrimSuffix(e.Subsection, "/"), "/") > 2)
}

// conceal takes the credentials in use, in any form that was sent, out of a refusal that repeats them.
func (h *httpRemote) conceal(err error) error {
	if !errors.As(err, new(refusal)) {
		return err
	}
	sent := &http.Request{Header: http.Header{}}
	h.authorize(sent, h.access.current())
	user, password, _ := sent.BasicAuth()
	secrets := []string{cmp.Or(password, user)}
	for _, value := range slices.Concat(slices.Collect(maps.Values(sent.Header))...) {
		secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	text := err.Error()
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "…")
		}
	}
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}

func (a *access) denied(status string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	problem := schema.Errorf("the repository is private or does not exist (%s)", status)
	var sources []string
	for _, l := range a.tried {
		if l.from != "" {
			sources = append(sources, l.from)
		}
	}
	if len(sources) > 0 {
		problem.Detail = "Tried without success: " + strings.Join(sources, ", ") + "."
	}
	ways := "add " + a.address.Hostname() + " to ~/.netrc"
	if a.isGitHub() {
		ways = "set GITHUB_TOKEN"
	}
	return problem.Fixf("Check the address. For a private repository, %s, set up a git credential helper, or use a git+ssh:// source.", ways)
}
