package npm

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"clawd/generations/tree"
	"clawd/resolve/web"
	"clawd/schema"
)

var errUnpinnable = errors.New("cannot be pinned")

// needs are the lists of dependencies, each from name to spec.
type needs struct {
	Dependencies map[string]string `json:"dependencies,omitempty"`
	Dev          map[string]string `json:"devDependencies,omitempty"`
	Optional     map[string]string `json:"optionalDependencies,omitempty"`
	Peer         map[string]string `json:"peerDependencies,omitempty"`
	PeerMeta     map[string]struct {
		Optional bool `json:"optional,omitempty"`
	} `json:"peerDependenciesMeta,omitempty"`
}

// edge is one dependency.
type edge struct {
	name, spec string
	optional   bool
	peer       bool
}

// edges merges the lists as npm does, in order of name. It leaves out optional peers and a host as a peer.
func (n needs) edges(dev bool) []edge {
	all := map[string]edge{}
	for name, spec := range n.Peer {
		if !n.PeerMeta[name].Optional && !isHost(name) {
			all[name] = edge{name: name, spec: spec, peer: true}
		}
	}
	for name, spec := range n.Dependencies {
		all[name] = edge{name: name, spec: spec}
	}
	for name, spec := range n.Optional {
		all[name] = edge{name: name, spec: spec, optional: true}
	}
	if dev {
		for name, spec := range n.Dev {
			all[name] = edge{name: name, spec: spec}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b edge) int { return strings.Compare(a.name, b.name) })
}

func needsOf(edges []edge) needs {
	n := needs{Dependencies: map[string]string{}, Optional: map[string]string{}}
	for _, e := range edges {
		if e.optional {
			n.Optional[e.name] = e.spec
		} else {
			n.Dependencies[e.name] = e.spec
		}
	}
	return n
}

// manifest is what clawd takes from a package.json.
type manifest struct {
	needs
	Overrides  map[string]any  `json:"overrides,omitempty"`
	Workspaces json.RawMessage `json:"workspaces,omitempty"`
	Bundle     any             `json:"bundleDependencies,omitempty"` // a list of names, or true for all
	Bundled    any             `json:"bundledDependencies,omitempty"`
}

// project is a plugin's package, as far as it bears on dependencies.
type project struct {
	manifest
	dir     string
	wanted  []edge   // what must come from the lockfile or the registry
	bundled []string // what the package brings in its own node_modules
}

func readProject(dir string, dev bool) (*project, error) {
	p := &project{dir: dir}
	if err := readJSON(dir, "package.json", &p.manifest); err != nil {
		return nil, err
	}
	for _, e := range p.edges(dev) {
		switch {
		case !validName(e.name):
			return nil, schema.Errorf("package.json depends on %q, which is not a package's name", e.name).Fixf("Correct the name.")
		case strings.HasPrefix(e.spec, "workspace:") && (!dev || isHost(e.name)):
			// A leftover of the repo that the package was built in.
		case isHost(e.name) && !fromRegistry(e.spec):
		case p.bundles(e.name):
			p.bundled = append(p.bundled, e.name)
		default:
			p.wanted = append(p.wanted, e)
		}
	}
	return p, nil
}

func (p *project) bundles(name string) bool {
	for _, field := range []any{p.Bundle, p.Bundled} {
		if list, _ := field.([]any); field == true || slices.Contains(list, any(name)) {
			_, err := tree.Resolve(p.dir, "node_modules/"+name+"/package.json")
			return err == nil
		}
	}
	return false
}

// readText reads a file that must lie in dir.
func readText(dir, name string) ([]byte, error) {
	path, err := tree.Resolve(dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.Errorf("the package has no %s: %w", name, os.ErrNotExist).Fixf("Add it to the plugin.")
	}
	if err != nil {
		return nil, schema.Errorf("cannot read %s: %w", name, err).Fixf("Make it a file inside the package's folder.")
	}
	data, err := schema.ReadFile(path)
	return schema.Text(data), err
}

func readJSON(dir, name string, into any) error {
	data, err := readText(dir, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		pos := schema.Pos{File: name}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			pos.Line = 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		}
		return schema.Errorf("%s is not valid: %w", name, err).At(pos).Fixf("Correct the file.")
	}
	return nil
}

func unpinnable(name, spec string) error {
	return schema.Errorf("the npm dependency %q %w: it comes from %q", name, errUnpinnable, web.Redact(spec)).Fixf(useRegistry)
}
