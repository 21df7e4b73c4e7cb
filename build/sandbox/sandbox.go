// Package sandbox runs build steps so that they see only what they were given
// and leave no process behind.
//
// A step is three processes deep. This binary starts again as a supervisor,
// which ends every descendant when the step ends or clawd goes away. It starts
// once more to confine itself, and that process becomes the step's program.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Step is one program and all that it may touch.
type Step struct {
	Args []string // Args[0] is an absolute path
	Dir  string
	Env  []string

	Read  []string // besides SystemDirs
	Write []string
	// Private folders are left out where a wider path in Read would cover them.
	// What Read and Write name inside them is allowed.
	Private []string
	// Hidden paths cannot be read even if Read names them.
	Hidden []string
}

// SystemDirs lists the folders that every step may read.
func SystemDirs() []string {
	return []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/snap",
		"/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew", "/proc", "/sys"}
}

// ShellArgs returns the Args of a step that runs the stdenv.Job stored in a file.
func ShellArgs(jobFile string) ([]string, error) {
	self, err := os.Executable()
	return []string{self, roleFlag, roleShell, jobFile}, err
}

// Run runs a step to its end. The program must call Main first.
func Run(ctx context.Context, step Step, stdout, stderr io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find clawd's own program: %w", err)
	}
	cmd := exec.CommandContext(ctx, self, roleFlag, roleSupervise)
	cmd.Env = []string{}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to read or to type into
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = lifeline.Close
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	sendErr := json.NewEncoder(lifeline).Encode(step)
	err = cmd.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(err, sendErr)
}
