package nix

import (
	"context"
	"io/fs"

	"clawd/schema"
)

// FS is all that Nix code can read. Its paths are absolute and clean. If it also
// has the method ReadLink(path string) (string, error), then a file that is
// imported through a link finds its relative paths beside the target, as in Nix.
type FS interface {
	ReadFile(path string) ([]byte, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	Lstat(path string) (fs.FileInfo, error)
}

// Options configure an Evaluator. All are optional.
type Options struct {
	FS       FS
	System   string                   // builtins.currentSystem
	Display  func(path string) string // how messages show a path
	Builtins map[string]Value         // added to `builtins`, or replacing what is there
	// Internal marks the files that a user cannot open. An error is placed at the
	// nearest expression outside them, and has no position if there is none.
	Internal func(file string) bool
	// Parsed returns the file that importing a path gives, if the caller keeps it parsed, or nil.
	Parsed func(path string) *File
}

// Evaluator runs Nix code. Its errors are *[schema.Error], and it stays usable
// after one, unless it has run out of steps or memory.
type Evaluator struct {
	ctx      context.Context
	opt      Options
	builtins *Attrs
	imports  map[string]Value
	regexes  map[regexKey]*regex

	stack []node   // under evaluation, innermost last
	busy  []*Thunk // being forced

	steps, nextPoll, memory int
}

// New returns an evaluator that stops when ctx ends.
func New(ctx context.Context, opt Options) *Evaluator {
	e := &Evaluator{ctx: ctx, opt: opt, imports: map[string]Value{}, regexes: map[regexKey]*regex{}}
	own := NewAttrs(map[string]Value{
		"builtins":      Lazy(func() (Value, error) { return e.builtins, nil }),
		"currentSystem": opt.System,
	})
	e.nextPoll = stepsPerPoll // nothing may fail outside try
	e.builtins = e.update(standardBuiltins(), e.update(own, NewAttrs(opt.Builtins)))
	e.nextPoll = 0
	return e
}

// Import returns the forced value of a file, or of a folder's default.nix.
func (e *Evaluator) Import(path string) (Value, error) {
	return try(e, func() Value { return e.force(e.importFile(e.path(path))) })
}

// Eval returns the forced value of src, as if it were the content of file.
func (e *Evaluator) Eval(src, file string) (Value, error) {
	return try(e, func() Value { return e.eval(e.parse(src, file, nil).root, &frame{}) })
}

// Run returns the forced value of a parsed file.
func (e *Evaluator) Run(f *File) (Value, error) {
	return try(e, func() Value { return e.eval(f.root, &frame{}) })
}

// Force evaluates v until it is no thunk. What it contains stays lazy.
func (e *Evaluator) Force(v Value) (Value, error) {
	return try(e, func() Value { return e.force(v) })
}

// Call applies fn to each argument in turn, and forces the result.
func (e *Evaluator) Call(fn Value, args ...Value) (Value, error) {
	return try(e, func() Value { return e.call(fn, args...) })
}

// String returns "${v}". A path becomes its own text.
func (e *Evaluator) String(v Value) (string, error) {
	return try(e, func() string { return e.text(v) })
}

// ToString returns builtins.toString v.
func (e *Evaluator) ToString(v Value) (string, error) {
	return try(e, func() string { return e.coerce(v, true) })
}

// ToGo forces v deeply and returns it as toJSON sees it: nil, a bool, int64,
// float64, string, []any or map[string]any.
func (e *Evaluator) ToGo(v Value) (any, error) {
	return try(e, func() any { return e.toGo(v, 0) })
}

func (e *Evaluator) parse(src, file string, scope []string) *File {
	f, err := parse(src, file, scope)
	if err != nil {
		problem := schema.Problems(err)[0]
		problem.Pos.File = e.display(file)
		e.check(problem)
	}
	e.alloc(2*len(src) + tokenSize*f.tokens)
	return f
}
