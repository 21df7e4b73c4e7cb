// Package build turns recipes into packages in the store.
package build

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"clawd/build/sandbox"
	"clawd/generations/store"
	"clawd/resolve/git"
	"clawd/resolve/npm"
	"clawd/resolve/web"
	"clawd/schema"
)

// Options configure a Builder.
type Options struct {
	Store   *store.Store
	Web     *web.Client
	Git     *git.Client
	NPM     *npm.Client
	Offline bool
	// Rebuild builds each package once more, as a new entry that later runs keep using.
	Rebuild  bool
	Hidden   []string // secret files, which no build may read wherever they lie
	Progress schema.Progress
	Verbose  io.Writer // also gets every build's log
}

// Builder builds packages. It is safe for concurrent use.
type Builder struct {
	opt     Options
	slots   chan struct{} // one for each build that may run at once
	nonce   string        // sets a rebuild's entries apart
	swept   sync.Once
	verbose sync.Mutex
	tools   sync.Map // by command
}

// Request is what one plugin wants built.
type Request struct {
	Plugin       string
	Origin       string // where it comes from; with Plugin, it names the caches that its scripts may write
	Recipes      schema.Recipes
	Want         []schema.Path // in trees or outputs
	Deps         map[string]schema.NPMTree
	AllowScripts bool
	Without      schema.Globs
}

// Output is a wanted file or folder.
type Output struct {
	Entry store.Entry
	Path  string // exists, and lies in Entry
}

// New returns a Builder. It does no work until something must be built.
func New(opt Options) *Builder {
	b := &Builder{opt: opt, slots: make(chan struct{}, max(2, runtime.NumCPU()))}
	if opt.Rebuild {
		b.nonce = rand.Text()
	}
	return b
}

// Sandboxed reports whether builds are confined on this machine, and why not.
func Sandboxed() (ok bool, why string) { return sandbox.Available() }

// Pending names the recipes that Build would have to run. It starts no process.
func (b *Builder) Pending(req Request) []string {
	var names []string
	for _, n := range b.plan(req).pending() {
		// Standing in for a system package is no build, but its version is checked once.
		if n.System == nil || n.wanted && n.pkg.MinVersion != "" {
			names = append(names, n.label())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Build makes what is missing from the store, and returns each wanted path.
func (b *Builder) Build(ctx context.Context, req Request) (map[schema.Path]Output, error) {
	p := b.plan(req)
	if p.err != nil {
		return nil, p.err
	}
	if err := p.makeAll(ctx, p.roots); err != nil {
		return nil, err
	}
	outputs := make(map[schema.Path]Output, len(req.Want))
	for _, want := range req.Want {
		output, err := p.output(want)
		if err != nil {
			return nil, err
		}
		outputs[want] = output
	}
	return outputs, nil
}

func (p *plan) makeAll(ctx context.Context, nodes []*node) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, n := range nodes {
		group.Go(func() error {
			n.once.Do(func() { n.err = p.make(ctx, n) })
			return n.err
		})
	}
	return group.Wait()
}

// make sets n.entry to a valid entry.
func (p *plan) make(ctx context.Context, n *node) error {
	if n.System != nil {
		return p.systemPackage(ctx, n)
	}
	var found bool
	if n.entry, found = p.lookup(n); found {
		return nil
	}
	if err := p.makeAll(ctx, n.inputs); err != nil {
		return err
	}
	var err error
	switch {
	case n.Checkout != nil:
		return p.checkout(ctx, n)
	case n.Download != nil:
		return p.download(ctx, n)
	case n.Text != nil:
		err = p.text(ctx, n)
	case n.Nix != nil:
		err = p.inSlot(ctx, n, p.nix)
	default:
		err = p.inSlot(ctx, n, p.phases)
	}
	if err == nil && n.entry != n.key {
		err = p.opt.Store.SetAlias(string(n.key), n.entry)
	}
	return err
}

// inSlot waits for its turn before it locks the entry: the other order could deadlock two runs.
func (p *plan) inSlot(ctx context.Context, n *node, build func(context.Context, *node) error) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-p.slots }()
	p.report("building", n)
	return build(ctx, n)
}

func (p *plan) report(verb string, n *node) {
	p.opt.Progress.Report(p.req.Plugin, fmt.Sprintf("%s %s", verb, n.label()))
}
