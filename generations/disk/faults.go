//go:build faults

package disk

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// A binary built with the tag "faults" obeys two variables:
//
//	CLAWD_FAULT_LOG=file   append a line "<step> <op> <path>" for each step, counted from 1
//	CLAWD_FAULT=kill:N     die by SIGKILL in place of step N
//	CLAWD_FAULT=enospc:N   fail step N with ENOSPC, or with EIO for "eio:N"
//	CLAWD_FAULT=full:N     from step N on, fail each step that takes up space
func init() {
	kind, number, _ := strings.Cut(os.Getenv("CLAWD_FAULT"), ":")
	at, _ := strconv.Atoi(number)
	log, _ := os.OpenFile(os.Getenv("CLAWD_FAULT_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	var mu sync.Mutex
	count := 0
	Intercept(func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		count++
		if log != nil {
			fmt.Fprintln(log, count, op, path)
		}
		switch {
		case kind == "kill" && count == at:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		case kind == "eio" && count == at:
			return syscall.EIO
		case kind == "enospc" && count == at,
			kind == "full" && count >= at && TakesSpace(op):
			return syscall.ENOSPC
		}
		return nil
	})
}
