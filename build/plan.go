package build

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"clawd/build/system"
	"clawd/generations/store"
	"clawd/schema"
)

// layoutVersion is part of every package's key. Raise it when a recipe would give another result.
const layoutVersion = "1"

// plan is the graph of one request's recipes.
type plan struct {
	*Builder
	req   Request
	nodes map[schema.RecipeID]*node
	order []*node // inputs before what uses them
	roots []*node
	err   error // the first fault in the recipes
}

// node is a recipe in a plan.
type node struct {
	schema.Recipe
	pkg    system.Package    // for a System recipe
	env    map[string]string // for Phases: its Env, less what is never used
	paths  []schema.Path     // all that it mentions
	inputs []*node
	wanted bool
	used   []string    // for a System recipe: the commands that others name by path
	key    store.Entry // its entry, unless it was rebuilt

	once  sync.Once
	entry store.Entry
	err   error
}

func (b *Builder) plan(req Request) *plan {
	p := &plan{Builder: b, req: req, nodes: map[schema.RecipeID]*node{}}
	for _, want := range req.Want {
		if n := p.visit(want); n != nil && !n.wanted {
			n.wanted, p.roots = true, append(p.roots, n)
		}
	}
	return p
}

// visit adds the recipe behind a path, and returns nil for a path in a tree.
func (p *plan) visit(path schema.Path) *node {
	if entry, _, ok := path.Tree(); ok && store.Entry(entry).Valid() {
		return nil
	}
	id, rel, _ := path.Out()
	n := p.nodes[id]
	if recipe, ok := p.req.Recipes[id]; n == nil && ok {
		n = p.add(id, recipe)
	}
	if n == nil || n.key == "" {
		p.fail(schema.Errorf("a recipe uses %s, which is neither in the plugin's source nor the output of another recipe", path))
		return nil
	}
	if command, ok := strings.CutPrefix(rel, "bin/"); ok && n.System != nil && schema.CheckName("command", command) == nil {
		n.used = append(n.used, command)
	}
	return n
}

func (p *plan) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *plan) add(id schema.RecipeID, recipe schema.Recipe) *node {
	n := &node{Recipe: recipe}
	p.nodes[id] = n
	key := []string{layoutVersion, string(id), string(schema.ThisSystem())}
	switch {
	case n.System != nil:
		n.pkg = system.Lookup(n.System.Attr)
	case n.Text != nil:
		n.paths = mentions(n.Text.Text)
	case n.Nix != nil:
		n.paths = []schema.Path{n.Nix.Flake}
	case n.Phases != nil:
		n.env = usedEnv(n.Phases.Env)
		n.paths = n.phasesPaths()
	case n.Download == nil && n.Checkout == nil:
		p.fail(schema.Errorf("the recipe for %s has no builder", n.label()))
	}
	for _, path := range n.paths {
		if input := p.visit(path); input != nil && !slices.Contains(n.inputs, input) {
			n.inputs, key = append(n.inputs, input), append(key, string(input.key))
		}
	}
	if n.Phases != nil && n.Phases.NPM != nil {
		pins, _ := json.Marshal(p.req.Deps[n.Phases.NPM.Deps]) // it was read from JSON
		key = append(key, string(pins), strconv.FormatBool(p.req.AllowScripts))
	}
	if n.Phases != nil && n.Phases.Go != nil && !p.plainGo(n) {
		key = append(key, p.req.Plugin, p.req.Origin) // built with this plugin's own cache, which no other should have to trust
	}
	n.key = store.Name(n.label(), key...)
	p.order = append(p.order, n)
	return n
}

func (n *node) label() string {
	if n.System != nil {
		return n.System.Attr
	}
	return cmp.Or(n.Name, "package")
}

// usedEnv drops the attributes that serve checks and development shells, with all that they would need.
func usedEnv(env map[string]string) map[string]string {
	used := maps.Clone(env)
	for _, name := range []string{"checkPhase", "preCheck", "postCheck", "checkInputs", "nativeCheckInputs", "checkFlags",
		"installCheckPhase", "preInstallCheck", "postInstallCheck", "installCheckInputs", "nativeInstallCheckInputs",
		"shellHook", "nativeBuildInputs", "buildInputs", "src"} {
		delete(used, name)
	}
	return used
}

// texts returns every string of a Phases recipe that may mention a path, in a fixed order.
func (n *node) texts() []string {
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(n.env)) {
		texts = append(texts, n.env[name])
	}
	return append(texts, n.flags()...)
}

func (n *node) flags() []string {
	switch {
	case n.Phases.Go != nil:
		return n.Phases.Go.LDFlags
	case n.Phases.Cargo != nil:
		return n.Phases.Cargo.Flags
	}
	return nil
}

func (n *node) phasesPaths() []schema.Path {
	paths := slices.Concat(n.Phases.BuildTools, n.Phases.Libraries, n.Phases.Join, mentions(n.texts()...))
	if n.Phases.Src != "" {
		paths = append(paths, n.Phases.Src)
	}
	return paths
}

// lookup returns the entry that stands for a node, or else the one to fill.
func (p *plan) lookup(n *node) (entry store.Entry, found bool) {
	st := p.opt.Store
	entry = n.key
	if n.Checkout != nil {
		return p.lookupCheckout(n)
	}
	alias, aliased := st.Alias(string(n.key))
	switch fetched := n.Download != nil || n.System != nil; {
	case p.opt.Rebuild && !fetched:
		entry = store.Name(n.label(), string(n.key), p.nonce)
	case aliased:
		return alias, true
	}
	return entry, st.Has(entry)
}

// pending returns the nodes that are not in the store, and that a wanted one depends on.
func (p *plan) pending() []*node {
	var nodes []*node
	seen := map[*node]bool{}
	var walk func([]*node)
	walk = func(list []*node) {
		for _, n := range list {
			if seen[n] {
				continue
			}
			seen[n] = true
			if _, found := p.lookup(n); !found {
				walk(n.inputs)
				nodes = append(nodes, n)
			}
		}
	}
	walk(p.roots)
	return nodes
}

// nodeOf returns the recipe behind a path, or nil.
func (p *plan) nodeOf(path schema.Path) *node {
	id, _, _ := path.Out()
	return p.nodes[id]
}
