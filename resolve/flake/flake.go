// Package flake reads a plugin's flake.nix. It evaluates the flake against a
// small model of nixpkgs, in which builders yield recipes and every other
// package stands for something that the machine must supply.
package flake

import (
	"context"
	"errors"
	"strings"

	"clawd/generations/store"
	"clawd/resolve/nix"
	"clawd/schema"
)

// Options says where trees are and which system to read a flake for.
type Options struct {
	Store  *store.Store
	System schema.System
	// Fetch returns the root of a locked remote input, whose source has a Rev or a
	// NarHash. It is called only for an input that the evaluation looks into.
	Fetch func(ctx context.Context, src schema.Source) (schema.Path, error)
}

// Result is what a flake offers and needs on one system.
type Result struct {
	Name        string
	Version     string
	Description string
	Skills      []schema.Path // in a tree, or in a package's output
	Packages    []schema.Path
	Recipes     schema.Recipes // only those that the other fields reach
	Needs       schema.Needs
	Native      []Native
	Pos         schema.Pos // of the contract
}

// Native is an entry of a contract's plugins list: JavaScript that OpenClaw loads.
type Native struct {
	ID  string
	Dir schema.Path
}

var (
	// ErrNoContract means that a flake has none of the attributes that hold a contract.
	ErrNoContract = errors.New("the flake has no plugin contract")
	// ErrNoPackage means that a flake has no default package for the system.
	ErrNoPackage = errors.New("the flake has no default package")
)

// Read evaluates the contract of the flake in dir. The flake sees rev as
// self.rev; it is empty for a folder that is not pinned.
func Read(ctx context.Context, dir schema.Path, rev string, opt Options) (*Result, error) {
	return evaluate(ctx, dir, rev, opt, (*reader).contract)
}

// DefaultPackage evaluates packages.<system>.default of the flake in dir.
func DefaultPackage(ctx context.Context, dir schema.Path, rev string, opt Options) (*Result, error) {
	return evaluate(ctx, dir, rev, opt, (*reader).defaultPackage)
}

// errOtherSystem marks a flake that says it has nothing for the system.
var errOtherSystem = errors.New("not available for this system")

const useNix = `Set builder = "nix" in the plugin's block to let an installed Nix evaluate and build it.`

// A query picks the part of a flake's outputs that a caller wants.
type query func(r *reader, root *node) (*Result, error)

func evaluate(ctx context.Context, dir schema.Path, rev string, opt Options, want query) (*Result, error) {
	result, err := newReader(ctx, dir, opt).read(rev, want)
	var problem *schema.Error
	if !errors.As(err, &problem) || errors.Is(err, ErrNoContract) || ctx.Err() != nil {
		return result, err
	}

	// A flake can depend on builtins.currentSystem, so only a new evaluation tells where else it works.
	declared := errors.Is(err, errOtherSystem)
	if declared || strings.Contains(problem.Summary, string(opt.System)) {
		var supported []schema.System
		for _, system := range schema.Systems() {
			other := opt
			if other.System = system; system == opt.System {
				continue
			}
			if _, err := newReader(ctx, dir, other).read(rev, want); err == nil || declared && errors.Is(err, errUnmodelled) {
				supported = append(supported, system)
			}
		}
		if len(supported) > 0 {
			return nil, schema.Unavailable(opt.System, supported).At(problem.Pos).Detailf("%s", problem.Summary)
		}
	}
	if problem.Fix == "" && !declared && !errors.Is(err, nix.ErrThrown) && !errors.Is(err, ErrNoPackage) && !errors.Is(err, errFetch) {
		problem.Fix = "Correct the flake, or if it uses a part of nixpkgs that clawd does not model:\n" + useNix
	}
	return nil, err
}
