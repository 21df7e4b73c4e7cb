// Package procs looks at the running processes.
package procs

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Process is a running program with the paths that it uses.
type Process struct {
	PID  int
	Args []string
	// Files are its executable, its working folder, and perhaps its mapped and open files.
	Files []string
}

// Depth says how closely List looks.
type Depth bool

// The depths. A glance costs a tenth as much.
const (
	Glance   Depth = false // at what each process runs, and where
	Thorough Depth = true  // at every mapped and open file too
)

// Describe names a process for a message, as in "clawd apply (pid 12)". Of the
// arguments, which could hold secrets, it gives only a plain word that comes first.
func Describe(pid int) string {
	args := arguments(pid)
	if len(args) == 0 || args[0] == "" {
		return fmt.Sprintf("another process (pid %d)", pid)
	}
	name := Name(args[0])
	if len(args) > 1 && args[1] != "" && strings.Trim(args[1], "abcdefghijklmnopqrstuvwxyz") == "" {
		name += " " + args[1]
	}
	return fmt.Sprintf("%s (pid %d)", name, pid)
}

// Name returns a program's name from its first argument, into which some
// programs write their whole command line.
func Name(arg string) string {
	arg, _, _ = strings.Cut(arg, " -")
	name, _, _ := strings.Cut(filepath.Base(arg), " ")
	return name
}
