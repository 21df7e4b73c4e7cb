package resolve

import (
	"errors"
	"sync"
	"sync/atomic"
)

// Each calls fn for every item, up to limit at once, and joins the errors in the
// items' order, so that one failure hides no other. Its workers take item after
// item: growing a new goroutine's stack costs more than most plugins do.
func Each[T any](items []T, limit int, fn func(T) error) error {
	errs := make([]error, len(items))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(limit, len(items)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				errs[i] = fn(items[i])
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}
