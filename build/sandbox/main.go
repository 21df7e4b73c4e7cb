package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"clawd/build/stdenv"
	"clawd/resolve/proc"
)

// A binary that does not call Main refuses roleFlag as an unknown option.
const (
	roleFlag      = "--clawd-build-step"
	roleSupervise = "supervise"
	roleConfine   = "confine"
	roleShell     = "shell"
)

// Main takes over a process that Run started, and returns at once in any other.
// It must be the first call in main and in TestMain.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != roleFlag {
		return
	}
	status, err := 1, errors.New("unknown build step")
	switch os.Args[2] {
	case roleSupervise:
		status, err = supervise()
	case roleConfine:
		err = confineAndExec()
	case roleShell:
		status, err = stdenv.RunFile(context.Background(), os.Args[len(os.Args)-1], os.Stdout, os.Stderr)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// supervise runs the step on standard input until it ends or that input is
// closed, which also happens when clawd is killed.
func supervise() (status int, err error) {
	var step json.RawMessage
	if err := json.NewDecoder(os.Stdin).Decode(&step); err != nil {
		return 1, err
	}
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	syscall.Umask(0o022)
	adoptOrphans()
	cmd := proc.Command(ctx, self, roleFlag, roleConfine)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(step), os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 1, err
	}
	err = cmd.Wait()
	_ = proc.KillGroup(cmd)
	killOrphans()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// confineAndExec restricts one thread and replaces the process from it, so
// that no unrestricted thread is left.
func confineAndExec() error {
	var step Step
	if err := json.NewDecoder(os.Stdin).Decode(&step); err != nil {
		return err
	}
	if err := os.Chdir(step.Dir); err != nil {
		return err
	}
	runtime.LockOSThread()
	if err := confine(step); err != nil {
		return fmt.Errorf("set up the build sandbox: %w", err)
	}
	return fmt.Errorf("run %s: %w", step.Args[0], syscall.Exec(step.Args[0], step.Args, step.Env))
}
