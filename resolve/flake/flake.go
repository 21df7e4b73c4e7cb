// Package flake reads a plugin's flake.nix. It evaluates the flake against a
// small model of nixpkgs, in which builders yield recipes and every other
// package stands for something that the machine must supply.
package flake

import (
	"context"
	"errors"

	"clawd/generations/store"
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
	Recipes     schema.Recipes // those that Skills and Packages reach
	Needs       schema.Needs
	Pos         schema.Pos // of the contract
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
	return nil, errors.ErrUnsupported
}

// DefaultPackage evaluates packages.<system>.default of the flake in dir.
func DefaultPackage(ctx context.Context, dir schema.Path, rev string, opt Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}
