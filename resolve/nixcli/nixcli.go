// Package nixcli hands a plugin's evaluation and build to the installed Nix, for
// the flakes that clawd's model of nixpkgs does not cover.
package nixcli

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/resolve/proc"
	"clawd/resolve/web"
	"clawd/schema"
)

var (
	//go:embed load.nix
	loadNix string
	//go:embed contract.nix
	contractNix string
	//go:embed report.nix
	reportNix string
)

// runner runs Nix on one flake.
type runner struct {
	scope   string // a let that binds `flake`, `contract` and `report`
	file    schema.Pos
	offline bool
	log     io.Writer
}

func newRunner(st *store.Store, dir schema.Path, rev string, offline bool, log io.Writer) (*runner, error) {
	if _, err := exec.LookPath("nix"); err != nil {
		return nil, schema.Errorf(`builder = "nix" needs Nix, and there is no nix command on PATH`).
			Fixf("Install Nix, or remove the builder line to let clawd build the plugin itself.")
	}
	name, rel, _ := dir.Tree()
	file := schema.Pos{File: path.Join(rel, "flake.nix")}
	info, err := st.Info(store.Entry(name))
	if err != nil {
		return nil, err
	}
	if _, err := st.Real(dir.Join("flake.nix")); err != nil {
		return nil, schema.Errorf(`builder = "nix" needs a flake, and the plugin has no %s`, file.File).
			Fixf("Remove the builder line, or name the flake's folder with ?dir=.")
	}
	root, err := filepath.EvalSymlinks(st.Path(store.Entry(name)))
	if err != nil {
		return nil, err
	}

	// Nix checks the hash, so it sees the pinned tree or nothing. The tree has no commit date.
	source := fmt.Sprintf(`builtins.fetchTree { type = "path"; path = %s; narHash = %s; }
		// { lastModified = 0; lastModifiedDate = "19700101000000"; submodules = false; }`, quote(root), quote(info.Hash))
	if rev != "" {
		source += fmt.Sprintf(" // { rev = %s; shortRev = %s; revCount = 0; }", quote(rev), quote(rev[:min(7, len(rev))]))
	}
	scope := fmt.Sprintf("let flake = (%s) { source = %s; dir = %s; }; contract = (%s); report = (%s); in ",
		loadNix, source, quote(rel), contractNix, reportNix)
	return &runner{scope: scope, file: file, offline: offline, log: log}, nil
}

// quote returns a Nix string that stands for text.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "\r", `\r`).Replace(text) + `"`
}

// eval decodes the value of expr into result.
//
// Evaluation is pure, which has no builtins.currentSystem. A flake that asks for
// it gets restricted evaluation instead, which also keeps the user's files and
// variables out of reach.
func (r *runner) eval(ctx context.Context, result any, expr string, system schema.System, options ...string) error {
	args := append([]string{"--extra-experimental-features", "nix-command flakes", "eval", "--json", "--expr", r.scope + expr}, options...)
	if r.offline {
		args = append(args, "--offline")
	}
	const failed = "Nix could not evaluate the flake"
	out, err := r.run(ctx, failed, "nix", args...)
	if problem, ok := errors.AsType[*schema.Error](err); ok && strings.Contains(problem.Detail, "currentSystem") {
		out, err = r.run(ctx, failed, "nix", append(args, "--impure", "--option", "restrict-eval", "true",
			"--option", "nix-path", "", "--option", "system", string(system), "--option", "extra-allowed-uris", remoteURIs)...)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, result); err != nil {
		return schema.Errorf("the contract has a value of the wrong type: %w", err).At(r.file)
	}
	return nil
}

// remoteURIs has each scheme as both older and newer versions of Nix match it.
const remoteURIs = "github: gitlab: sourcehut: https: git+https: git+ssh: https:// git+https:// git+ssh://"

func (r *runner) run(ctx context.Context, failed, name string, args ...string) ([]byte, error) {
	var stderr tail
	cmd := proc.Command(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", environment(), io.MultiWriter(&stderr, r.log)
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(stderr) == 0:
		return nil, schema.Errorf("%s: %w", failed, err).At(r.file)
	}
	return nil, schema.Errorf("%s", failed).At(r.file).Detailf("%s", web.Redact(stderr.String()))
}

// environment has Nix's own settings and what it needs to find them and to fetch.
// NIX_PATH stays out, as it would open the user's files to a restricted evaluation.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return !strings.HasPrefix(v, "NIX_") || strings.HasPrefix(v, "NIX_PATH=")
	})
	return slices.Concat(env, proc.NetworkEnv(), proc.Keep("PATH", "HOME", "USER", "TMPDIR", "SSH_AUTH_SOCK",
		"XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"))
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const size = 8 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-size):]
	return len(p), nil
}

// String returns the last lines that are not blank.
func (t tail) String() string {
	const count = 20
	lines := slices.DeleteFunc(bytes.Split(t, []byte("\n")), func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 })
	return string(bytes.Join(lines[max(0, len(lines)-count):], []byte("\n")))
}
