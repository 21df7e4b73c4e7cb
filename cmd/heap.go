package cmd

import (
	"runtime"
	"runtime/debug"
)

// delayCollection puts off the first garbage collection until the heap has 24 MB,
// which most runs never reach. After it the collector is as eager as it was.
func delayCollection() {
	const percent = 600 // of the runtime's first goal, 4 MB
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, debug.SetGCPercent(percent))
}
