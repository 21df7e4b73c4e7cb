package npm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"clawd/generations/tree"
	"clawd/resolve/proc"
	"clawd/resolve/web"
	"clawd/schema"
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

// run runs an npm verb in dir, and returns its JSON. failing begins the summary of an error.
func (c *Client) run(ctx context.Context, failing, dir string, log io.Writer, verb string, args ...string) ([]byte, error) {
	out, err := c.runOnce(ctx, failing, dir, log, verb, args)
	opt := c.web.Options()
	pause := opt.Backoff
	switch {
	case hasCode(err, "E429"):
		// npm neither obeys Retry-After nor passes it on, so wait as long as clawd ever would.
		pause = min(opt.Stall, opt.MaxWait)
	case hasCode(err, "ECONNRESET", "EIDLETIMEOUT"):
		// npm's own retries end where a transfer has begun.
	default:
		return out, err
	}
	select {
	case <-time.After(pause):
		return c.runOnce(ctx, failing, dir, log, verb, args)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Client) runOnce(ctx context.Context, failing, dir string, log io.Writer, verb string, args []string) ([]byte, error) {
	for _, command := range []string{"npm", "node"} {
		if _, err := exec.LookPath(command); err != nil {
			return nil, schema.Errorf("%s: %s is not on PATH", failing, command).
				Fixf("Install Node.js with npm: `brew install node`, `apt install nodejs npm`, or from https://nodejs.org.")
		}
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	user := readUserSettings()
	cmd := proc.Command(ctx, "npm", append(c.flags(verb, dir, user), args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, user.env, &stdout, &stderr
	// An npm too old to know these ignores them, where it would refuse them as flags.
	// pack takes the registry's own tarball for a remote one, and has no dependencies to fetch.
	if verb != "pack" {
		cmd.Env = append(cmd.Env, "npm_config_allow_git=none", "npm_config_allow_remote=none", "npm_config_allow_file=none", "npm_config_allow_directory=root")
	}
	err := cmd.Run()
	output := web.Redact(stderr.String())
	if log != nil {
		fmt.Fprintf(log, "$ npm %s\n%s", verb, output)
	}
	if err == nil || ctx.Err() != nil {
		return stdout.Bytes(), ctx.Err()
	}
	var report struct{ Error failure }
	if json.Unmarshal(stdout.Bytes(), &report) != nil || report.Error.Summary == "" {
		report.Error = failure{Summary: "npm ended with " + err.Error() + "\n" + output}
	}
	return nil, report.Error.explain(failing)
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
