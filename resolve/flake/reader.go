package flake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"clawd/resolve/nix"
	"clawd/schema"
)

var (
	errUnmodelled = errors.New("not modelled")
	errFetch      = errors.New("an input cannot be fetched")
)

// A reader is one evaluation of one flake for one system.
type reader struct {
	Options
	ctx     context.Context
	dir     schema.Path
	eval    *nix.Evaluator
	files   *files
	recipes schema.Recipes
	// foreign has the recipes that came from a package set for another system.
	foreign map[schema.Path]bool
	flakes  int // loaded so far
	spent   int // bytes of text and list that have left the evaluator
}

func newReader(ctx context.Context, dir schema.Path, opt Options) *reader {
	r := &reader{Options: opt, ctx: ctx, dir: dir, recipes: schema.Recipes{}, foreign: map[schema.Path]bool{}}
	r.files = &files{store: opt.Store, trees: map[string]string{}, subsets: map[schema.RecipeID]subset{}}
	r.files.mount(dir, "")
	r.eval = nix.New(ctx, nix.Options{
		FS:       r.files,
		System:   string(opt.System),
		Display:  r.files.display,
		Builtins: r.builtins(),
		Internal: inModel,
		Parsed:   parsedModel,
	})
	return r
}

func (r *reader) read(rev string, want query) (*Result, error) {
	root := &node{reader: r, dir: r.dir, info: revision(rev, 0, 0)}
	if rev == "" {
		const none = "0000000000000000000000000000000000000000"
		root.info["dirtyRev"], root.info["dirtyShortRev"] = none+"-dirty", none[:7]+"-dirty"
	}
	result, err := want(r, root)
	file := schema.Pos{File: r.files.display(string(r.dir.Join("flake.nix")))}
	if err != nil {
		if problem, ok := errors.AsType[*schema.Error](err); ok {
			problem.Pos = cmp.Or(problem.Pos, file)
		}
		return nil, err
	}
	result.Pos, result.Description = cmp.Or(result.Pos, file), cmp.Or(result.Description, root.description)
	if err := r.gather(result); err != nil {
		return nil, err
	}
	return result, nil
}

// spend counts work that the evaluator's own limits do not see. Sharing lets a
// short expression hand over the same long text or list any number of times.
func (r *reader) spend(bytes int) error {
	const budget, overhead = 128 << 20, 128
	if r.spent += bytes + overhead; r.spent <= budget {
		return nil
	}
	return &schema.Error{
		Summary: fmt.Sprintf("the flake's packages take more than %d MiB to describe", budget>>20), Pos: r.eval.Pos(),
		Fix: "Look for a list or a string that keeps growing.", Err: nix.ErrLimit,
	}
}

// unmodelled refuses something that the model does not cover.
func unmodelled(what string) *schema.Error {
	return &schema.Error{Summary: "clawd's model of nixpkgs does not cover " + what, Fix: useNix, Err: errUnmodelled}
}

// place returns pos if a person can open it, or else the call that is under way.
func (r *reader) place(pos schema.Pos) schema.Pos {
	if pos.File == "" || inModel(pos.File) {
		return r.eval.Pos()
	}
	return pos
}

// fileError names a file as the user knows it, and not by its place in the store.
func (r *reader) fileError(name string, err error) error {
	var problem *schema.Error
	if errors.Is(err, fs.ErrNotExist) {
		problem = schema.Errorf("%s does not exist", r.files.display(name)).Fixf("Add it to the plugin, or correct the path.")
	} else if !errors.As(err, &problem) {
		problem = schema.Errorf("cannot read %s: %w", r.files.display(name), err)
	}
	return problem.At(r.place(problem.Pos))
}
