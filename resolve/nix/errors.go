package nix

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"clawd/schema"
)

// The kinds of failure that a caller can tell apart with [errors.Is].
var (
	ErrThrown      = errors.New("thrown")            // by throw or assert; all that tryEval catches
	ErrMissing     = errors.New("missing attribute") // in a selection
	ErrUnsupported = errors.New("unsupported")       // needs a store, the network or the machine's state
	ErrLimit       = errors.New("past a limit")      // of depth, steps or memory
)

// failure carries an error up the recursion, by a panic that never leaves the package.
type failure struct{ err error }

// catch, deferred, ends a failure and stores its error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// try runs f. After a failure the evaluator is as it was, and the thunks that
// were under way can be forced again.
func try[T any](e *Evaluator, f func() T) (result T, err error) {
	depth, busy := len(e.stack), len(e.busy)
	defer func() {
		for _, t := range e.busy[busy:] {
			t.busy = false
		}
		e.stack, e.busy = e.stack[:depth], e.busy[:busy]
	}()
	defer catch(&err)
	return f(), nil
}

// check fails with err, if there is one, at the current position unless it has its own.
func (e *Evaluator) check(err error) {
	if err == nil {
		return
	}
	problems := schema.Problems(err)
	if len(problems) == 1 && problems[0].Pos.File == "" {
		placed := *problems[0]
		if _, direct := err.(*schema.Error); !direct { //nolint:errorlint // only a wrapper must be kept as the cause
			placed.Err = err
		}
		err = placed.At(e.nearest(false))
	}
	panic(failure{err})
}

func (e *Evaluator) failf(format string, args ...any) { e.check(schema.Errorf(format, args...)) }

func (e *Evaluator) failAs(kind error, format string, args ...any) {
	e.check(&schema.Error{Summary: fmt.Sprintf(format, args...), Err: kind})
}

// Pos returns the position of the innermost call under way outside the Internal
// files or, if there is no such call, of the innermost expression.
func (e *Evaluator) Pos() schema.Pos {
	if pos := e.nearest(true); pos.File != "" {
		return pos
	}
	return e.nearest(false)
}

func (e *Evaluator) nearest(callsOnly bool) schema.Pos {
	for _, n := range slices.Backward(e.stack) {
		e.steps++
		if _, isCall := n.(*apply); n == nil || callsOnly && !isCall {
			continue
		}
		if at := n.where(); at != nil && !e.internal(at.file) {
			return e.show(at)
		}
	}
	return schema.Pos{}
}

func (e *Evaluator) internal(f *File) bool { return e.opt.Internal != nil && e.opt.Internal(f.path) }

func (e *Evaluator) show(at *place) schema.Pos {
	if e.internal(at.file) {
		return schema.Pos{}
	}
	pos := at.pos()
	pos.File = e.display(pos.File)
	return pos
}

func (e *Evaluator) display(path string) string {
	if e.opt.Display == nil {
		return path
	}
	return e.opt.Display(path)
}

// shorten cuts text from the Nix code to a length that suits a message.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit, text)
}

func quote(text string) string { return strconv.Quote(shorten(text, 100)) }
