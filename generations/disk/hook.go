package disk

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A Hook sees each step before it happens. An error takes the step's place.
type Hook func(op, path string) error

var hook atomic.Pointer[Hook]

// Intercept installs a hook for a test, and returns the function that removes it.
func Intercept(h Hook) (restore func()) {
	previous := hook.Swap(&h)
	return func() { hook.Store(previous) }
}

// Fault returns a hook that writes "<step> <op> <path>" to log for each step,
// counted from 1, and disturbs the run as fault says:
//
//	kill:N     die by SIGKILL in place of step N
//	eio:N      fail step N with EIO
//	enospc:N   fail step N with ENOSPC
//	full:N     from step N on, fail each step that takes up space
func Fault(fault string, log io.Writer) Hook {
	kind, number, _ := strings.Cut(fault, ":")
	at, _ := strconv.Atoi(number)
	var mu sync.Mutex
	count := 0
	return func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		count++
		fmt.Fprintln(log, count, op, path)
		takesSpace := op == "create" || op == "write" || op == "replace" || op == "mkdir" || op == "symlink"
		switch {
		case kind == "kill" && count == at:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		case kind == "eio" && count == at:
			return syscall.EIO
		case kind == "enospc" && count == at, kind == "full" && count >= at && takesSpace:
			return syscall.ENOSPC
		}
		return nil
	}
}
