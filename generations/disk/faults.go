//go:build faults

package disk

import "os"

// A binary built with the tag "faults" takes a Fault from CLAWD_FAULT, and
// appends its steps to the file that CLAWD_FAULT_LOG names.
func init() {
	log, _ := os.OpenFile(os.Getenv("CLAWD_FAULT_LOG"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600) // a nil file takes no writes
	Intercept(Fault(os.Getenv("CLAWD_FAULT"), log))
}
