package flake

import (
	"encoding/json"
	"errors"
	"io/fs"

	"clawd/schema"
)

// A lockNode is one flake in a flake.lock.
type lockNode struct {
	Inputs           map[string]lockEdge
	Locked, Original ref
}

// A lockEdge names another node, or the inputs to follow from the lock's root.
type lockEdge struct {
	node    string
	follows []string
}

func (e *lockEdge) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &e.follows)
	}
	return json.Unmarshal(data, &e.node)
}

// A lockScope is what one flake.lock says about one flake.
type lockScope struct {
	owner *node // the flake beside the file
	nodes map[string]*lockNode
	at    *lockNode // nil if it says nothing
}

func (s lockScope) edge(name string) (lockEdge, bool) {
	if s.at == nil {
		return lockEdge{}, false
	}
	edge, ok := s.at.Inputs[name]
	return edge, ok
}

func (n *node) readLock() (lockScope, error) {
	name := string(n.dir.Join("flake.lock"))
	data, err := n.files.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return lockScope{}, nil
	} else if err != nil {
		return lockScope{}, n.fileError(name, err)
	}
	var lock struct {
		Nodes map[string]*lockNode
		Root  string
	}
	if err := json.Unmarshal(schema.Text(data), &lock); err != nil {
		return lockScope{}, schema.Errorf("flake.lock is not valid: %w", err).At(schema.Pos{File: n.files.display(name)}).
			Fixf("Write it again with `nix flake lock`.")
	}
	return lockScope{owner: n, nodes: lock.Nodes, at: lock.Nodes[lock.Root]}, nil
}
