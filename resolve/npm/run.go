package npm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"clawd/generations/tree"
	"clawd/resolve/proc"
	"clawd/resolve/web"
	"clawd/schema"
)

const (
	checkRegistry  = "Check the network and the registry that `npm config get registry` names, then try again."
	pinAgain       = "Run `clawd lock update` for this plugin to pin it afresh."
	changedPackage = "The registry serves other content than was pinned. Check `npm config get registry`; if you trust the change, run `clawd lock update` for this plugin."
	useRegistry    = "clawd pins only packages from a registry. Ask the plugin's author to publish or bundle that dependency."
	relock         = "The plugin's author must run `npm install` with npm 7 or later and commit the lockfile."
)

// inScratch calls use in a new project folder with the given package.json and lockfile's packages.
func (c *Client) inScratch(manifest any, packages packages, use func(dir string) error) error {
	dir, err := c.store.TempDir()
	if err != nil {
		return err
	}
	defer tree.RemoveAll(dir) //nolint:errcheck // gc removes what is left
	if manifest == nil {
		manifest = struct{}{}
	}
	if err := writeJSON(filepath.Join(dir, "package.json"), manifest); err != nil {
		return err
	}
	if packages != nil {
		if err := writeJSON(filepath.Join(dir, "package-lock.json"), lockfile{Version: 3, Packages: packages}); err != nil {
			return err
		}
	}
	return use(dir)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// run runs an npm verb in dir. failing begins the summary of an error.
func (c *Client) run(ctx context.Context, failing, dir string, log io.Writer, verb string, args ...string) error {
	for _, command := range []string{"npm", "node"} {
		if _, err := exec.LookPath(command); err != nil {
			return schema.Errorf("%s: %s is not on PATH", failing, command).
				Fixf("Install Node.js with npm: `brew install node`, `apt install nodejs npm`, or from https://nodejs.org.")
		}
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	user := readUserSettings()
	cmd := proc.Command(ctx, "npm", append(c.flags(verb, dir, user), args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, user.env, &stdout, &stderr
	err := cmd.Run()
	output := web.Redact(stderr.String())
	if log != nil {
		fmt.Fprintf(log, "$ npm %s\n%s", verb, output)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	var report struct{ Error failure }
	if json.Unmarshal(stdout.Bytes(), &report) != nil || report.Error.Summary == "" {
		report.Error = failure{Summary: "npm ended with " + err.Error() + "\n" + output}
	}
	return report.Error.explain(failing)
}

// flags outrank the user's settings, so they hold only what would change the result or leave files behind.
func (c *Client) flags(verb, dir string, user userSettings) []string {
	opt := c.web.Options()
	flags := []string{
		verb, "--json", "--loglevel=error", "--color=false", "--progress=false",
		"--ignore-scripts", "--git=false", // git would run a dependency's prepare script in spite of ignore-scripts
		"--workspaces=false", // or npm looks for a project, and its .npmrc, in the folders above
		"--global=false", "--dry-run=false", "--force=false", "--engine-strict=false",
		"--audit=false", "--fund=false", "--update-notifier=false", "--timing=false",
		"--logs-max=0", "--logs-dir=" + filepath.Join(dir, ".logs"),
		"--cache=" + cmp.Or(user.cache, c.store.CacheDir("npm")),
		"--package-lock=true", "--save=true", "--install-strategy=hoisted", "--install-links=false", "--bin-links=true",
		"--include=dev", "--include=optional", "--include=peer",
		fmt.Sprint("--fetch-retries=", opt.Attempts-1),
		fmt.Sprint("--fetch-retry-mintimeout=", opt.Backoff.Milliseconds()),
		fmt.Sprint("--fetch-retry-maxtimeout=", opt.MaxWait.Milliseconds()),
		"--fetch-retry-factor=2",
		fmt.Sprint("--fetch-timeout=", 2*opt.Stall.Milliseconds()), // it also bounds a whole listing, which can be large
	}
	if c.offline {
		flags = append(flags, "--offline")
	}
	return flags
}

// failure is an error as npm reports it.
type failure struct{ Code, Summary, Detail string }

func (f failure) Error() string { return f.Summary }

func hasCode(err error, codes ...string) bool {
	var f failure
	if errors.As(err, &f) {
		for _, code := range codes {
			if strings.HasPrefix(f.Code, code) {
				return true
			}
		}
	}
	return false
}

func (f failure) explain(failing string) error {
	summary, detail, _ := strings.Cut(strings.TrimSpace(web.Redact(f.Summary)), "\n")
	problem := &schema.Error{Summary: failing + ": " + summary, Detail: strings.TrimSpace(detail), Fix: checkRegistry, Err: f}
	switch {
	case hasCode(f, "E404", "ETARGET", "ENOVERSIONS"):
		problem.Fix = "Check the name and version, and that the registry which `npm config get registry` names has them. A private package needs `npm login`."
	case hasCode(f, "E401", "E403", "ENEEDAUTH"):
		problem.Fix = "Run `npm login`, or check the token in your .npmrc."
	case hasCode(f, "ENOTCACHED"):
		problem.Summary, problem.Detail = failing+": it is not in npm's cache", summary
		problem.Fix, problem.Err = "Run once without --offline.", errors.Join(f, web.ErrOffline)
	case hasCode(f, "EINTEGRITY"):
		problem.Fix, problem.Err = changedPackage, errors.Join(f, web.ErrChecksum)
	case hasCode(f, "EALLOW", "EUNSUPPORTEDPROTOCOL") || strings.Contains(f.Summary, "git error"):
		problem.Summary = failing + ": one of them comes from git, a file or a URL"
		problem.Detail, problem.Fix = cmp.Or(strings.TrimSpace(web.Redact(f.Detail)), summary), useRegistry
		problem.Err = errors.Join(f, errUnpinnable)
	case hasCode(f, "EUSAGE"):
		problem.Summary, problem.Fix = failing+": the lockfile does not match package.json", relock
		problem.Detail = strings.Join(lazy(`(?m)^(Invalid|Missing): .*`)().FindAllString(f.Summary, 10), "\n")
	case hasCode(f, "ENOSPC", "EACCES", "EPERM", "EROFS"):
		problem.Fix = "Check that the disk has room, and that you can write to npm's cache."
	}
	return problem
}
