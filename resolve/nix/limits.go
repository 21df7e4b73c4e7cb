package nix

import "clawd/schema"

// The limits of one evaluator. Memory counts all that was ever allocated, which
// bounds the peak without asking the collector.
const (
	maxNesting = 10_000    // of source text, and of data that leaves the evaluator
	maxDepth   = 100_000   // of expressions under evaluation; each takes well under 1 KiB of stack
	maxTokens  = 2_000_000 // in one file; ordinary code of the largest size has far fewer
	maxSteps   = 40_000_000
	maxMemory  = 256 << 20

	stepsPerPoll = 4096 // between looks at the context
	bytesPerStep = 128  // of text that is compared or searched
)

// What values cost, in bytes.
const (
	valueSize  = 16
	attrSize   = 40
	thunkSize  = 48
	frameSize  = 48
	tokenSize  = 96  // its share of the syntax tree
	headerSize = 96  // a set or list, without its content
	entrySize  = 128 // in a Go map, or a slice that grows
)

// work counts steps.
func (e *Evaluator) work(steps int) {
	if e.steps += steps; e.steps >= e.nextPoll {
		e.poll()
	}
}

func (e *Evaluator) scan(text string) { e.work(1 + len(text)/bytesPerStep) }

func (e *Evaluator) poll() {
	e.check(e.ctx.Err())
	if e.steps > maxSteps {
		e.check(limitError("the Nix code takes more than %d million steps", maxSteps/1_000_000))
	}
	e.nextPoll = e.steps + stepsPerPoll
}

// alloc counts memory, and must come before the allocation.
func (e *Evaluator) alloc(bytes int) {
	if e.memory += bytes; e.memory > maxMemory {
		e.outOfMemory()
	}
}

func (e *Evaluator) allocEach(n, size int) { e.alloc(min(n, maxMemory+1) * size) }

func (e *Evaluator) outOfMemory() {
	e.check(limitError("the Nix code needs more than %d MiB of memory", maxMemory>>20))
}

// enter counts one level of recursion, in n or, if that is nil, in Go code.
// A failure needs no leave: try unwinds the stack.
func (e *Evaluator) enter(n node) {
	e.stack = append(e.stack, n)
	if len(e.stack) > maxDepth {
		e.check(limitError("the Nix code recurses more than %d levels deep", maxDepth))
	}
	e.work(1)
}

func (e *Evaluator) leave() { e.stack = e.stack[:len(e.stack)-1] }

func limitError(format string, limit int) *schema.Error {
	err := schema.Errorf(format, limit).Fixf("Look for a recursion that never ends, or a value that keeps growing.")
	err.Err = ErrLimit
	return err
}
