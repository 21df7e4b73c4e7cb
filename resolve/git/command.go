package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clawd/resolve/git/gitconfig"
	"clawd/resolve/proc"
	"clawd/resolve/web"
	"clawd/schema"
)

// program is a transport over the standard streams of a command.
type program struct {
	argv  []string
	fix   string
	stall time.Duration
	slots chan struct{} // nil if any number may run
}

func (c *Client) localTransport(path string, isURL bool) transport {
	if unescaped, err := url.PathUnescape(path); isURL && err == nil {
		path = strings.TrimPrefix(unescaped, "localhost")
	}
	return &program{
		argv: []string{
			"git",
			"-c", "safe.directory=*", // upload-pack runs nothing that a repository configures, whoever owns it
			"-c", "pack.window=0", "-c", "pack.compression=0", // it would only be undone at the other end of the pipe
			"-c", "core.bigFileThreshold=8m", "-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=32m", // bounded memory
			"upload-pack", "--", path,
		},
		fix:   "Check that the folder is a git repository. For its files as they are now, use a path: source.",
		stall: c.web.Options().Stall,
	}
}

// sshTransport takes what follows "ssh://", or else [user@]host:path. It chooses the command as git does.
func (c *Client) sshTransport(address string, isURL bool, config gitconfig.Config) (transport, error) {
	host, path, _ := strings.Cut(address, ":")
	port := ""
	if isURL {
		u, err := url.Parse("ssh://" + address)
		if err != nil {
			return nil, schema.Errorf("that is not a URL").Fixf("Write it as ssh://user@host:port/path.")
		}
		if host, port, path = u.Hostname(), u.Port(), u.Path; u.User != nil {
			host = u.User.Username() + "@" + host
		}
		if strings.HasPrefix(path, "/~") {
			path = path[1:]
		}
	}
	// ssh would take a dash for an option, and may pass the host to a ProxyCommand's shell.
	if host == "" || host[0] == '-' || strings.HasPrefix(path, "-") || strings.ContainsAny(host, " \t\n'\"`$\\;&|<>(){}") {
		return nil, schema.Errorf("that is not a safe SSH address").Fixf("Write it as ssh://user@host:port/path.")
	}

	name := cmp.Or(os.Getenv("GIT_SSH"), "ssh")
	argv := []string{name}
	if line := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), config.Get("core", "sshcommand")); line != "" {
		name, _, _ = strings.Cut(strings.TrimSpace(line), " ")
		argv = []string{"/bin/sh", "-c", line + ` "$@"`, "ssh"}
	}
	if filepath.Base(name) == "ssh" || cmp.Or(os.Getenv("GIT_SSH_VARIANT"), config.Get("ssh", "variant")) == "ssh" {
		argv = append(argv, "-o", "SendEnv=GIT_PROTOCOL")
	}
	if port != "" {
		argv = append(argv, "-p", port)
	}
	return &program{
		argv: append(argv, host, service+" "+schema.ShellQuote(path)),
		fix: "Check the address, and that `git ls-remote` reads it without asking anything:\n" +
			"the host must be in known_hosts, and a key with a passphrase in ssh-agent.",
		stall: c.web.Options().Stall,
		slots: c.sshSlots,
	}, nil
}

// command prepares a program that has no terminal to prompt on, and that is not
// bound to the repository of a git hook which may have started clawd.
func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, name, args...)
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Setsid = false, true
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		switch name, _, _ := strings.Cut(variable, "="); name {
		case "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES":
			return true
		}
		return false
	})
	return cmd
}

func (p *program) exchange(ctx context.Context, talk func(*session) error) error {
	if p.slots != nil {
		p.slots <- struct{}{}
		defer func() { <-p.slots }()
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr head
	cmd := command(running, p.argv[0], p.argv[1:]...)
	cmd.Env = append(cmd.Env, "GIT_PROTOCOL=version=2", "GIT_NO_LAZY_FETCH=1", "SSH_ASKPASS_REQUIRE=never")
	cmd.Stderr = &stderr
	cmd.WaitDelay = 100 * time.Millisecond // ssh's ControlPersist process keeps stderr open
	stdin, err1 := cmd.StdinPipe()
	stdout, err2 := cmd.StdoutPipe()
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return schema.Errorf("%w", err).Fixf("Install %s, or use an https source.", p.argv[0])
	}

	answer := newPackets(&patient{stdout.(*os.File), p.stall})
	greeting, err := readGreeting(answer)
	if err == nil {
		err = talk(&session{greeting, func(request []byte) (*packets, error) {
			go stdin.Write(request) //nolint:errcheck // a server that stopped reading says why in its answer
			return answer, nil
		}})
	}
	// A command that has answered in full, or hung up, gets a moment to end by itself.
	grace := time.Second
	if err != nil && !errors.Is(err, errCutShort) {
		grace = 0
	}
	defer time.AfterFunc(grace, stop).Stop()
	stdin.Close()
	cmd.Wait() //nolint:errcheck // the answer decides
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errCutShort), errors.Is(err, errNotGit), errors.Is(err, web.ErrStalled):
		problem := schema.Errorf("%w", err)
		if answer.count == 0 && errors.Is(err, errCutShort) {
			problem.Summary = "no repository answered"
		}
		return problem.Detailf("%s", web.Redact(strings.TrimSpace(string(stderr)))).Fixf("%s", p.fix)
	}
	return err
}

// patient is a pipe that gives up on a silent writer.
type patient struct {
	pipe  *os.File
	stall time.Duration
}

func (p *patient) Read(buffer []byte) (int, error) {
	if err := p.pipe.SetReadDeadline(time.Now().Add(p.stall)); err != nil {
		return 0, err
	}
	n, err := p.pipe.Read(buffer)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w for %s", web.ErrStalled, p.stall)
	}
	return n, err
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), 2048-len(*h))]...)
	return len(p), nil
}
